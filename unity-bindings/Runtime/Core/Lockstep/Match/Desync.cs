#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>The players' checksums differ, so they are no longer playing the same game.</summary>
    public sealed class Desync
    {
        internal Desync(in HawserMatch native)
        {
            RoomId = native.room;
            Frame = (int)native.frame;
            Seats = new SeatSet(native.seats);
        }

        /// <summary>Names the match's room.</summary>
        public ulong RoomId { get; }

        /// <summary>The first frame whose checksums differ.</summary>
        public int Frame { get; }

        /// <summary>The seats outside the largest group that agrees. In a tie it is all of them.</summary>
        public SeatSet Seats { get; }

        /// <summary>Such as "Seats {2} went out of sync at frame 90."</summary>
        public override string ToString() => $"Seats {Seats} went out of sync at frame {Frame}.";
    }
}
