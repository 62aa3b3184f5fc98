#nullable enable

using System;
using System.Collections.Generic;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>A group of a server's peers. It lasts from its first join until its last member leaves.</summary>
    public sealed class Room
    {
        private readonly HawserServer _server;
        private int _capacity;

        internal Room(HawserServer server, string name, int capacity)
        {
            _server = server;
            Name = name;
            _capacity = capacity;
        }

        /// <summary>The name as its first member spelled it, without spaces around it.</summary>
        public string Name { get; }

        /// <summary>The most members at once. Lowering it puts nobody out.</summary>
        public int Capacity
        {
            get => _capacity;
            set => _capacity = Check.Positive(value, nameof(Capacity));
        }

        /// <summary>The members, oldest first. It is a snapshot, so they may leave while you loop over it.</summary>
        public ReadOnlySpan<Peer> Members => Peers.Snapshot;

        /// <summary>Whether a join would be turned down.</summary>
        public bool IsFull => Peers.Count >= Capacity;

        internal PeerSet Peers { get; } = new PeerSet();

        /// <summary>Queues a message for all the members, or for all but one, in one native call.</summary>
        /// <inheritdoc cref="HawserServer.Broadcast(ReadOnlySpan{byte}, SendOptions, Peer, ICollection{Peer})"/>
        public bool Broadcast(
            ReadOnlySpan<byte> data,
            SendOptions options = default,
            Peer except = default,
            ICollection<Peer>? missed = null) => _server.SendToAllBut(except, Members, data, options, missed);

        /// <summary>Serializes a value once and queues it for all the members, or for all but one.</summary>
        /// <returns>True if every member that is still connected took the message.</returns>
        public bool Broadcast<T>(
            MessageType<T> type, T value, Peer except = default, uint tag = 0, ICollection<Peer>? missed = null) =>
            _server.SendToAllBut(except, Members, type, value, tag, missed);

        /// <summary>The same as <see cref="Name"/>.</summary>
        public override string ToString() => Name;
    }
}
