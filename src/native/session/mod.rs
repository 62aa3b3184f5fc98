//! The packet layer of a connection: numbers, seals, acks, loss and pace. It knows nothing of
//! messages.

mod acks;
mod congestion;
mod delivery_rate;
mod frozen_page;
mod liveness;
mod loss_pattern;
mod loss_rate;
mod mtu;
mod pacer;
mod paths;
mod recovery;
mod redundancy;
mod relayed;
mod repair;
mod rounds;
mod rtt;
mod sending;

use std::mem::offset_of;
use std::ops::Range;
use std::time::Duration;

use acks::Acks;
pub use liveness::Liveness;
use liveness::{ResumeCheck, keepalive_hold};
use recovery::Recovery;
pub use recovery::{AckOutcome, SentFrame};
pub use redundancy::{MAX_COPIES, Round};
pub use relayed::SAFE_RELAYED_SIZE;
pub use repair::RepairPolicy;
pub use sending::Draft;

use super::crypto::{Opener, Sealer, Secret};
use super::frame::{Ack, Numbers};
use super::handshake::Limits;
use super::packet::{AckHold, ConnectionId, DataHeader};
use crate::base::config::Config;
use crate::base::datagrams::Path;
use crate::base::peer::PeerInfo;
use crate::base::prefetch::{prefetch, prefetch_part};
use crate::base::sequence::{self, ReplayWindow};
use crate::base::stats::Stats;
use crate::base::time::{Time, millis};

/// A message may wait this long for one that was sent before it on another channel.
const MOMENT: Duration = millis(10);

/// What a handshake settled.
pub struct Terms<'a> {
    pub remote_id: ConnectionId,
    pub send_secret: &'a Secret,
    pub receive_secret: &'a Secret,
    pub use_aes: bool,
    pub limits: Limits,
    pub rtt_guess: Duration,
    /// This end's own choice: false if redundancy is off.
    pub may_repeat: bool,
}

/// A packet that has passed every check.
pub struct Opened<'a> {
    pub frames: &'a [u8],
    pub arrival: Arrival,
}

#[derive(Clone, Copy)]
pub struct Arrival {
    pub number: u64,
    pub size: usize,
    /// No later packet has come before it.
    pub is_newest: bool,
    header: DataHeader,
    in_order: bool,
}

/// The fields that a packet needs lie together, to be fetched together.
#[repr(C)]
pub struct Session {
    /// `recovery` tracks no packet and knows that the game is idle, so it can be left cold.
    is_settled: bool,
    has_noted_silence: bool,
    /// The peer is a page that has fallen silent.
    is_frozen: bool,
    /// Its stream has no room for more data.
    pub is_blocked: bool,
    untracked_run: u8,
    /// The figure that `recovery` has found.
    packet_size: u16,
    pub remote_id: ConnectionId,
    acks: Acks,
    pub limits: Limits,
    last_heard: Time,
    /// When a packet last asked for an ack. `None` makes the first packet a ping.
    last_asked: Option<Time>,
    resume_check: Option<Box<ResumeCheck>>,
    next_number: u64,
    replay: ReplayWindow,
    opener: Opener,
    path: Path,
    sealer: Sealer,
    recovery: Recovery,
    last_pong: Time,
}

impl Session {
    pub fn new(now: Time, path: Path, terms: &Terms<'_>) -> Self {
        let packet_size = terms.limits.max_packet_size as usize;
        let mut recovery = Recovery::new(now, packet_size, terms.rtt_guess, terms.may_repeat);
        recovery.is_lossless = path.is_lossless();
        Self {
            path,
            remote_id: terms.remote_id,
            limits: terms.limits,
            sealer: Sealer::new(terms.send_secret, terms.use_aes),
            opener: Opener::new(terms.receive_secret, terms.use_aes),
            next_number: 0,
            replay: ReplayWindow::default(),
            acks: Acks::new(),
            recovery,
            last_heard: now,
            last_asked: None,
            resume_check: None,
            has_noted_silence: false,
            is_frozen: false,
            last_pong: Time::START,
            is_settled: false,
            is_blocked: false,
            untracked_run: 0,
            packet_size: terms.limits.max_packet_size as u16,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn peer_info(&self) -> PeerInfo {
        PeerInfo {
            address: Some(self.path.remote),
            carrier: self.path.carrier(),
            max_reliable_size: self.limits.max_reliable_size,
            max_unreliable_size: self.limits.max_unreliable_size,
            ..PeerInfo::default()
        }
    }

    pub fn packet_size(&self) -> usize {
        self.packet_size.into()
    }

    /// Decrypts a packet in place. Nothing changes unless it is genuine and new.
    pub fn open<'a>(
        &mut self,
        now: Time,
        stats: &mut Stats,
        header: &DataHeader,
        datagram: &'a mut [u8],
    ) -> Option<Opened<'a>> {
        let (size, expected) = (datagram.len(), self.replay.expected());
        let number = sequence::expand(header.number, expected);
        if size > self.limits.max_packet_size as usize {
            stats.dropped_malformed += 1;
            return None;
        }
        if !self.replay.is_new(number) {
            stats.dropped_duplicate += 1;
            return None;
        }
        let (header_bytes, sealed) = datagram.split_at_mut(DataHeader::SIZE);
        let Some(frames) = self.opener.open(number, header_bytes, sealed) else {
            stats.dropped_unauthenticated += 1;
            return None;
        };
        self.replay.insert(number);
        (self.last_heard, self.has_noted_silence, self.is_frozen) = (now, false, false);
        stats.count_received(size);
        let (is_newest, in_order) = (number >= expected, number == expected);
        let arrival = Arrival { number, size, is_newest, header: *header, in_order };
        Some(Opened { frames, arrival })
    }

