#nullable enable

using System;
using System.Net;
using Hawser.Dispatch;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>A plain UDP socket, like <c>UdpClient</c>: it sends to any address and receives from any.</summary>
    /// <remarks>
    /// Nothing blocks and the game needs no thread: <see cref="Received"/> is raised by <c>Poll</c>. It does not
    /// broadcast or multicast. With <c>new DatagramSocketSettings(Wire.Native)</c> at both ends the same code runs on
    /// the native wire, where the first datagram to an address makes a connection.
    /// </remarks>
    public sealed class DatagramSocket : HawserEndpoint
    {
        private readonly HandlerList<DatagramHandler> _received = new();
        private readonly AddressBook _addresses;

        /// <summary>Opens a port on every address of this machine.</summary>
        /// <param name="port">The port, or 0 for any free one.</param>
        /// <param name="settings">The wire and the limits.</param>
        /// <exception cref="HawserException">The port is in use, or a setting is out of range.</exception>
        public DatagramSocket(int port = 0, DatagramSocketSettings? settings = null)
            : this("", port, settings)
        {
        }

        /// <summary>Opens a port on one local address.</summary>
        /// <param name="address">An IP address: on "127.0.0.1" only this machine reaches it; "" means all.</param>
        /// <param name="port">The port, or 0 for any free one.</param>
        /// <param name="settings">The wire and the limits.</param>
        /// <exception cref="HawserException">The port is in use, or the address is not this machine's.</exception>
        public DatagramSocket(string address, int port, DatagramSocketSettings? settings = null)
            : base(settings = Checked(settings ?? new DatagramSocketSettings()))
        {
            _addresses = new AddressBook(Raw, settings.IdleTimeout);
            try
            {
                Port = Raw.Listen(address, port);
            }
            catch
            {
                Dispose();
                throw;
            }

            GoLive();
        }

        /// <summary>A datagram arrived.</summary>
        public event DatagramHandler? Received
        {
            add => _received.Add(value);
            remove => _received.Remove(value);
        }

        /// <summary>The local port. Datagrams leave from it, unless its address cannot reach theirs.</summary>
        public int Port { get; }

        /// <summary>Queues a datagram for an address.</summary>
        /// <returns>
        /// <see cref="SendResult.QueueFull"/> also if it is a new address and the socket already talks to
        /// <see cref="EndpointSettings.MaxPeers"/> others.
        /// </returns>
        /// <exception cref="HawserException">The datagram is too large, or the address cannot be sent to.</exception>
        public SendResult Send(ReadOnlySpan<byte> data, IPEndPoint receiver) =>
            _addresses.Send(data, Check.NotNull(receiver, nameof(receiver)).Address, receiver.Port);

        /// <summary>Queues a datagram for a host name or an IP address. Names resolve in the background.</summary>
        /// <remarks>A name that does not resolve raises <c>Disconnected</c> with that reason.</remarks>
        /// <inheritdoc cref="Send(ReadOnlySpan{byte}, IPEndPoint)"/>
        public SendResult Send(ReadOnlySpan<byte> data, string host, int port) =>
            _addresses.Send(data, Check.NotNull(host, nameof(host)), port);

        private protected override void OnConnected(in Connection connection)
        {
            _addresses.HandleConnected(connection.Peer);
            base.OnConnected(connection);
        }

        private protected override void OnDisconnected(Disconnection disconnection)
        {
            _addresses.HandleDisconnected(disconnection.Peer);
            base.OnDisconnected(disconnection);
        }

        private protected override void OnMessage(in Message message)
        {
            if (_addresses.HandleMessage(message.Peer) is IPEndPoint sender)
            {
                Handlers.Raise(_received, message, sender, (handler, each, from) => handler(each.Data, from));
            }

            base.OnMessage(message);
        }

        private protected override void OnPolled() => _addresses.SweepIfDue();

        private static DatagramSocketSettings Checked(DatagramSocketSettings settings) => settings.RequiresApproval
            ? throw new ArgumentException(
                "A DatagramSocket hears everybody. For RequiresApproval, use a MessengerServer.", nameof(settings))
            : settings;
    }

    /// <summary>Handles <see cref="DatagramSocket.Received"/>.</summary>
    /// <param name="data">The datagram, in a buffer that will be reused. Call <c>ToArray</c> to keep it.</param>
    /// <param name="sender">Where it came from. The same object comes with each datagram, so do not change it.</param>
    public delegate void DatagramHandler(ReadOnlySpan<byte> data, IPEndPoint sender);
}
