#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>How a match ended.</summary>
    public sealed class MatchEnding
    {
        internal MatchEnding(in HawserMatch native)
        {
            RoomId = native.room;
            Cause = (MatchEnd)native.end;
            LastFrame = (int)native.frame;
        }

        /// <summary>Names the match's room.</summary>
        public ulong RoomId { get; }

        /// <summary>Why it ended.</summary>
        public MatchEnd Cause { get; }

        /// <summary>The number of its last frame.</summary>
        public int LastFrame { get; }
    }
}
