#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>A snapshot of a <see cref="LockstepHost"/>'s figures. Counters run from its making.</summary>
    public readonly struct LockstepStats
    {
        private static readonly int[] s_latenessBoundsUs = { 500, 1000, 2000, 5000, 10_000, 20_000, 50_000 };
        private static readonly int[] s_roundTripBoundsUs =
            { 10_000, 25_000, 50_000, 75_000, 100_000, 150_000, 250_000 };

        private readonly HawserLockstepStats _native;

        internal LockstepStats(in HawserLockstepStats native) => _native = native;

        /// <summary>Rooms in any state.</summary>
        public int Rooms => (int)_native.rooms;

        /// <summary>How many more rooms it would open. Those that its lobby has promised count as open.</summary>
        public int FreeRooms => (int)_native.free_rooms;

        /// <summary>Rooms whose match is under way.</summary>
        public int RunningMatches => (int)_native.running_matches;

        /// <summary>Connected players.</summary>
        public int Players => (int)_native.players;

        /// <summary>Connected spectators.</summary>
        public int Spectators => (int)_native.spectators;

        /// <summary>The size of all rooms' histories.</summary>
        public long HistoryBytes => (long)_native.history_bytes;

        /// <summary>Matches started.</summary>
        public long MatchesStarted => (long)_native.matches_started;

        /// <summary>Frames closed.</summary>
        public long Frames => (long)_native.frames;

        /// <summary>Inputs put into frames.</summary>
        public long Inputs => (long)_native.inputs;

        /// <summary>Inputs discarded for being late.</summary>
        public long InputsDropped => (long)_native.inputs_dropped;

        /// <summary>Messages that players have sent within their rooms.</summary>
        public long RoomMessages => (long)_native.room_messages;

        /// <summary>
        /// Room messages that reached only the players, because too many were held for delayed spectators.
        /// </summary>
        public long DelayedMessagesDropped => (long)_native.delayed_messages_dropped;

        /// <summary>Desyncs found.</summary>
        public long Desyncs => (long)_native.desyncs;

        /// <summary>Peers refused a place, or disconnected for what they sent.</summary>
        public long PeersExpelled => (long)_native.peers_expelled;

        /// <summary>The sum of how late frames were closed. Divide it by <see cref="Frames"/> for the mean.</summary>
        public TimeSpan TotalTickLateness => Microseconds.ToSpan(_native.tick_lateness_total_us);

        /// <summary>How many round trips have been sampled: each player's, once in 64 frames.</summary>
        public unsafe long RoundTrips
        {
            get
            {
                HawserLockstepStats native = _native;
                return (long)native.round_trips[0] + CountRoundTripsLongerThan(TimeSpan.Zero);
            }
        }

        /// <summary>Their sum. Divide it by <see cref="RoundTrips"/> for the mean.</summary>
        public TimeSpan TotalRoundTripTime => Microseconds.ToSpan(_native.round_trip_total_us);

        /// <summary>How many matches have ended for this cause.</summary>
        public unsafe long CountMatchesEnded(MatchEnd cause)
        {
            HawserLockstepStats native = _native;
            return cause is > MatchEnd.None and <= MatchEnd.Disputed ? (long)native.matches_ended[(int)cause - 1] : 0;
        }

        /// <summary>How many frames were closed more than this late.</summary>
        /// <param name="lateness">It is rounded up to 0.5, 1, 2, 5, 10, 20 or 50 ms, and down to 50 ms.</param>
        public unsafe long CountFramesLaterThan(TimeSpan lateness)
        {
            HawserLockstepStats native = _native;
            return CountAbove(lateness, native.tick_lateness, s_latenessBoundsUs);
        }

        /// <summary>How many of the <see cref="RoundTrips"/> took longer than this.</summary>
        /// <param name="time">It is rounded up to 10, 25, 50, 75, 100, 150 or 250 ms, and down to 250 ms.</param>
        public unsafe long CountRoundTripsLongerThan(TimeSpan time)
        {
            HawserLockstepStats native = _native;
            return CountAbove(time, native.round_trips, s_roundTripBoundsUs);
        }

        private static unsafe long CountAbove(TimeSpan time, ulong* buckets, int[] boundsUs)
        {
            int bucket = boundsUs.Length;
            ulong count = buckets[bucket];
            while (--bucket > 0 && Microseconds.ToSpan((ulong)boundsUs[bucket - 1]) >= time)
            {
                count += buckets[bucket];
            }

            return (long)count;
        }
    }
}
