using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;

namespace Hawser.Tests.Support
{
    internal sealed class TestCase
    {
        private const BindingFlags AnyMethod =
            BindingFlags.Static | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        private readonly Func<Task?> _body;

        internal TestCase(string name, Func<Task?> body)
        {
            Name = name;
            _body = body;
        }

        internal string Name { get; }

        internal static IEnumerable<TestCase> Discover() =>
            from type in typeof(TestCase).Assembly.GetTypes()
            from method in type.GetMethods(AnyMethod)
            where method.IsDefined(typeof(TestAttribute))
            orderby type.Name, method.MetadataToken
            from wire in method.GetCustomAttribute<TestAttribute>()!.Wires.Cast<object?>().DefaultIfEmpty()
            select new TestCase(
                $"{type.Name}.{method.Name}{(wire is null ? "" : $"({wire})")}",
                () => (Task?)method.Invoke(null, wire is null ? null : new[] { wire }));

        internal bool Matches(string filter) => Name.Contains(filter.Trim(), StringComparison.OrdinalIgnoreCase);

        /// <returns>Null if the test passed, or else what went wrong.</returns>
        [SuppressMessage("Design", "CA1031", Justification = "Whatever a test throws is its failure.")]
        internal string? Run(TimeSpan patience)
        {
            string? failure = null;
            var thread = new Thread(() =>
            {
                try
                {
                    _body()?.GetAwaiter().GetResult();
                }
                catch (Exception error)
                {
                    failure = (error is TargetInvocationException ? error.InnerException! : error).ToString();
                }
            });

            // A hung test must not keep the process alive.
            thread.IsBackground = true;
            thread.Start();
            return thread.Join(patience) ? failure : $"It hung: no result after {patience.TotalSeconds} s.";
        }
    }
}
