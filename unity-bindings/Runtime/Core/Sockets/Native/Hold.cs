#nullable enable

using System.Threading;

namespace Hawser.Sockets
{
    /// <summary>
    /// A <c>lock</c> that never waits in managed code, for the reason that <see cref="Signal"/> gives. It is for locks
    /// that are held only during calls that do not block.
    /// </summary>
    /// <remarks>Enter it inside its <c>using</c>, so that an abort cannot leave it held.</remarks>
    internal readonly ref struct Hold
    {
        private readonly object _gate;

        internal Hold(object gate) => _gate = gate;

        internal void Enter()
        {
            while (!Monitor.TryEnter(_gate))
            {
                Thread.Yield();
            }
        }

        internal void Dispose()
        {
            if (Monitor.IsEntered(_gate))
            {
                Monitor.Exit(_gate);
            }
        }
    }
}
