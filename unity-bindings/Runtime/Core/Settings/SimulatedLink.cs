#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>A bad network to try a game on. A new instance is a perfect link.</summary>
    /// <remarks>Each figure applies to each direction separately. Chances go from 0 to 1.</remarks>
    /// <seealso cref="HawserEndpoint.SimulateLink"/>
    public sealed class SimulatedLink
    {
        private HawserLink _native;

        /// <summary>The same seed makes the same choices for the same packets.</summary>
        public ulong Seed
        {
            get => _native.seed;
            set => _native.seed = value;
        }

        /// <summary>Delay added to every packet. The round trip grows by twice this.</summary>
        public TimeSpan Delay
        {
            get => TimeSpan.FromMilliseconds(_native.delay_ms);
            set => _native.delay_ms = Check.Milliseconds(value, nameof(Delay));
        }

        /// <summary>Up to this much more delay, at random. It does not reorder packets.</summary>
        public TimeSpan Jitter
        {
            get => TimeSpan.FromMilliseconds(_native.jitter_ms);
            set => _native.jitter_ms = Check.Milliseconds(value, nameof(Jitter));
        }

        /// <summary>The chance that a packet is lost.</summary>
        public double Loss
        {
            get => _native.loss_ppm / Check.PartsPerMillion;
            set => _native.loss_ppm = Check.Share(value, nameof(Loss));
        }

        /// <summary>The chance that a packet arrives twice.</summary>
        public double Duplicate
        {
            get => _native.duplicate_ppm / Check.PartsPerMillion;
            set => _native.duplicate_ppm = Check.Share(value, nameof(Duplicate));
        }

        /// <summary>The chance that a packet is held back and overtaken.</summary>
        public double Reorder
        {
            get => _native.reorder_ppm / Check.PartsPerMillion;
            set => _native.reorder_ppm = Check.Share(value, nameof(Reorder));
        }

        /// <summary>The longest that an overtaken packet is held back. Zero means 20 ms.</summary>
        public TimeSpan ReorderDelay
        {
            get => TimeSpan.FromMilliseconds(_native.reorder_delay_ms);
            set => _native.reorder_delay_ms = Check.Milliseconds(value, nameof(ReorderDelay));
        }

        /// <summary>The share of the time in which nothing gets through.</summary>
        public double Outage
        {
            get => _native.outage_ppm / Check.PartsPerMillion;
            set => _native.outage_ppm = Check.Share(value, nameof(Outage));
        }

        /// <summary>The mean length of one outage. Zero means 100 ms.</summary>
        public TimeSpan OutageLength
        {
            get => TimeSpan.FromMilliseconds(_native.outage_ms);
            set => _native.outage_ms = Check.Milliseconds(value, nameof(OutageLength));
        }

        /// <summary>The link's rate, IP and UDP headers included. Zero means no limit.</summary>
        public int KilobitsPerSecond
        {
            get => (int)_native.rate_kbps;
            set => _native.rate_kbps = Check.NotNegative(value, nameof(KilobitsPerSecond));
        }

        /// <summary>How long a packet may queue for that rate before it is dropped. Zero means 100 ms.</summary>
        public TimeSpan QueueLength
        {
            get => TimeSpan.FromMilliseconds(_native.queue_ms);
            set => _native.queue_ms = Check.Milliseconds(value, nameof(QueueLength));
        }

        /// <summary>
        /// Unless zero, a token bucket of this many bytes enforces <see cref="KilobitsPerSecond"/>. It drops and never
        /// queues.
        /// </summary>
        public int PolicerSize
        {
            get => (int)_native.policer_size;
            set => _native.policer_size = Check.NotNegative(value, nameof(PolicerSize));
        }

        /// <summary>How long the link holds every packet in a stall, before it lets them all go.</summary>
        public TimeSpan StallLength
        {
            get => TimeSpan.FromMilliseconds(_native.stall_ms);
            set => _native.stall_ms = Check.Milliseconds(value, nameof(StallLength));
        }

        /// <summary>The time from the end of one stall to the end of the next. Zero means 10 s.</summary>
        /// <remarks>The first stall ends this long after the link is set.</remarks>
        public TimeSpan StallInterval
        {
            get => TimeSpan.FromMilliseconds(_native.stall_interval_ms);
            set => _native.stall_interval_ms = Check.Milliseconds(value, nameof(StallInterval));
        }

        /// <summary>Larger UDP payloads vanish. Zero means no limit.</summary>
        public int MaxPacketSize
        {
            get => (int)_native.max_packet_size;
            set => _native.max_packet_size = Check.NotNegative(value, nameof(MaxPacketSize));
        }

        internal HawserLink ToNative() => _native;
    }
}
