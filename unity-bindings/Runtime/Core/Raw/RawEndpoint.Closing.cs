#nullable enable

using System;
using Hawser.Dispatch;
using Hawser.Interop;
using Hawser.Sockets;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    public sealed unsafe partial class RawEndpoint
    {
        private static readonly WeakList<RawEndpoint> s_open = new(endpoint => !endpoint._owner.IsClosed);

        private readonly object _closing = new object();

        /// <summary>Comes once, on the thread that disposed of the endpoint.</summary>
        internal event Action? Closed;

        /// <inheritdoc cref="HawserEndpoint.Abandoned"/>
        public Abandoned Abandoned { get; private set; }

        internal static HandlerList<Action<Abandoned>> MessagesAbandoned { get; } = new();

        /// <inheritdoc cref="HawserEndpoint.Dispose"/>
        public void Dispose()
        {
            _disposed = true;
            lock (_closing)
            {
                if (_owner.IsClosed)
                {
                    return;
                }

                // It fails only if the endpoint is gone already.
                HawserAbandoned native = default;
                _ = hawser_close(_handle, &native, (uint)sizeof(HawserAbandoned));
                Abandoned = new Abandoned((long)native.messages, (long)native.bytes);
                _owner.Dispose();
            }

            try
            {
                Closed?.Invoke();
            }
            finally
            {
                if (Abandoned.Messages > 0)
                {
                    Failures.ForEach(MessagesAbandoned.Snapshot, handler => handler(Abandoned));
                }
            }
        }

        internal static void DisposeAll()
        {
            // First, so that the gateway's endpoint delivers what they had sent.
            SocketSet.CloseAll();
            RawEndpoint[] open = s_open.ToArray();
            Array.ForEach(open, endpoint => endpoint._disposed = true);
            NativeError.ThrowIfFailed(hawser_close_all());
            try
            {
                Failures.ForEach(open, endpoint => endpoint.Dispose());
            }
            finally
            {
                // Those that were forgotten, or that an earlier script domain left behind.
                NativeError.ThrowIfFailed(hawser_destroy_all());

                // A thread that the close woke may have opened a socket since, in a set that is now gone.
                SocketSet.CloseAll();
            }
        }
    }
}
