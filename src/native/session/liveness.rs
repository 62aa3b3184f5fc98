//! Whether the peer is still there, and figures that say so.

use std::time::Duration;

use super::Session;
use crate::base::config::Config;
use crate::base::stats::{Stats, micros};
use crate::base::time::{Time, millis};
use crate::native::packet::AckHold;

/// With more packets than this unanswered, the peer could no longer work out their numbers.
const MAX_UNANSWERED_PACKETS: u64 = 32_000;
/// A silence is worth telling the game from this long, and from this much past a keepalive.
const NOTABLE_SILENCE: Duration = millis(2000);
const KEEPALIVE_SLACK: Duration = millis(1000);
/// How long a peer has to answer, after we ourselves were not running.
const RESUME_GRACE: Duration = millis(1000);
/// In that grace, a timer that is this late shows a further pause.
const LATE_WAKE: Duration = millis(50);
/// How many further pauses, such as a debugger's steps, start the grace afresh.
const MAX_FURTHER_PAUSES: u8 = 16;
/// The figures take acks that are overdue by this long for total loss.
const TOTAL_STALL: Duration = millis(1000);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liveness {
    Heard,
    Silent,
    Dead,
}

/// After a pause of our own, only an ack shows that the peer is there: it may have been paused too,
/// and what waits in the socket may be old.
#[derive(Debug)]
pub struct ResumeCheck {
    first_packet: u64,
    deadline: Time,
    further_pauses: u8,
}

impl Session {
    /// Forgets a silence that was not the peer's doing.
    pub fn restart_timeout(&mut self, now: Time) {
        self.last_heard = now;
    }

    pub fn last_heard(&self) -> Time {
        self.last_heard
    }

    pub fn has_heard_peer(&self) -> bool {
        self.replay.expected() > 0
    }

    /// Makes the next packet leave now, and ask for an ack without delay.
    pub fn ask_at_once(&mut self) {
        self.last_asked = None;
    }

    pub fn check_liveness(&mut self, now: Time, config: &Config) -> Liveness {
        let is_timed_out = now >= self.last_heard + config.timeout;
        let paused_for = self.last_asked.map_or(Duration::ZERO, |last| now - last);
        if paused_for >= if is_timed_out { config.timeout / 2 } else { config.timeout }
            || self.resume_check.as_ref().is_some_and(|check| {
                now >= check.deadline.min(self.keepalive_time(config)) + LATE_WAKE
            })
        {
            self.handle_pause(now, config);
        }
        self.resume_check.take_if(|check| self.recovery.acked_end > check.first_packet);
        self.has_noted_silence = now >= self.silent_at(config);
        self.check_frozen(now, config);
        if now >= self.dead_at(config)
            || self.next_number - self.recovery.acked_end > MAX_UNANSWERED_PACKETS
        {
            Liveness::Dead
        } else if self.has_noted_silence {
            Liveness::Silent
        } else {
            Liveness::Heard
        }
    }

    #[cold]
    fn handle_pause(&mut self, now: Time, config: &Config) {
        // An ack that waited out the pause can pass for a round trip of that length.
        let round_trip = self.min_rtt().min(RESUME_GRACE);
        let deadline = now + RESUME_GRACE.min(config.timeout) + round_trip * 2;
        match &mut self.resume_check {
            Some(check) if check.further_pauses == MAX_FURTHER_PAUSES => {}
            Some(check) => {
                check.further_pauses += 1;
                check.deadline = deadline;
            }
            None => {
                let first_packet = self.next_number;
                self.resume_check =
                    Some(Box::new(ResumeCheck { first_packet, deadline, further_pauses: 0 }));
            }
        }
        self.last_asked = None;
    }

    fn silent_at(&self, config: &Config) -> Time {
        self.last_heard + NOTABLE_SILENCE.max(config.keepalive_interval() + KEEPALIVE_SLACK)
    }

    fn dead_at(&self, config: &Config) -> Time {
        let timed_out_at = self.last_heard + config.timeout;
        let dead_at = self.resume_check.as_ref().map_or(timed_out_at, |check| check.deadline);
        dead_at.max(self.kept_until(config))
    }

    pub(super) fn keepalive_time(&self, config: &Config) -> Time {
        self.last_asked.map_or(Time::START, |last| last + config.keepalive_interval())
    }

    /// How a packet that leaves now anyway must ask for an ack, if it is to stand for the next keepalive. One
    /// that is overdue is left to the timer, which looks for a pause first.
    #[inline]
    pub(super) fn early_keepalive(&self, now: Time, config: &Config) -> Option<AckHold> {
        let due_at = self.keepalive_time(config);
        let is_near = now < due_at && due_at <= now + config.keepalive_interval() / 8;
        (is_near && !self.is_frozen).then(|| keepalive_hold(config))
    }

    pub(super) fn liveness_deadline(&self, config: &Config) -> Time {
        let silent_at = if self.has_noted_silence { Time::NEVER } else { self.silent_at(config) };
        self.keepalive_time(config).min(silent_at).min(self.dead_at(config))
    }

    /// How long a live peer may take to confirm anything, given the loss on its link.
    pub fn repair_time(&self) -> Duration {
        let tries = if self.recovery.loss.total > 0.005 { 8 } else { 2 };
        (self.probe_timeout() + AckHold::Short.duration()) * tries
    }

    pub fn measure(&self, now: Time, stats: &mut Stats) {
        let recovery = &self.recovery;
        // Without acks no packet is declared lost and no round trip ends.
        let stall = recovery.overdue_for(now);
        let working = 1.0 - stall.div_duration_f32(TOTAL_STALL).min(1.0);
        stats.rtt_us = micros(recovery.rtt.smoothed + stall);
        stats.jitter_us = micros(recovery.rtt.deviation);
        stats.loss_ppm = ((1.0 - (1.0 - recovery.loss.recent(now)) * working) * 1e6) as u32;
        stats.packets_lost = recovery.packets_lost;
        stats.bandwidth = (recovery.congestion.bandwidth() * working) as u64;
        stats.bytes_in_flight = recovery.in_flight as u64;
    }
}

pub(super) fn keepalive_hold(config: &Config) -> AckHold {
    if config.timeout >= AckHold::Long.duration() * 8 { AckHold::Long } else { AckHold::None }
}
