#nullable enable

using System;
using System.Collections.Generic;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>A match that has started.</summary>
    /// <remarks>
    /// Build the game's first state from <see cref="Settings"/> and <see cref="Players"/>. The rest can differ between
    /// clients.
    /// </remarks>
    public sealed class MatchInfo
    {
        internal unsafe MatchInfo(HawserMatch native)
        {
            RoomId = native.room;
            Settings = new MatchSettings(native.settings);
            Players = new ReadOnlySpan<ulong>(native.players, Settings.Seats).ToArray();
            Seat = MatchEvent.Seat(native.seat);
            IsReplay = native.is_replay != 0;
            ResumedFrom = (int)native.frame;
            Present = new SeatSet(native.seats);
        }

        /// <summary>Names the match's room.</summary>
        public ulong RoomId { get; }

        /// <summary>A copy of the rules, with the seed that is in use.</summary>
        public MatchSettings Settings { get; }

        /// <summary>The id of each seat's player when the match started, or 0 if the seat was empty.</summary>
        public IReadOnlyList<ulong> Players { get; }

        /// <summary>This client's own seat, from 0. It is null for a spectator, in a replay and on a host.</summary>
        public int? Seat { get; }

        /// <summary>Whether the frames come from a replay.</summary>
        public bool IsReplay { get; }

        /// <summary>The frame before the first to come. It is 0 unless the join named one to resume from.</summary>
        public int ResumedFrom { get; }

        /// <summary>The seats whose players were connected at <see cref="ResumedFrom"/>.</summary>
        public SeatSet Present { get; }
    }
}
