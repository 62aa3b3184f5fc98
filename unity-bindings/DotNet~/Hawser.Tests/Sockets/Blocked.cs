using System;
using System.Diagnostics.CodeAnalysis;
using System.Threading;
using Hawser.Tests.Support;

namespace Hawser.Tests.Sockets
{
    /// <summary>A call that has begun to wait on a thread of its own.</summary>
    internal sealed class Blocked
    {
        private volatile bool _hasBegun;
        private Exception? _error;

        [SuppressMessage("Design", "CA1031", Justification = "The test asks what was thrown.")]
        internal Blocked(Action call, int pause = 30)
        {
            Thread = new Thread(() =>
            {
                try
                {
                    _hasBegun = true;
                    call();
                }
                catch (Exception error)
                {
                    _error = error;
                }
            });
            Thread.IsBackground = true;
            Thread.Start();
            Wait.Until(() => _hasBegun);

            // Nothing shows that a thread is in a native wait.
            Assert.That(!Thread.Join(pause), "the call waits");
        }

        internal Thread Thread { get; }

        /// <returns>What the call threw, if anything.</returns>
        internal Exception? Join()
        {
            Assert.That(Thread.Join(Wait.Patience), "the call ended");
            return _error;
        }
    }
}
