#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>A server's rooms. A peer is in one at most, until just after its <c>Disconnected</c> event.</summary>
    /// <remarks>Names ignore letter case and the spaces around them. Any thread may call any member.</remarks>
    public sealed class Rooms
    {
        private readonly object _gate = new object();
        private readonly HawserServer _server;
        private readonly Dictionary<string, Room> _byName = new(StringComparer.OrdinalIgnoreCase);
        private readonly Dictionary<Peer, Room> _byMember = new();
        private int _defaultCapacity = int.MaxValue;

        internal Rooms(HawserServer server) => _server = server;

        /// <summary>The <see cref="Room.Capacity"/> that new rooms start with. At first there is no limit.</summary>
        public int DefaultCapacity
        {
            get => _defaultCapacity;
            set => _defaultCapacity = Check.Positive(value, nameof(DefaultCapacity));
        }

        /// <summary>Puts a peer in a room, which is made if need be, and takes it out of its old one.</summary>
        public JoinResult Join(Peer peer, string name)
        {
            name = Clean(name);
            if (name.Length == 0)
            {
                return JoinResult.BlankName;
            }

            lock (_gate)
            {
                if (!_server.Has(peer))
                {
                    return JoinResult.NotConnected;
                }

                Room room = Find(name) ?? new Room(_server, name, DefaultCapacity);
                if (room == RoomOf(peer))
                {
                    return JoinResult.Joined;
                }

                if (room.IsFull)
                {
                    return JoinResult.Full;
                }

                Leave(peer);
                room.Peers.Add(peer);
                _byName[name] = room;
                _byMember[peer] = room;
                return JoinResult.Joined;
            }
        }

        /// <summary>Takes a peer out of its room.</summary>
        /// <returns>The room that it was in, or null.</returns>
        public Room? Leave(Peer peer)
        {
            lock (_gate)
            {
                if (!_byMember.Remove(peer, out Room? room))
                {
                    return null;
                }

                room.Peers.Remove(peer);
                if (room.Peers.Count == 0)
                {
                    _byName.Remove(room.Name);
                }

                return room;
            }
        }

        /// <summary>The room with this name, or null if nobody is in one.</summary>
        public Room? Find(string name)
        {
            lock (_gate)
            {
                return _byName.TryGetValue(Clean(name), out Room? room) ? room : null;
            }
        }

        /// <summary>The room that a peer is in, or null.</summary>
        public Room? RoomOf(Peer peer)
        {
            lock (_gate)
            {
                return _byMember.TryGetValue(peer, out Room? room) ? room : null;
            }
        }

        /// <summary>The rooms at this moment, in no particular order.</summary>
        public Room[] ToArray()
        {
            lock (_gate)
            {
                return _byName.Values.ToArray();
            }
        }

        /// <summary>Passes a message on to the others in its sender's room, in one native call.</summary>
        /// <remarks>
        /// The server names the sender: the <see cref="Message.Tag"/> becomes its <see cref="Peer.Id"/>, or on the ack
        /// wire and an <see cref="AckServer"/> its player id. The rest goes as it came.
        /// </remarks>
        /// <param name="message">The message. Nothing is sent if its sender is in no room.</param>
        /// <param name="missed">If given, each member that could not take the message is added to it.</param>
        /// <returns>True if every other member that is still connected took the message.</returns>
        public bool Relay(Message message, ICollection<Peer>? missed = null)
        {
            SendOptions options = message.Options;
            options.Tag = _server.NameOf(message.Peer);
            return RoomOf(message.Peer)?.Broadcast(message.Data, options, message.Peer, missed) ?? true;
        }

        private static string Clean(string name) => Check.NotNull(name, nameof(name)).Trim();
    }
}
