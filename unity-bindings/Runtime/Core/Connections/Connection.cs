#nullable enable

using System;

namespace Hawser
{
    /// <summary>A connection that has just been made. It is valid only inside its handler.</summary>
    public readonly ref struct Connection
    {
        internal Connection(Peer peer, ReadOnlySpan<byte> payload)
        {
            Peer = peer;
            Payload = payload;
        }

        /// <summary>The other end.</summary>
        public Peer Peer { get; }

        /// <summary>On a server, the client's <see cref="ConnectOptions.Payload"/>. Copy it to keep it.</summary>
        public ReadOnlySpan<byte> Payload { get; }
    }

    /// <summary>Handles <see cref="HawserEndpoint.Connected"/>.</summary>
    public delegate void ConnectionHandler(Connection connection);
}
