//! How fast to send. Figures are in bytes and seconds.
//!
//! This is the window law of FAST TCP (Wei, Jin, Low and Hegde, 2006): what the path holds at the
//! delivery rate, plus an allowance that waits in the bottleneck's queue. Loss alone says little on a
//! wireless link, and hardly enters it. BBR lends the rate samples, the startup, ProbeRTT and the
//! idea of [`Policer`]. `docs/native-wire.md` lists where each departs from its source.

mod jitter;
mod policer;
mod probe_rtt;

use std::time::Duration;

use jitter::Jitter;
use policer::Policer;
use probe_rtt::ProbeRtt;

use super::rtt::Rtt;
use crate::base::time::{Time, millis, seconds};

const INITIAL_PACKETS: f32 = 32.0;
/// On a longer path the initial window is up to twice that, or it would hold back a game's first seconds.
const LONG_RTT: f32 = 0.15;
/// On a LAN a round trip is too brief to measure anything but the scheduler.
const SHORTEST_ROUND: Duration = millis(5);
/// The allowance, FAST's α, covers this much delay in the two hosts.
const HOST_DELAY: f32 = 0.003;
/// The rest of it grows with the root of the rate. A slower flow may thus queue for longer, so flows
/// that see one queue settle on one rate, whatever their round trips.
const ALLOWANCE_GAIN: f32 = 6.0;
/// The average stays above this for some seconds after any loss.
const SLIGHT_LOSS: f32 = 0.0002;
/// The rate follows its samples within this long, or one and a half round trips if the queue is modest.
const RATE_MEMORY: f32 = 0.04;
/// FAST's γ: the most that one sample counts.
const MAX_WEIGHT: f32 = 0.4;
/// The window's gain doubles its distance from 1 in each round that finds the queue empty.
const FIRST_GAIN: f32 = 1.0 + 1.0 / 32.0;
const STARTUP_GAIN: f32 = 2.0;
const PACING_GAIN: f32 = 1.5;
/// One game frame's worth leaves at once, if the window has that much beyond what the path holds.
const BURST_PACKETS: f32 = 10.0;
/// The link has stalled if the acks pause for this long, and are that late.
const STALL: f32 = 0.5;
/// With this much loss and a queue, the queue is overflowing, however short it is.
const OVERFLOW_LOSS: f32 = 0.25;

#[derive(Debug)]
pub struct Congestion {
    packet_size: f32,
    /// The initial window, until the path has shown a limit. Then one packet.
    least_window: f32,
    /// The delivery rate, with the link's own loss. While there is no queue it does not fall.
    rate: f32,
    gain: f32,
    jitter: Jitter,
    pub acked_at: Time,
    /// Acks before this are of packets that a stall has let go. Later ones tell if the link is slow.
    flushed_at: Time,
    /// When the window or the pacer last held data back.
    pub limited_at: Time,
    /// The round ends with the ack of a packet that was sent from then on.
    round_at: Time,
    /// The lowest RTT of the round: the queue that stays.
    standing_rtt: f32,
    probe: ProbeRtt,
    pub policer: Policer,
    pub window: usize,
    pub pacing_rate: f32,
    /// How much may leave without waiting for the pacer.
    pub burst: usize,
}

/// The path as one ack shows it.
struct Reading {
    base: f32,
    /// How long the allowance waits in the queue.
    target: f32,
    is_empty: bool,
    is_bloated: bool,
    /// The window or the pacer set the pace, or ProbeRTT did.
    is_limited: bool,
    is_probing: bool,
}

fn float(span: Duration) -> f32 {
    seconds(span) as f32
}

impl Congestion {
    pub fn new(now: Time, packet_size: usize, rtt: &Rtt) -> Self {
        let packet_size = packet_size as f32;
        let packets = INITIAL_PACKETS * (float(rtt.latest) / LONG_RTT).clamp(1.0, 2.0);
        let mut congestion = Self {
            packet_size,
            least_window: packets * packet_size,
            rate: packet_size,
            gain: STARTUP_GAIN,
            jitter: Jitter::new(float(rtt.latest)),
            acked_at: now,
            flushed_at: now,
            limited_at: Time::START,
            round_at: now,
            standing_rtt: f32::MAX,
            probe: ProbeRtt::new(now),
            policer: Policer::new(now),
            window: 0,
            pacing_rate: 0.0,
            burst: 0,
        };
        congestion.set_limits(rtt);
        congestion
    }

    /// What arrives of the rate.
    pub fn bandwidth(&self) -> f32 {
        self.rate * (1.0 - self.policer.background_loss)
    }

    /// Data waits because the sender is still finding the path's rate, not because the path is full.
    pub fn is_searching(&self, now: Time, rtt: &Rtt) -> bool {
        (self.gain > FIRST_GAIN || self.probe.is_under_way())
            && !self.policer.is_capping()
            && now - self.limited_at <= rtt.smoothed
    }

