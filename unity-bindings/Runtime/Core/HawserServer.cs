#nullable enable

using System;
using System.Collections.Generic;
using Hawser.Dispatch;

namespace Hawser
{
    /// <summary>Accepts clients and exchanges messages with them.</summary>
    public sealed class HawserServer : HawserEndpoint
    {
        // Bounds the stack space that the results take.
        private const int PeersPerCall = 256;

        private readonly PeerSet _peers = new PeerSet();

        /// <summary>
        /// Makes a server, with the default settings if none are given. Call <c>Listen</c> to open it.
        /// </summary>
        /// <exception cref="HawserException">A setting is out of range, or the native library is unusable.</exception>
        public HawserServer(EndpointSettings? settings = null)
            : base(settings) => LiveEndpoints.Add(this);

        /// <summary>
        /// The peers whose <c>Connected</c> event has been raised and whose <c>Disconnected</c> has not, oldest first.
        /// </summary>
        /// <remarks>It is a snapshot, so it is safe to poll or disconnect while looping over it.</remarks>
        public ReadOnlySpan<Peer> Peers => IsDisposed ? default : _peers.Snapshot;

        /// <summary>The key that clients can pin as <see cref="ConnectOptions.ServerKey"/>.</summary>
        public PublicKey PublicKey => Raw.PublicKey;

        /// <summary>Accepts connections on every IPv4 and IPv6 address of this machine.</summary>
        /// <param name="port">The port, or 0 for any free one.</param>
        /// <returns>The port in use.</returns>
        /// <exception cref="HawserException">
        /// The port cannot be had; see <see cref="ErrorCause.AddressInUse"/>.
        /// </exception>
        public int Listen(int port) => Raw.Listen("", port);

        /// <summary>Accepts connections on one local address. Call it again to listen on several.</summary>
        /// <param name="address">
        /// An IP address, never a name: "127.0.0.1" admits only this machine, and "" means all.
        /// </param>
        /// <param name="port">The port, or 0 for any free one.</param>
        /// <returns>The port in use.</returns>
        /// <exception cref="HawserException">The port is in use, or the address is not this machine's.</exception>
        public int Listen(string address, int port) => Raw.Listen(address, port);

        /// <summary>Queues a message for one peer. It leaves within about a millisecond.</summary>
        /// <param name="peer">The receiver.</param>
        /// <param name="data">The body, which is copied.</param>
        /// <param name="options">The channel, delivery, labels and receipt.</param>
        /// <exception cref="HawserException">
        /// The message is over this endpoint's size limit, or an option is wrong.
        /// </exception>
        public SendResult Send(Peer peer, ReadOnlySpan<byte> data, SendOptions options = default) =>
            Raw.Send(peer, data, options);

        /// <summary>Queues a message for several peers. One that cannot take it does not stop the rest.</summary>
        /// <param name="peers">The receivers.</param>
        /// <param name="data">The body, which is copied.</param>
        /// <param name="options">The channel, delivery, labels and receipt.</param>
        /// <param name="missed">
        /// If given, each peer that is still connected but could not take the message is added to it.
        /// </param>
        /// <returns>True if every peer that is still connected took the message.</returns>
        /// <exception cref="HawserException">
        /// The message is over this endpoint's size limit, or an option is wrong.
        /// </exception>
        public bool SendToMany(
            ReadOnlySpan<Peer> peers,
            ReadOnlySpan<byte> data,
            SendOptions options = default,
            ICollection<Peer>? missed = null)
        {
            bool allTookIt = true;
            Span<SendResult> results = stackalloc SendResult[PeersPerCall];
            for (int start = 0; start < peers.Length; start += PeersPerCall)
            {
                ReadOnlySpan<Peer> group = peers.Slice(start, Math.Min(PeersPerCall, peers.Length - start));
                Raw.SendToMany(group, data, options, results);
                for (int index = 0; index < group.Length; index++)
                {
                    if (results[index] is not (SendResult.Queued or SendResult.NotConnected))
                    {
                        allTookIt = false;
                        missed?.Add(group[index]);
                    }
                }
            }

            return allTookIt;
        }

        /// <summary>Queues a message for all of <see cref="Peers"/>, or for all but one.</summary>
        /// <param name="data">The body, which is copied.</param>
        /// <param name="options">The channel, delivery, labels and receipt.</param>
        /// <param name="except">A peer to leave out, such as the one that the message came from.</param>
        /// <param name="missed">
        /// If given, each peer that is still connected but could not take the message is added to it.
        /// </param>
        /// <returns>True if every peer that is still connected took the message.</returns>
        /// <exception cref="HawserException">
        /// The message is over this endpoint's size limit, or an option is wrong.
        /// </exception>
        public bool Broadcast(
            ReadOnlySpan<byte> data,
            SendOptions options = default,
            Peer except = default,
            ICollection<Peer>? missed = null)
        {
            ReadOnlySpan<Peer> peers = Peers;
            int gap = peers.IndexOf(except);
            bool earlierTookIt = gap < 0 || SendToMany(peers.Slice(0, gap), data, options, missed);
            return SendToMany(peers.Slice(gap + 1), data, options, missed) && earlierTookIt;
        }

        /// <summary>Ends a connection once its reliable messages have arrived. It returns at once.</summary>
        /// <param name="peer">Whom to disconnect.</param>
        /// <param name="text">Words for both ends' <see cref="Disconnection.Text"/>.</param>
        /// <param name="code">A number for both ends' <see cref="Disconnection.Code"/>.</param>
        /// <returns>False if the peer had already left.</returns>
        /// <exception cref="HawserException">The text is over <see cref="Disconnection.MaxTextSize"/>.</exception>
        public bool Disconnect(Peer peer, string? text = null, uint code = 0) => Raw.Disconnect(peer, text, code);

        /// <summary>A peer's address, player id and token data, or null if it has left.</summary>
        /// <remarks>It still answers while that peer's disconnect is being handled.</remarks>
        public PeerInfo? GetPeerInfo(Peer peer) => Raw.GetPeerInfo(peer);

        /// <summary>One peer's figures, or null if it has left.</summary>
        public NetworkStats? GetStats(Peer peer) => Raw.GetStats(peer);

        private protected override void OnConnected(in Connection connection)
        {
            _peers.Add(connection.Peer);
            base.OnConnected(connection);
        }

        private protected override void OnDisconnected(Disconnection disconnection)
        {
            _peers.Remove(disconnection.Peer);
            base.OnDisconnected(disconnection);
        }
    }
}
