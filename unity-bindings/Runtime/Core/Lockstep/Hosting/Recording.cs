#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>A replay file that is complete.</summary>
    public sealed class Recording
    {
        internal Recording(in HawserMatch native)
        {
            RoomId = native.room;
            Path = MatchEvent.Text(native);
        }

        /// <summary>Names the match's room.</summary>
        public ulong RoomId { get; }

        /// <summary>Where the file is.</summary>
        public string Path { get; }
    }
}
