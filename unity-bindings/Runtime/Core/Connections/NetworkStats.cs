#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>A snapshot of the figures for one peer, or for a whole endpoint.</summary>
    /// <remarks>
    /// For an endpoint, counters include the peers that have left, rates and queues are sums, and round
    /// trip, jitter and loss are means. Bytes do not include IP and UDP headers.
    /// </remarks>
    public readonly struct NetworkStats
    {
        private readonly HawserStats _native;

        internal NetworkStats(in HawserStats native) => _native = native;

        /// <summary>The smoothed round-trip time.</summary>
        public TimeSpan RoundTrip => Microseconds.ToSpan(_native.rtt_us);

        /// <summary>The mean deviation of the round-trip time.</summary>
        public TimeSpan Jitter => Microseconds.ToSpan(_native.jitter_us);

        /// <summary>The recent share of sent packets that were lost, from 0 to 1.</summary>
        public double Loss => _native.loss_ppm / Check.PartsPerMillion;

        /// <summary>Connected peers.</summary>
        public int Peers => (int)_native.peers;

        /// <summary>Packets sent.</summary>
        public long PacketsSent => (long)_native.packets_sent;

        /// <summary>Valid packets received.</summary>
        public long PacketsReceived => (long)_native.packets_received;

        /// <summary>Bytes sent.</summary>
        public long BytesSent => (long)_native.bytes_sent;

        /// <summary>Bytes received in valid packets.</summary>
        public long BytesReceived => (long)_native.bytes_received;

        /// <summary>Messages taken from the game.</summary>
        public long MessagesSent => (long)_native.messages_sent;

        /// <summary>Messages queued for the game.</summary>
        public long MessagesReceived => (long)_native.messages_received;

        /// <summary>Sent packets that were given up as lost.</summary>
        public long PacketsLost => (long)_native.packets_lost;

        /// <summary>Packets that carried data again.</summary>
        public long Resends => (long)_native.resends;

        /// <summary>Bytes sent per second, over the last second.</summary>
        public long SendRate => (long)_native.send_rate;

        /// <summary>Bytes received per second, over the last second.</summary>
        public long ReceiveRate => (long)_native.receive_rate;

        /// <summary>Packets sent per second, over the last second.</summary>
        public int SendPacketRate => (int)_native.send_packet_rate;

        /// <summary>Packets received per second, over the last second.</summary>
        public int ReceivePacketRate => (int)_native.receive_packet_rate;

        /// <summary>The bytes per second that the path has lately carried, within any cap. It may have room for more.</summary>
        public long Bandwidth => (long)_native.bandwidth;

        /// <summary>Bytes waiting to be sent or acknowledged.</summary>
        public long SendQueueBytes => (long)_native.send_queue_bytes;

        /// <summary>Bytes received and not yet polled.</summary>
        public long ReceiveQueueBytes => (long)_native.receive_queue_bytes;

        /// <summary>Bytes sent and neither acknowledged nor lost.</summary>
        public long BytesInFlight => (long)_native.bytes_in_flight;

        /// <summary>Packets dropped because they could not be parsed.</summary>
        public long DroppedMalformed => (long)_native.dropped_malformed;

        /// <summary>Packets dropped because they failed authentication.</summary>
        public long DroppedUnauthenticated => (long)_native.dropped_unauthenticated;

        /// <summary>Packets dropped because they had been seen before or were too old to tell.</summary>
        public long DroppedDuplicate => (long)_native.dropped_duplicate;

        /// <summary>Packets dropped because they belong to no connection.</summary>
        public long DroppedUnknownPeer => (long)_native.dropped_unknown_peer;

        /// <summary>Handshakes or pings dropped because too many came at once.</summary>
        public long DroppedRateLimited => (long)_native.dropped_rate_limited;

        /// <summary>Unreliable messages dropped because the game was not polling.</summary>
        public long DroppedQueueFull => (long)_native.dropped_queue_full;

        /// <summary>Unreliable messages dropped because they were over the size limit.</summary>
        public long DroppedTooLarge => (long)_native.dropped_too_large;

        /// <summary>Unreliable messages dropped because a newer one came first or a part never came.</summary>
        public long DroppedStale => (long)_native.dropped_stale;

        /// <summary>Unreliable messages dropped unsent, because newer ones were waiting or they expired.</summary>
        public long DroppedExpired => (long)_native.dropped_expired;

        /// <summary>Packets that the operating system refused to send. Endpoint only.</summary>
        public long DroppedBySocket => (long)_native.dropped_by_socket;

        /// <summary>Packets that the link simulator dropped. Endpoint only.</summary>
        public long DroppedByLink => (long)_native.dropped_by_link;

        /// <summary>Newcomers turned away at a limit on peers, on wires that cannot say so. Endpoint only.</summary>
        public long DroppedServerFull => (long)_native.dropped_server_full;

        /// <summary>The main figures on one line, for a log or an overlay.</summary>
        public override string ToString() => FormattableString.Invariant(
            $"RTT {RoundTrip.TotalMilliseconds:0.0} ms, loss {Loss:0.0%}, up {SendRate} B/s, down {ReceiveRate} B/s");
    }
}
