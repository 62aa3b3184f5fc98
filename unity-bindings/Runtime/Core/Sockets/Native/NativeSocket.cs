#nullable enable

using System;
using System.Net;
using System.Net.Sockets;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser.Sockets
{
    /// <summary>
    /// What the set's thread knows of a socket. It refers to its <see cref="Socket"/> only through pending operations,
    /// so that a forgotten one can be finalized. This part holds the calls that never wait.
    /// </summary>
    internal sealed unsafe partial class NativeSocket
    {
        private readonly object _gate = new object();
        private readonly SocketSet _set;
        private readonly uint _id;
        private readonly Signal _changes;
        private volatile bool _isClosed;
        private volatile bool _isConnected;
        private volatile bool _isConnecting;
        private volatile bool _isClosedByOwner;

        // What a failure's message calls it. A datagram socket may have several at once.
        private string _gateway = "";

        // A datagram socket's error that a look at its state has taken, for the next receive.
        private SocketError _heldError;

        internal NativeSocket(SocketSet set, uint id, bool isStream, bool isClosed) =>
            (_set, _id, _changes, IsStream, _isClosed) = (set, id, new Signal(id), isStream, isClosed);

        internal bool IsStream { get; }

        /// <summary>As of the last connect, send or receive.</summary>
        internal bool IsConnected
        {
            get
            {
                if (_isConnecting)
                {
                    _ = ReadState();
                }

                return _isConnected && !_isClosed;
            }
        }

        /// <summary>Whether a datagram socket keeps quiet about a closed port at the other end.</summary>
        internal bool IgnoresResets { get; set; }

        /// <summary>The address of the last connect that has not failed at once.</summary>
        internal HawserSocketAddress Remote { get; private set; }

        internal void Bind(HawserSocketAddress address) =>
            ThrowIfFailed(SocketErrors.From(hawser_socket_bind(_set.Handle, _id, &address)));

        internal void Listen(int backlog) => Require(hawser_socket_listen(_set.Handle, _id, backlog));

        internal IPEndPoint? ReadAddress(bool isRemote)
        {
            HawserSocketAddress address = default;
            Require(hawser_socket_address(_set.Handle, _id, isRemote ? 1u : 0u, &address));
            return address.ToEndPoint();
        }

        internal int GetOption(uint option)
        {
            int value = 0;
            Require(hawser_socket_option(_set.Handle, _id, option, &value));
            return value;
        }

        internal void SetOption(uint option, int value)
        {
            int status = hawser_socket_set_option(_set.Handle, _id, option, value);
            if (status == (int)SocketError.OperationNotSupported)
            {
                throw SocketErrors.For((SocketError)status, "this option cannot be used through a Hawser gateway");
            }

            Require(status);
        }

        internal void SetMembership(HawserSocketAddress group, HawserSocketAddress local, bool isMember) => Require(
            hawser_socket_set_membership(_set.Handle, _id, &group, local.IsNone ? null : &local, isMember ? 1u : 0u));

        internal void SetRoute(HawserSocketAddress server, GatewayRoute route)
        {
            ConnectToken? token = route.FetchToken();
            _gateway = IsStream ? $"the gateway {route.GatewayPlace}" : "a gateway";
            GatewayEndpoint.AttachTo(_set);
            ReadOnlySpan<byte> ticket = token is null ? default : token.Bytes;
            fixed (byte* text = route.Gateway, bytes = ticket)
            {
                int status = hawser_socket_route(_set.Handle, _id, &server, text, bytes, (uint)ticket.Length);
                if (status == HAWSER_ERR_INVALID_ARGUMENT)
                {
                    throw SocketErrors.For(SocketError.InvalidArgument, NativeError.Last(status).Message);
                }

                Require(status);
            }
        }

        /// <summary>A closed socket is readable and writable, since no call on it would wait.</summary>
        internal HawserSocketState ReadState()
        {
            HawserSocketState state;
            using (var hold = new Hold(_gate))
            {
                hold.Enter();
                if (hawser_socket_state(_set.Handle, _id, &state) != HAWSER_OK)
                {
                    return new HawserSocketState
                    {
                        connection = (int)SocketError.Interrupted,
                        is_readable = 1,
                        is_writable = 1,
                        has_error = 1,
                    };
                }

                if (_isConnecting && state.connection != HAWSER_SOCKET_WOULD_BLOCK)
                {
                    _isConnected = state.connection == HAWSER_OK;
                    _isConnecting = false;
                }

                if (IgnoresResets && state.has_error != 0 && state.available == 0)
                {
                    SocketError error = TryReceive(default, peeks: true, out _, out _);
                    _heldError = error == SocketError.WouldBlock ? SocketError.Success : error;
                    _ = hawser_socket_state(_set.Handle, _id, &state);
                }

                if (IsConnectFirst)
                {
                    state.is_readable = state.is_writable = state.has_error = 0;
                }
                else if (_heldError != SocketError.Success)
                {
                    state.is_readable = state.has_error = 1;
                }
            }

            return state;
        }

        /// <summary>Why the last connect failed, or else the error that the next receive would give.</summary>
        internal SocketError TakeError()
        {
            using (var hold = new Hold(_gate))
            {
                hold.Enter();
                HawserSocketState state = ReadState();
                var error = (SocketError)state.connection;
                if (state.has_error != 0 && error is SocketError.Success or SocketError.NotConnected)
                {
                    error = TryReceive(stackalloc byte[1], peeks: true, out _, out _);
                }

                return error is SocketError.WouldBlock or SocketError.NotConnected ? SocketError.Success : error;
            }
        }

        internal SocketError TryConnect(HawserSocketAddress address)
        {
            using (var hold = new Hold(_gate))
            {
                hold.Enter();
                SocketError error = SocketErrors.From(hawser_socket_connect(_set.Handle, _id, &address));
                _isConnecting |= error == SocketError.WouldBlock;
                _isConnected |= error == SocketError.Success;
                Remote = error is SocketError.Success or SocketError.WouldBlock ? address : Remote;
                return error;
            }
        }

        internal SocketError Shutdown(SocketShutdown how)
        {
            SocketError error = SocketErrors.From(hawser_socket_shutdown(_set.Handle, _id, (uint)how));
            Advance();
            return error;
        }

        /// <summary>Leaves the socket able to connect again.</summary>
        internal SocketError Disconnect()
        {
            using (var hold = new Hold(_gate))
            {
                hold.Enter();
                // Pending receives end as if the server had closed.
                _ = hawser_socket_shutdown(_set.Handle, _id, (uint)SocketShutdown.Both);
                Serve(_receives);
                SocketError error = SocketErrors.From(hawser_socket_reopen(_set.Handle, _id));
                _isConnected = _isConnecting = false;
                Remote = default;
                _disconnects++;
                Announce();
                return error;
            }
        }

        private SocketError TryAccept(out NativeSocket? accepted)
        {
            uint id;
            SocketError error = SocketErrors.From(hawser_socket_accept(_set.Handle, _id, &id));
            accepted = error == SocketError.Success ? _set.Adopt(id, isStream: true) : null;
            if (accepted != null)
            {
                accepted._isConnected = true;
            }

            return error;
        }

        private SocketError TryReceive(Span<byte> buffer, bool peeks, out int count, out HawserSocketAddress from)
        {
            HawserSocketAddress sender = default;
            uint size = 0;
            SocketError error = IsConnectFirst ? SocketError.WouldBlock : _heldError;
            _heldError = SocketError.Success;
            if (error == SocketError.Success)
            {
                fixed (byte* bytes = buffer)
                {
                    do
                    {
                        error = SocketErrors.From(hawser_socket_receive(
                            _set.Handle, _id, bytes, (uint)buffer.Length, peeks ? 1u : 0u, &sender, &size));
                    }
                    while (IsIgnored(error));
                }
            }

            count = Math.Min((int)size, buffer.Length);
            from = sender;
            return Note(error);
        }

        /// <summary>Sends what follows the first <paramref name="sent"/> bytes, as far as there is room.</summary>
        private SocketError TrySend(ReadOnlySpan<byte> data, HawserSocketAddress to, ref int sent)
        {
            SocketError error;
            fixed (byte* bytes = data)
            {
                do
                {
                    uint count = 0;
                    error = SocketErrors.From(hawser_socket_send(
                        _set.Handle, _id, bytes + sent, (uint)(data.Length - sent), to.IsNone ? null : &to, &count));
                    sent += (int)count;
                }
                while (error == SocketError.Success ? sent < data.Length : IsIgnored(error));
            }

            return Note(error);
        }

        private bool IsIgnored(SocketError error) =>
            IgnoresResets && error is SocketError.ConnectionReset or SocketError.ConnectionRefused;

        private SocketError Note(SocketError error)
        {
            if (error is not (SocketError.Success or SocketError.WouldBlock or SocketErrors.TokenNeeded))
            {
                _isConnected = false;
            }

            return error;
        }

        private void Announce()
        {
            _changes.Raise();
            Signal.Any.Raise();
        }
    }
}