    /// Takes the delivery rate while the newest packet of an ack was in flight.
    pub fn handle_ack(
        &mut self,
        now: Time,
        rtt: &mut Rtt,
        sent_at: Time,
        delivery_rate: f32,
        loss: f32,
    ) {
        let elapsed = float(now - std::mem::replace(&mut self.acked_at, now));
        let (latest, base) = (float(rtt.latest), self.base_rtt(rtt));
        if elapsed.min(latest - base) > STALL + 2.0 * self.packet_size / self.rate {
            self.flushed_at = now + rtt.minimum() + SHORTEST_ROUND * 2;
        }
        if now < self.flushed_at {
            return;
        }

        let (queue, target, old_rate) = (latest - base, self.allowance() / self.rate, self.rate);
        // As in HyStart++ (RFC 9406), an eighth of a long round trip may be noise.
        let bloat = 3.0 * target.max(base / 8.0);
        let ack = Reading {
            base,
            target,
            is_empty: queue < target / 2.0,
            is_bloated: queue > bloat,
            is_limited: self.limited_at >= sent_at,
            is_probing: self.probe.has_slowed(sent_at),
        };
        self.jitter.handle_sample(now, rtt, self.packet_size / self.rate, bloat);
        let is_overflowing = loss > OVERFLOW_LOSS && queue > (base / 4.0).max(0.02);
        let sample = delivery_rate / (1.0 - self.policer.background_loss);
        // Otherwise the game set the pace, and the sample says nothing of the path.
        if ack.is_limited || ack.is_bloated || is_overflowing || sample > self.rate {
            self.update_rate(&ack, sample, elapsed);
            let lasting = queue.min(float(rtt.smoothed) - base);
            if is_overflowing || lasting > (1.5 * target).max(base / 4.0) {
                (self.gain, self.least_window) = (1.0, self.packet_size);
                self.policer.dismiss(now);
            }
        }
        self.rate = self.rate.min(self.policer.ceiling);

        let near = if self.probe.is_competing() { 0.0 } else { target / 2.0 };
        if latest <= float(rtt.minimum()) + near || (ack.is_empty && self.probe.is_under_way()) {
            self.probe.handle_empty_queue(now, rtt);
        } else if ack.is_limited && !ack.is_probing && (ack.is_bloated || self.probe.is_due(now)) {
            self.probe.start(latest, old_rate);
            (self.round_at, self.standing_rtt) = (now, f32::MAX);
        }
        self.standing_rtt = self.standing_rtt.min(latest);
        if sent_at >= self.round_at && now - self.round_at >= SHORTEST_ROUND {
            self.finish_round(now, rtt, &ack);
        }
        self.set_limits(rtt);
    }

    fn update_rate(&mut self, ack: &Reading, sample: f32, elapsed: f32) {
        if ack.is_empty || (self.gain == STARTUP_GAIN && !ack.is_bloated) {
            self.rate = self.rate.max(sample);
        } else if ack.is_bloated || !ack.is_probing {
            let memory = if ack.is_bloated { RATE_MEMORY } else { RATE_MEMORY.max(1.5 * ack.base) };
            let weight = (elapsed / memory).min(MAX_WEIGHT);
            self.rate = (self.rate + (sample - self.rate) * weight).max(self.packet_size);
        }
    }

    fn finish_round(&mut self, now: Time, rtt: &mut Rtt, ack: &Reading) {
        let standing = std::mem::replace(&mut self.standing_rtt, f32::MAX);
        let queue = standing - ack.base;
        self.round_at = now;
        if let Some(rate) = self.probe.finish_round(now, rtt, standing, self.packet_size) {
            (self.rate, self.gain) = (rate, STARTUP_GAIN);
        } else if !ack.is_probing && queue < ack.target / 4.0 {
            self.gain = (2.0 * self.gain - 1.0).clamp(FIRST_GAIN, STARTUP_GAIN);
        } else if !ack.is_probing && ack.is_limited {
            // To end a startup too soon would cost many slow rounds.
            let is_noise = self.gain == STARTUP_GAIN && queue < ack.target.max(ack.base / 8.0);
            self.gain = if is_noise { self.gain } else { self.gain.midpoint(1.0) };
        }
    }

    fn allowance(&self) -> f32 {
        // As in Copa, loss halves it: the queue may be short, and others need room in it too.
        let yields = self.policer.background_loss > SLIGHT_LOSS && !self.probe.is_competing();
        let share = if yields { 0.5 } else { 1.0 };
        share * (self.rate * HOST_DELAY + ALLOWANCE_GAIN * self.rate.sqrt()) + self.packet_size
    }

    /// The round trip that is not our own queue.
    fn base_rtt(&self, rtt: &Rtt) -> f32 {
        let min_rtt = float(rtt.minimum());
        min_rtt + self.jitter.delay + self.probe.rival_margin(min_rtt)
    }

    fn set_limits(&mut self, rtt: &Rtt) {
        let base = self.base_rtt(rtt);
        let pipe = self.rate * base;
        // After the startup, a gain on the jitter would only lengthen the queue when the rate falls.
        let growing =
            if self.least_window > self.packet_size { base } else { base - self.jitter.delay };
        let window = if self.probe.is_under_way() {
            pipe / 2.0
        } else {
            pipe + (self.gain - 1.0) * self.rate * growing + self.allowance()
        };
        let window = window.max(self.least_window);
        self.window = window as usize;
        self.pacing_rate = (PACING_GAIN * window / base.max(1e-4)).min(self.policer.ceiling);
        let spare = if self.policer.is_capping() { 0.0 } else { window - pipe };
        self.burst = spare.min(BURST_PACKETS * self.packet_size).max(self.packet_size) as usize;
    }
}
