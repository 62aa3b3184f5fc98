using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Hawser.Tests.Support
{
    internal static class Assert
    {
        internal static void That(bool condition, string claim)
        {
            if (!condition)
            {
                throw Failure($"Expected that {claim}.");
            }
        }

        internal static void Equal<T>(T expected, T actual)
        {
            if (!EqualityComparer<T>.Default.Equals(expected, actual))
            {
                throw Failure($"Expected <{expected}>, got <{actual}>.");
            }
        }

        internal static void Sequence<T>(IEnumerable<T> actual, params T[] expected)
        {
            if (!actual.SequenceEqual(expected))
            {
                throw Failure(
                    $"Expected [{string.Join(", ", expected.Take(50))}], got [{string.Join(", ", actual.Take(50))}].");
            }
        }

        internal static void Contains(string part, string? text) =>
            That(text?.Contains(part, StringComparison.Ordinal) == true, $"<{text}> contains <{part}>");

        internal static T NotNull<T>(T? value)
            where T : class => value ?? throw Failure($"Expected a {typeof(T).Name}, got null.");

        internal static T Throws<T>(Action action, string messagePart = "")
            where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                Contains(messagePart, error.Message);
                return error;
            }

            throw Failure($"Expected a {typeof(T).Name}, but nothing was thrown.");
        }

        internal static T Faults<T>(Task task, string messagePart = "")
            where T : Exception => Throws<T>(() => task.GetAwaiter().GetResult(), messagePart);

        /// <summary>The library turns the call down with this status, and its text names the cause.</summary>
        internal static HawserException Refused(HawserStatus status, string messagePart, Action action)
        {
            HawserException error = Throws<HawserException>(action, messagePart);
            Equal(status, error.Status);
            return error;
        }

        // Not a type that the code under test throws, so that Throws cannot mistake one for the other.
        private static InvalidProgramException Failure(string message) => new InvalidProgramException(message);
    }
}
