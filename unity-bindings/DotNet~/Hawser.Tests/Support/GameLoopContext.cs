using System;
using System.Collections.Concurrent;
using System.Threading;

namespace Hawser.Tests.Support
{
    /// <summary>Holds continuations until the game's thread runs them, as an engine's main loop does.</summary>
    internal sealed class GameLoopContext : SynchronizationContext
    {
        private readonly ConcurrentQueue<Action> _posted = new();

        public override void Post(SendOrPostCallback d, object? state) => _posted.Enqueue(() => d(state));

        internal void RunPosted()
        {
            while (_posted.TryDequeue(out Action? work))
            {
                work();
            }
        }
    }
}
