//! Counters and measurements.

use std::time::Duration;

use super::time::Time;

/// Figures for one peer, or for the whole endpoint.
///
/// For an endpoint, counters include the peers that have left, rates and queues are sums over
/// the present peers, and round trip, jitter and loss are means. Bytes are payloads of the
/// socket, without IP and UDP headers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[non_exhaustive]
pub struct Stats {
    /// Smoothed round-trip time in microseconds.
    pub rtt_us: u32,
    /// Mean deviation of the round-trip time in microseconds.
    pub jitter_us: u32,
    /// Recent share of sent packets that were lost, in parts per million.
    pub loss_ppm: u32,
    /// Connected peers.
    pub peers: u32,
    /// Packets sent.
    pub packets_sent: u64,
    /// Valid packets received.
    pub packets_received: u64,
    /// Bytes sent.
    pub bytes_sent: u64,
    /// Bytes received in valid packets.
    pub bytes_received: u64,
    /// Messages taken from the game.
    pub messages_sent: u64,
    /// Messages queued for the game.
    pub messages_received: u64,
    /// Sent packets that were given up as lost.
    pub packets_lost: u64,
    /// Packets that carried data again.
    pub resends: u64,
    /// Bytes sent per second, over the last second.
    pub send_rate: u64,
    /// Bytes received per second, over the last second.
    pub receive_rate: u64,
    /// Packets sent per second, over the last second.
    pub send_packet_rate: u32,
    /// Packets received per second, over the last second.
    pub receive_packet_rate: u32,
    /// The bytes per second that the path has lately carried, within any cap. It may have room for more.
    pub bandwidth: u64,
    /// Bytes waiting to be sent or acknowledged.
    pub send_queue_bytes: u64,
    /// Bytes received and not yet polled.
    pub receive_queue_bytes: u64,
    /// Bytes sent and neither acknowledged nor lost.
    pub bytes_in_flight: u64,
    /// Packets dropped because they could not be parsed.
    pub dropped_malformed: u64,
    /// Packets dropped because they failed authentication.
    pub dropped_unauthenticated: u64,
    /// Packets dropped because they had been seen before or were too old to tell.
    pub dropped_duplicate: u64,
    /// Packets dropped because they belong to no connection.
    pub dropped_unknown_peer: u64,
    /// Handshakes or pings dropped because too many came at once.
    pub dropped_rate_limited: u64,
    /// Unreliable messages dropped because the game was not polling.
    pub dropped_queue_full: u64,
    /// Unreliable messages dropped because they were over the size limit.
    pub dropped_too_large: u64,
    /// Unreliable messages dropped because a newer one came first or a part never came.
    pub dropped_stale: u64,
    /// Unreliable messages dropped unsent, because newer ones were waiting or they expired.
    pub dropped_expired: u64,
    /// Packets that the operating system refused to send. Endpoint only.
    pub dropped_by_socket: u64,
    /// Packets that the link simulator dropped. Endpoint only.
    pub dropped_by_link: u64,
    /// Newcomers turned away at `max_peers` or `max_peers_per_address`, on the wires that cannot
    /// tell them so. Endpoint only.
    pub dropped_server_full: u64,
}

macro_rules! add_fields {
    ($sum:expr, $part:expr; $($field:ident)*) => {
        $($sum.$field = $sum.$field.saturating_add($part.$field);)*
    };
}

impl Stats {
    pub(crate) fn count_sent(&mut self, size: usize) {
        self.packets_sent += 1;
        self.bytes_sent += size as u64;
    }

    pub(crate) fn count_received(&mut self, size: usize) {
        self.packets_received += 1;
        self.bytes_received += size as u64;
    }

    /// Adds the figures that outlive a peer.
    pub(crate) fn add_counters(&mut self, peer: &Self) {
        add_fields!(self, peer;
            packets_sent packets_received bytes_sent bytes_received messages_sent
            messages_received packets_lost resends dropped_malformed dropped_unauthenticated
            dropped_duplicate dropped_unknown_peer dropped_rate_limited dropped_queue_full
            dropped_too_large dropped_stale dropped_expired);
    }

    /// An endpoint's figures from its own counters and those of its present peers.
    pub(crate) fn with_peers(mut self, peers: impl Iterator<Item = Self>) -> Self {
        let mut sums = [0u64; 3];
        for peer in peers {
            self.add_counters(&peer);
            add_fields!(self, peer;
                peers send_rate receive_rate send_packet_rate receive_packet_rate bandwidth
                send_queue_bytes receive_queue_bytes bytes_in_flight);
            for (sum, value) in sums.iter_mut().zip([peer.rtt_us, peer.jitter_us, peer.loss_ppm]) {
                *sum += u64::from(value * peer.peers);
            }
        }
        [self.rtt_us, self.jitter_us, self.loss_ppm] =
            sums.map(|sum| (sum / u64::from(self.peers.max(1))) as u32);
        self
    }
}

/// The reliable messages that a closing endpoint gave up on. Some may have arrived all the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[non_exhaustive]
pub struct Abandoned {
    /// How many were accepted and never confirmed.
    pub messages: u64,
    /// How many of their bytes were still waiting, headers included.
    pub bytes: u64,
}

impl Abandoned {
    pub(crate) fn add(&mut self, messages: usize, bytes: usize) {
        self.messages += messages as u64;
        self.bytes += bytes as u64;
    }
}

/// A duration as [`Stats`] holds it.
pub fn micros(span: Duration) -> u32 {
    u32::try_from(span.as_micros()).unwrap_or(u32::MAX)
}

/// Turns one peer's counters into rates.
#[derive(Debug, Default)]
pub struct RateMeter {
    since: Time,
    counts: [u64; 4],
}

impl RateMeter {
    const PERIOD: Duration = Duration::from_secs(1);

    pub fn new(now: Time) -> Self {
        Self { since: now, counts: [0; 4] }
    }

    /// Refreshes the rates in `stats` if a period has passed.
    pub fn update(&mut self, now: Time, stats: &mut Stats) {
        if now < self.since + Self::PERIOD {
            return;
        }
        let counts =
            [stats.bytes_sent, stats.bytes_received, stats.packets_sent, stats.packets_received];
        let seconds = (now - self.since).as_secs_f64();
        let rate = |index: usize| ((counts[index] - self.counts[index]) as f64 / seconds).round();
        stats.send_rate = rate(0) as u64;
        stats.receive_rate = rate(1) as u64;
        stats.send_packet_rate = rate(2) as u32;
        stats.receive_packet_rate = rate(3) as u32;
        *self = Self { since: now, counts };
    }
}
