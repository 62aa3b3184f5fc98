using System;
using System.Diagnostics;
using System.Text;
using System.Threading;

namespace Hawser.Tests.Scenarios
{
    public static class Tools
    {
        /// <summary>Only a failing scenario waits this long.</summary>
        public const int PatienceMs = 15_000;
        public const int PatienceUs = PatienceMs * 1000;
        public const string Done = Outcome.Done;
        public const string Disposed = nameof(ObjectDisposedException);

        /// <summary>More than the buffers on the way hold while nobody reads.</summary>
        public static byte[] Megabytes { get; } = Noise(6 << 20);

        public static byte[] Bytes(string text) => Encoding.ASCII.GetBytes(text);

        public static string Text(byte[] buffer, int count) => Encoding.ASCII.GetString(buffer, 0, count);

        public static bool Same(ReadOnlySpan<byte> expected, byte[] actual) => expected.SequenceEqual(actual);

        public static byte[] Noise(int count)
        {
            byte[] bytes = new byte[count];
            new Random(count).NextBytes(bytes);
            return bytes;
        }

        public static void Until(Func<bool> condition)
        {
            for (var clock = Stopwatch.StartNew(); !condition(); Thread.Sleep(1))
            {
                if (clock.ElapsedMilliseconds > PatienceMs)
                {
                    throw new TimeoutException("What the scenario waited for never happened.");
                }
            }
        }
    }
}
