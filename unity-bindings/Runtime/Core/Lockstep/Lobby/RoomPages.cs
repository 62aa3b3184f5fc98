#nullable enable

using System.Collections.Generic;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>Gathers a lobby's list from its pages.</summary>
    internal sealed class RoomPages
    {
        private readonly List<RoomListing> _rooms = new List<RoomListing>();
        private readonly HashSet<string> _names = new HashSet<string>();
        private readonly int _maxRooms;

        internal RoomPages(int maxRooms) => _maxRooms = maxRooms;

        internal IReadOnlyList<RoomListing> Rooms => _rooms;

        /// <summary>The name after which the next page starts.</summary>
        internal string LastName => _rooms.Count == 0 ? "" : _rooms[^1].Name;

        /// <summary>Says whether to ask for another page. A lobby that repeats a room would never finish.</summary>
        internal bool Add(Peer lobby, byte[] page)
        {
            HawserLobbyReply reply = LobbyReply.Read(lobby, page);
            for (uint index = 0; index < reply.room_count && _rooms.Count < _maxRooms; index++)
            {
                RoomListing room = LobbyReply.ReadRoom(lobby, page, index);
                _rooms.Add(_names.Add(room.Name) ? room : throw LobbyReply.Garbled(lobby));
            }

            return reply.has_more != 0 && _rooms.Count < _maxRooms;
        }
    }
}
