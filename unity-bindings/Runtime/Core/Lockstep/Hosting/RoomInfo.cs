#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>A room on a <see cref="LockstepHost"/>.</summary>
    public sealed class RoomInfo
    {
        internal RoomInfo(in HawserMatch native)
        {
            RoomId = native.room;
            Settings = new MatchSettings(native.settings);
        }

        /// <summary>Names the room.</summary>
        public ulong RoomId { get; }

        /// <summary>A copy of its match's rules, with the seed that is in use.</summary>
        public MatchSettings Settings { get; }
    }
}
