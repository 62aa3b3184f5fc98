#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>A snapshot of a <see cref="LockstepHost"/>'s figures. Counters run from its making.</summary>
    public readonly struct LockstepStats
    {
        private static readonly int[] s_latenessBoundsUs = { 500, 1000, 2000, 5000, 10_000, 20_000, 50_000 };

        private readonly HawserLockstepStats _native;

        internal LockstepStats(in HawserLockstepStats native) => _native = native;

        /// <summary>Rooms in any state.</summary>
        public int Rooms => (int)_native.rooms;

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

        /// <summary>Desyncs found.</summary>
        public long Desyncs => (long)_native.desyncs;

        /// <summary>Peers refused a place, or disconnected for what they sent.</summary>
        public long PeersExpelled => (long)_native.peers_expelled;

        /// <summary>The sum of how late frames were closed. Divide it by <see cref="Frames"/> for the mean.</summary>
        public TimeSpan TotalTickLateness => Microseconds.ToSpan(_native.tick_lateness_total_us);

        /// <summary>How many frames were closed more than this late.</summary>
        /// <param name="lateness">It is rounded up to 0.5, 1, 2, 5, 10, 20 or 50 ms, and down to 50 ms.</param>
        public unsafe long CountFramesLaterThan(TimeSpan lateness)
        {
            HawserLockstepStats native = _native;
            int bucket = s_latenessBoundsUs.Length;
            ulong count = native.tick_lateness[bucket];
            while (--bucket > 0 && Microseconds.ToSpan((ulong)s_latenessBoundsUs[bucket - 1]) >= lateness)
            {
                count += native.tick_lateness[bucket];
            }

            return (long)count;
        }
    }
}
