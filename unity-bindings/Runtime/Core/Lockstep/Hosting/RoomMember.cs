#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>A peer that has taken a seat or begun to watch.</summary>
    public sealed class RoomMember
    {
        internal RoomMember(Peer peer, in HawserMatch native)
        {
            RoomId = native.room;
            Peer = peer;
            Seat = MatchEvent.Seat(native.seat);
        }

        /// <summary>Names the room.</summary>
        public ulong RoomId { get; }

        /// <summary>Its connection.</summary>
        public Peer Peer { get; }

        /// <summary>Its seat, or null for a spectator.</summary>
        public int? Seat { get; }
    }
}
