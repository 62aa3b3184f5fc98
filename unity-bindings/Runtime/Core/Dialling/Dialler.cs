#nullable enable

using System;

namespace Hawser
{
    /// <summary>A client's way to its server. This one leaves everything to the wire.</summary>
    internal class Dialler
    {
        internal Dialler(RawEndpoint endpoint) => Endpoint = endpoint;

        internal RawEndpoint Endpoint { get; }

        internal virtual Peer Connect(string host, int port, ConnectOptions? options) =>
            Endpoint.Connect(host, port, options);

        internal virtual SendResult Send(Peer peer, ReadOnlySpan<byte> data, SendOptions options) =>
            Endpoint.Send(peer, data, options);

        internal virtual void Disconnect(Peer peer, string? text, uint code) => Endpoint.Disconnect(peer, text, code);

        internal virtual PeerInfo? GetPeerInfo(Peer peer) => Endpoint.GetPeerInfo(peer);

        internal virtual TimeSpan? GetServerClock(Peer peer) => Endpoint.GetServerClock(peer);

        internal virtual void SetReachable(bool reachable) => Endpoint.SetReachable(reachable);

        internal virtual void NetworkChanged() => Endpoint.NetworkChanged();

        internal virtual int Poll(EventBatch batch) => Endpoint.Poll(batch);
    }
}