    /// `has_discards` says that an unreliable message in the packet was dropped, and `is_whole` that no
    /// reliable data is known to be missing.
    pub fn acknowledge(&mut self, now: Time, arrival: Arrival, has_discards: bool, is_whole: bool) {
        let Arrival { number, size, header, in_order, .. } = arrival;
        if has_discards && header.watched {
            self.acks.handle_discarded(number);
        }
        self.acks.handle_packet(
            now,
            number,
            size,
            header.ack_hold,
            in_order || (header.has_copies && is_whole),
        );
    }

    /// Reports the outcome of each frame that an ack decides. False if it names a packet never sent.
    #[must_use]
    pub fn handle_ack(
        &mut self,
        now: Time,
        ack: &Ack<'_>,
        discarded: Option<Numbers<'_>>,
        mut report: impl FnMut(SentFrame, AckOutcome),
    ) -> bool {
        if ack.packets.largest >= self.next_number {
            return false;
        }
        if ack.packets.has_gaps() {
            // Even where the missing packets wanted no ack.
            self.recovery.suspect_loss(now);
        }
        if self.is_settled {
            return true;
        }
        let confirmed_end = self.recovery.handle_ack(now, ack, discarded, &mut report);
        self.packet_size = self.recovery.mtu.current;
        if confirmed_end > 0 {
            self.acks.handle_confirmed(confirmed_end);
        }
        true
    }

    /// Runs the loss timers. Returns how urgently the next packet must ask for an ack, if it must
    /// leave now whatever it holds.
    pub fn handle_timeout(
        &mut self,
        now: Time,
        config: &Config,
        mut report: impl FnMut(SentFrame, AckOutcome),
    ) -> Option<AckHold> {
        if self.is_frozen {
            return None;
        }
        let must_probe = self.recovery.handle_timeout(now, &mut report);
        self.packet_size = self.recovery.mtu.current;
        if must_probe || self.last_asked.is_none() {
            Some(AckHold::None)
        } else {
            (now >= self.keepalive_time(config)).then(|| keepalive_hold(config))
        }
    }

    pub fn is_ack_due(&self, now: Time) -> bool {
        now >= self.acks.poll_deadline()
    }

    fn is_full(&self) -> bool {
        self.is_blocked || self.is_page_full(self.packet_size())
    }

    /// When congestion control lets the next packet of data leave.
    pub fn release_time(&mut self, now: Time) -> Time {
        if self.is_full() { Time::NEVER } else { self.recovery.release_time(now) }
    }

    /// When a packet of small messages may pass the `waiting_bytes` that congestion control holds back.
    pub fn express_time(&mut self, now: Time, waiting_bytes: u64) -> Time {
        let keeps_order = waiting_bytes <= self.prompt_bytes() as u64;
        let waited_at = self.last_asked.filter(|_| keeps_order).map_or(now, |last| last + MOMENT);
        match self.is_full() {
            true => Time::NEVER,
            false => self.recovery.express_time(now, self.packet_size()).max(waited_at),
        }
    }

    pub fn handle_express_sent(&mut self, size: usize) {
        self.recovery.express.handle_sent(size);
    }

    /// Data waits only until congestion control has found the path's rate.
    pub fn is_searching(&self, now: Time) -> bool {
        let Recovery { congestion, rtt, .. } = &self.recovery;
        congestion.is_searching(now, rtt) && self.recovery.overdue_for(now).is_zero()
    }

    pub fn is_policed(&self) -> bool {
        self.recovery.congestion.policer.is_capping()
    }

    /// The peer has left packets unacknowledged on purpose, so their loss is not the path's.
    pub fn handle_refusal(&mut self, now: Time) {
        self.recovery.congestion.policer.dismiss(now);
    }

    /// How much could be sent without waiting for an ack, or within a moment.
    pub fn prompt_bytes(&self) -> usize {
        let Recovery { congestion, in_flight, .. } = &self.recovery;
        let momentary = (congestion.pacing_rate * MOMENT.as_secs_f32()) as usize;
        congestion.window.saturating_sub(*in_flight).max(momentary).max(2 * self.packet_size())
    }

    pub fn handle_idle(&mut self) {
        if !self.is_settled {
            self.is_settled = self.recovery.is_settled();
        }
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn poll_deadline(&self, config: &Config) -> Time {
        let is_resting = self.is_settled || self.is_frozen;
        let recovery = if is_resting { Time::NEVER } else { self.recovery.poll_deadline() };
        self.acks.poll_deadline().min(recovery).min(self.liveness_deadline(config))
    }

    pub fn min_rtt(&self) -> Duration {
        self.recovery.rtt.minimum()
    }

    pub fn timing(&self) -> (Duration, Duration) {
        (self.recovery.rtt.smoothed, self.recovery.rtt.deviation)
    }

    /// The PTO: how long an answer should take.
    pub fn probe_timeout(&self) -> Duration {
        self.recovery.rtt.timeout()
    }

    /// The offsets of the fields that every packet needs.
    pub const COMMON_PART: Range<usize> = 0..offset_of!(Self, replay);
    /// With those that a packet needs on arrival, but for its key.
    pub const ARRIVAL_PART: Range<usize> = 0..offset_of!(Self, opener);

    #[inline(always)]
    pub fn prefetch_opener(&self) {
        prefetch_part(self, offset_of!(Self, opener)..offset_of!(Self, sealer));
    }

    #[inline(always)]
    pub fn prefetch_sealer(&self) {
        prefetch_part(self, offset_of!(Self, path)..offset_of!(Self, recovery));
    }

    #[inline(always)]
    pub fn prefetch_recovery(&self) {
        prefetch(&self.recovery);
    }

    pub fn trim(&mut self) {
        self.recovery.trim();
        self.acks.trim();
    }
}
