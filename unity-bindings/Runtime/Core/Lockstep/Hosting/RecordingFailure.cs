#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>A replay that could not be written any further. Its match goes on.</summary>
    public sealed class RecordingFailure
    {
        internal RecordingFailure(in HawserMatch native)
        {
            RoomId = native.room;
            Text = MatchEvent.Text(native);
        }

        /// <summary>Names the match's room.</summary>
        public ulong RoomId { get; }

        /// <summary>What went wrong.</summary>
        public string Text { get; }
    }
}
