using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Threading;
using Hawser.Tests.Scenarios;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    /// <summary>The runtime's sockets, ours, and ours through a gateway must look the same to a game.</summary>
    internal static class ComparisonTests
    {
        private const int Seeds = 100;
        private const int AtOnce = 6;

        [Test]
        internal static void Connecting() => Compare(typeof(Connecting));

        [Test]
        internal static void Blocking() => Compare(typeof(Blocking));

        [Test]
        internal static void Asynchronous() => Compare(typeof(Asynchronous));

        [Test]
        internal static void Ending() => Compare(typeof(Ending));

        [Test]
        internal static void Streams() => Compare(typeof(Streams));

        [Test]
        internal static void Datagrams() => Compare(typeof(Datagrams));

        [Test]
        internal static void Options() => Compare(typeof(Options));

        [Test]
        internal static void Misuse() => Compare(typeof(Misuse));

        [Test]
        internal static void Listening() => Compare(typeof(Listening));

        [Test]
        internal static void Sequences() => Compare(typeof(Sequences), Seeds);

        private static void Compare(Type group, int seeds = 1)
        {
            // The pool adds threads slowly once callbacks block.
            ThreadPool.SetMinThreads(4 * AtOnce, 4 * AtOnce);
            var waiting = new ConcurrentQueue<Scenario>(Scenario.In(group, seeds));
            Assert.That(!waiting.IsEmpty, $"{group.Name} has scenarios");
            var faults = new ConcurrentQueue<string>();
            Worker[] workers = Enumerable.Range(0, AtOnce).Select(_ => Worker.Run(() =>
            {
                while (waiting.TryDequeue(out Scenario? scenario))
                {
                    scenario.Compare().ToList().ForEach(faults.Enqueue);
                }
            })).ToArray();
            Array.ForEach(workers, worker => worker.Result());
            string[] all = faults.Concat(Differences.Unseen(group.Name)).ToArray();
            Assert.That(all.Length == 0, $"only the listed differences show:\n{string.Join("\n", all)}\n");
        }
    }
}
