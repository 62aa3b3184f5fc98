#nullable enable

using System;
using System.Net.Sockets;
using System.Threading;
using Hawser.Interop;

namespace Hawser.Sockets
{
    // The calls that wait on the caller's thread. Each gives WouldBlock when its deadline has passed.
    internal sealed partial class NativeSocket
    {
        // A blocking send is part of the way through its bytes, so every other send waits.
        private bool _isSending;

        // Lets a call that has waited tell that its connection is no longer the socket's.
        private int _disconnects;

        internal SocketError Receive(
            Span<byte> buffer, bool peeks, Deadline deadline, out int count, out HawserSocketAddress from)
        {
            lock (_gate)
            {
                int disconnects = _disconnects;
                SocketError error;
                while ((error = TryReceive(buffer, peeks, out count, out from)) == SocketError.WouldBlock
                    && deadline.Wait(_gate))
                {
                    if (disconnects != _disconnects)
                    {
                        return SocketError.Success;
                    }
                }

                return error;
            }
        }

        internal SocketError Send(ReadOnlySpan<byte> data, HawserSocketAddress to, Deadline deadline, out int sent)
        {
            sent = 0;
            lock (_gate)
            {
                while (_isSending || _sends.Count > 0)
                {
                    if (!deadline.Wait(_gate))
                    {
                        return SocketError.WouldBlock;
                    }
                }

                int disconnects = _disconnects;
                try
                {
                    _isSending = true;
                    SocketError error;
                    while ((error = TrySend(data, to, ref sent)) == SocketError.WouldBlock && deadline.Wait(_gate))
                    {
                        if (disconnects != _disconnects)
                        {
                            return SocketError.Shutdown;
                        }
                    }

                    return error;
                }
                finally
                {
                    _isSending = false;
                    Advance(_sends);
                    Monitor.PulseAll(_gate);
                }
            }
        }

        internal SocketError Accept(Deadline deadline, out NativeSocket? accepted)
        {
            lock (_gate)
            {
                SocketError error;
                while ((error = TryAccept(out accepted)) == SocketError.WouldBlock && deadline.Wait(_gate))
                {
                }

                return error;
            }
        }

        internal bool Poll(SelectMode mode, Deadline deadline)
        {
            lock (_gate)
            {
                while (!IsReady(mode))
                {
                    if (!deadline.Wait(_gate))
                    {
                        return false;
                    }
                }

                return true;
            }
        }

        internal bool IsReady(SelectMode mode)
        {
            HawserSocketState state = ReadState();
            return 0 != mode switch
            {
                SelectMode.SelectRead => state.is_readable,
                SelectMode.SelectWrite => state.is_writable,
                SelectMode.SelectError => state.has_error,
                _ => throw new NotSupportedException($"{mode} is not a SelectMode."),
            };
        }

        internal void WaitFor(Operation operation)
        {
            lock (_gate)
            {
                while (!operation.IsCompleted)
                {
                    default(Deadline).Wait(_gate);
                }
            }
        }
    }
}
