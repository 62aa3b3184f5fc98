#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>The settings of a <see cref="LockstepHost"/> or a <see cref="LockstepClient"/>.</summary>
    /// <remarks>Those added here matter only to a host. A match's rules are in <see cref="MatchSettings"/>.</remarks>
    public sealed class LockstepSettings : EndpointSettings
    {
        /// <summary>The defaults of <see cref="Wire.Lockstep"/>.</summary>
        /// <exception cref="LibraryLoadException">The native library is missing or too old.</exception>
        public LockstepSettings()
            : base(Wire.Lockstep)
        {
        }

        /// <summary>The most rooms at once.</summary>
        public int MaxRooms
        {
            get => (int)Native.max_rooms;
            set => Native.max_rooms = Check.NotNegative(value, nameof(MaxRooms));
        }

        /// <summary>The most spectators in one room.</summary>
        public int MaxSpectators
        {
            get => (int)Native.max_spectators;
            set => Native.max_spectators = Check.NotNegative(value, nameof(MaxSpectators));
        }

        /// <summary>
        /// How long spectators wait for each frame, up to an hour, so that they cannot tell a player what the others
        /// are doing. The match's room messages wait as long, up to 128 KiB of them from a seat. The default is zero.
        /// </summary>
        public TimeSpan SpectatorDelay
        {
            get => TimeSpan.FromMilliseconds(Native.spectator_delay_ms);
            set => Native.spectator_delay_ms = Check.Milliseconds(value, nameof(SpectatorDelay));
        }

        /// <summary>A match ends when its history takes this many bytes.</summary>
        public int MaxHistorySize
        {
            get => (int)Native.max_history_size;
            set => Native.max_history_size = Check.NotNegative(value, nameof(MaxHistorySize));
        }

        /// <summary>
        /// The most bytes that all histories may take together. Past it, the fastest-growing match of the address that
        /// holds the most is ended and freed.
        /// </summary>
        public long MaxTotalHistorySize
        {
            get => (long)Native.max_total_history_size;
            set => Native.max_total_history_size = Check.NotNegative(value, nameof(MaxTotalHistorySize));
        }

        /// <summary>A room is freed this long after its last player has left, or its match has ended.</summary>
        public TimeSpan EmptyTimeout
        {
            get => TimeSpan.FromMilliseconds(Native.empty_timeout_ms);
            set => Native.empty_timeout_ms = Check.Milliseconds(value, nameof(EmptyTimeout));
        }

        /// <summary>The most bytes a second of old frames to send to one client that is behind.</summary>
        public int CatchUpRate
        {
            get => (int)Native.catch_up_rate;
            set => Native.catch_up_rate = Check.NotNegative(value, nameof(CatchUpRate));
        }
    }
}
