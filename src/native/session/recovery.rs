//! The packets in flight: which have arrived, which are lost, and when to ask.

use std::ops::Range;
use std::time::Duration;

use super::congestion::Congestion;
use super::delivery_rate::{DeliveryRate, Mark};
use super::loss_rate::LossRate;
use super::mtu::MtuDiscovery;
use super::pacer::Pacer;
use super::redundancy::Redundancy;
use super::rtt::Rtt;
use crate::base::short_queue::ShortQueue;
use crate::base::time::{Time, millis};
use crate::base::trim::Trim;
use crate::native::frame::{Ack, Numbers};
use crate::native::packet::AckHold;

/// Keeps the numbers in flight well within what 16 bits can tell apart.
const MAX_TRACKED_PACKETS: usize = 8192;
const SHORTEST_REORDER_WINDOW: Duration = millis(1);
/// Backing off further would only lengthen the pause after an outage.
const LONGEST_BACKOFF: Duration = millis(400);
/// Small messages pass the window and the pacer at up to this many bytes a second.
const EXPRESS_RATE: f32 = 16_000.0;

/// Something in a packet whose fate matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SentFrame {
    /// A stretch of a reliable lane's stream.
    Reliable {
        lane: u8,
        offset: u64,
        length: u16,
    },
    /// All, a piece or a repair symbol of an unreliable message that has a receipt.
    Watched {
        id: u64,
        block: u8,
    },
    Credit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AckOutcome {
    Acked,
    Lost,
    /// It arrived, but the peer dropped an unreliable message of its packet. `Acked` follows.
    Discarded,
    /// Unanswered for too long. It is worth sending again, though it may yet be acknowledged.
    Overdue,
    /// Its ack should be here by now. On a link that loses packets, that is reason enough for a copy.
    Late,
}

#[derive(Clone, Copy, Debug)]
pub struct SentPacket {
    number: u64,
    pub sent_at: Time,
    mark: Mark,
    /// It acknowledged the peer's packets below this number.
    ack_end: u64,
    /// Its place in the count of all frames ever sent, which wraps.
    first_frame: u32,
    frame_count: u16,
    pub size: u16,
    hold: AckHold,
    pub has_copies: bool,
    /// `None` while in flight.
    outcome: Option<AckOutcome>,
}

/// Tracks the packets that asked for an ack. A lost one is kept a while, in case it was only late.
#[derive(Debug)]
pub struct Recovery {
    packets: ShortQueue<SentPacket, 2>,
    sent_frames: ShortQueue<SentFrame, 2>,
    /// How many frames have left the front of `sent_frames`.
    frames_removed: u32,
    /// No packet before this place in `packets` is in flight.
    settled: usize,
    /// One past the highest packet acknowledged.
    pub acked_end: u64,
    pub in_flight: usize,
    /// How much later than its successors a packet may be acknowledged before it counts as lost.
    reorder_window: Duration,
    loss_at: Time,
    probe_at: Time,
    probes_unanswered: u32,
    pub loss: LossRate,
    pub packets_lost: u64,
    pub rtt: Rtt,
    pub congestion: Congestion,
    delivery: DeliveryRate,
    pacer: Pacer,
    pub express: Pacer,
    may_repeat: bool,
    /// The carrier repairs losses and cuts segments itself, so there are no copies and no MTU.
    pub is_lossless: bool,
    /// Set from a loss until the link has long been clean.
    pub redundancy: Option<Box<Redundancy>>,
    /// The packets below this number have been acknowledged or reported late.
    late_end: u64,
    pub mtu: MtuDiscovery,
}

impl Recovery {
    pub fn new(now: Time, packet_size: usize, rtt_guess: Duration, may_repeat: bool) -> Self {
        let rtt = Rtt::new(rtt_guess);
        Self {
            packets: ShortQueue::default(),
            sent_frames: ShortQueue::default(),
            frames_removed: 0,
            settled: 0,
            acked_end: 0,
            in_flight: 0,
            reorder_window: SHORTEST_REORDER_WINDOW,
            loss_at: Time::NEVER,
            probe_at: Time::NEVER,
            probes_unanswered: 0,
            loss: LossRate::default(),
            packets_lost: 0,
            congestion: Congestion::new(now, packet_size, &rtt),
            rtt,
            delivery: DeliveryRate::default(),
            pacer: Pacer::new(now),
            express: Pacer::new(now),
            may_repeat,
            is_lossless: false,
            redundancy: None,
            late_end: 0,
            mtu: MtuDiscovery::new(packet_size as u16),
        }
    }

    /// Forgets all that it knows of the path, and gives up what is in flight on it.
    pub fn restart(
        &mut self,
        now: Time,
        packet_size: usize,
        rtt_guess: Duration,
        report: &mut impl FnMut(SentFrame, AckOutcome),
    ) {
        for packet in self.packets[self.settled..].iter().filter(|packet| packet.outcome.is_none())
        {
            self.frames_of(packet).for_each(|frame| report(frame, AckOutcome::Lost));
        }
        let fresh = Self::new(now, packet_size, rtt_guess, self.may_repeat);
        *self = Self { acked_end: self.acked_end, packets_lost: self.packets_lost, ..fresh };
    }

    /// When the window and the pacer let the next packet of data leave.
    pub fn release_time(&mut self, now: Time) -> Time {
        let Congestion { window, pacing_rate, burst, .. } = self.congestion;
        let is_open = self.in_flight < window && self.packets.len() < MAX_TRACKED_PACKETS;
        let release =
            if is_open { self.pacer.release_time(now, pacing_rate, burst) } else { Time::NEVER };
        if release > now {
            self.congestion.limited_at = now;
        }
        release
    }

    /// When a packet of small messages may leave, though the window or the pacer holds others back.
    pub fn express_time(&mut self, now: Time, packet_size: usize) -> Time {
        if self.packets.len() >= MAX_TRACKED_PACKETS {
            return Time::NEVER;
        }
        // While no ack comes nothing shows that they are too many, and only the acks may be held up.
        let is_silent = now - self.congestion.acked_at > self.rtt.timeout();
        let rate = if is_silent {
            EXPRESS_RATE
        } else {
            EXPRESS_RATE.min(self.congestion.bandwidth() / 2.0)
        };
        self.express.release_time(now, rate, packet_size)
    }

    /// It awaits no ack and no timer.
    pub fn is_settled(&self) -> bool {
        self.packets.is_empty() && !self.mtu.is_searching()
    }

    pub fn handle_sent(
        &mut self,
        now: Time,
        number: u64,
        size: usize,
        (hold, has_copies): (AckHold, bool),
        (ack_end, sent_frames): (u64, &[SentFrame]),
    ) {
        self.packets.push(SentPacket {
            number,
            sent_at: now,
            mark: self.delivery.mark(now, self.in_flight),
            ack_end,
            first_frame: self.frames_removed.wrapping_add(self.sent_frames.len() as u32),
            frame_count: sent_frames.len() as u16,
            size: size as u16,
            hold,
            has_copies,
            outcome: None,
        });
        sent_frames.iter().for_each(|&item| self.sent_frames.push(item));
        self.in_flight += size;
        self.pacer.handle_sent(size);
        let timeout = self.rtt.timeout();
        if !self.is_lossless {
            self.mtu.handle_sent(now, size as u16, timeout);
        }
        let backoff = match self.probes_unanswered {
            0 | 1 => timeout,
            probes => timeout * (1 << (probes - 1).min(8)),
        };
        self.probe_at = now + backoff.min(timeout.max(LONGEST_BACKOFF)) + hold.duration();
    }

    /// Returns the highest `ack_end` among the packets that are newly acknowledged.
    pub fn handle_ack(
        &mut self,
        now: Time,
        ack: &Ack<'_>,
        discarded: Option<Numbers<'_>>,
        report: &mut impl FnMut(SentFrame, AckOutcome),
    ) -> u64 {
        for range in discarded.iter().flat_map(Numbers::ranges) {
            let frames =
                self.packets[self.places(range)].iter().flat_map(|packet| self.frames_of(packet));
            frames
                .filter(|frame| matches!(frame, SentFrame::Watched { .. }))
                .for_each(|frame| report(frame, AckOutcome::Discarded));
        }
        self.mtu.handle_ack(now, &ack.packets);
        let (mut newest, mut ack_end) = (None, 0);
        for range in ack.packets.ranges() {
            for index in self.places(range) {
                if self.packets[index].outcome != Some(AckOutcome::Acked) {
                    self.acknowledge(now, index, report);
                    newest = newest.max(Some(index));
                    ack_end = ack_end.max(self.packets[index].ack_end);
                }
            }
        }
        let Some(&SentPacket { number, sent_at, mark, .. }) =
            newest.map(|index| &self.packets[index])
        else {
            return 0;
        };
        self.probes_unanswered = 0;
        self.mtu.handle_progress();
        let is_highest = number >= self.acked_end;
        if is_highest {
            self.acked_end = number + 1;
            // Each end reads its clock once for a batch, so on loopback the delay can seem to be all.
            let sample = (now - sent_at).saturating_sub(ack.delay).max(Duration::from_micros(1));
            self.rtt.handle_sample(now, sample);
            if let Some(redundancy) = &mut self.redundancy {
                redundancy.handle_rtt_sample(now, &self.rtt);
            }
        }
        self.detect_losses(now, report);
        if is_highest {
            let rate = self.delivery.sample(sent_at, mark, self.rtt.latest);
            self.congestion.handle_ack(now, &mut self.rtt, sent_at, rate, self.loss.total);
        }
        ack_end
    }

    /// Where the packets with these numbers are in `packets`.
    fn places(&self, numbers: Range<u64>) -> Range<usize> {
        let place = |number| self.packets.partition_point(|packet| packet.number < number);
        place(numbers.start)..place(numbers.end)
    }

    fn acknowledge(
        &mut self,
        now: Time,
        index: usize,
        report: &mut impl FnMut(SentFrame, AckOutcome),
    ) {
        let SentPacket { sent_at, size, outcome, .. } = self.packets[index];
        if outcome == Some(AckOutcome::Lost) {
            // It was only late: take back the loss, and wait that much longer next time.
            let lateness = (now - sent_at).saturating_sub(self.rtt.latest);
            self.reorder_window = self.reorder_window.max(lateness.min(self.rtt.smoothed) * 9 / 8);
            self.loss.take_back();
        } else {
            self.in_flight -= usize::from(size);
            self.loss.handle_acked();
        }
        self.delivery.handle_acked(size);
        self.settle(index, AckOutcome::Acked, report);
    }

    /// A packet is lost once a later one has been acknowledged and its own ack is overdue, as in
    /// RFC 8985.
    fn detect_losses(&mut self, now: Time, report: &mut impl FnMut(SentFrame, AckOutcome)) {
        self.loss_at = Time::NEVER;
        while let Some(packet) =
            self.packets.get(self.settled).filter(|packet| packet.number < self.acked_end)
        {
            let SentPacket { sent_at, size, outcome, .. } = *packet;
            let is_lost = outcome.is_none();
            if is_lost {
                let lost_at = sent_at + self.rtt.latest + self.reorder_window;
                if now < lost_at {
                    self.loss_at = lost_at;
                    break;
                }
                self.give_up(now, self.settled, report);
            }
            let (packet, rtt) = (&self.packets[self.settled], self.rtt.minimum());
            self.congestion.policer.handle_outcome(now, packet, is_lost, rtt);
            self.mtu.handle_outcome(now, size, is_lost && !self.is_lossless);
            if let Some(redundancy) = &mut self.redundancy {
                redundancy.pattern.handle_outcome(now, is_lost);
            }
            self.settled += 1;
        }
        self.forget_settled(now);
    }

    /// Starts to watch the link's losses.
    pub fn suspect_loss(&mut self, now: Time) {
        if self.may_repeat && !self.is_lossless {
            self.redundancy.get_or_insert_with(|| Box::new(Redundancy::new(now)));
        }
    }

    /// Reports the packets whose acks are late.
    pub fn poll_late(&mut self, now: Time, report: &mut impl FnMut(SentFrame, AckOutcome)) {
        while let Some((_, &packet)) = self.next_late().filter(|&(late_at, _)| now >= late_at) {
            self.frames_of(&packet).for_each(|frame| report(frame, AckOutcome::Late));
            self.late_end = packet.number + 1;
        }
    }

    /// The next packet whose ack will be late, and when.
    pub fn next_late(&self) -> Option<(Time, &SentPacket)> {
        let first = self.places(self.late_end..u64::MAX).start.max(self.settled);
        let mut unreported = self.packets[first..].iter();
        let packet =
            unreported.find(|packet| packet.outcome.is_none() && packet.frame_count > 0)?;
        let hold = packet.hold.duration().min(self.redundancy.as_ref()?.expected_hold());
        Some((packet.sent_at + self.rtt.timeout() + hold, packet))
    }

    /// How long every ack has been missing. One or two packets may only have been lost.
    pub fn overdue_for(&self, now: Time) -> Duration {
        match &self.packets[self.places(self.acked_end..u64::MAX)] {
            [first, _, _, ..] => now - (first.sent_at + self.rtt.timeout() + first.hold.duration()),
            _ => Duration::ZERO,
        }
    }

    /// When three packets will have gone unanswered, the first of them for `span`.
    pub fn stalled_at(&self, span: Duration) -> Time {
        match &self.packets[self.places(self.acked_end..u64::MAX)] {
            [first, _, third, ..] => (first.sent_at + span)
                .max(third.sent_at + self.rtt.timeout() + third.hold.duration()),
            _ => Time::NEVER,
        }
    }

    /// Copies leave a quarter of the window to new data, and all of a policed rate.
    pub fn has_room_for_copies(&self) -> bool {
        self.in_flight < self.congestion.window / 4 * 3 && !self.congestion.policer.is_capping()
    }

    fn give_up(&mut self, now: Time, index: usize, report: &mut impl FnMut(SentFrame, AckOutcome)) {
        let size = self.packets[index].size;
        self.packets_lost += 1;
        self.in_flight -= usize::from(size);
        self.reorder_window = (self.reorder_window * 63 / 64).max(SHORTEST_REORDER_WINDOW);
        self.loss.handle_lost(now);
        self.settle(index, AckOutcome::Lost, report);
        self.suspect_loss(now);
    }

    fn settle(
        &mut self,
        index: usize,
        outcome: AckOutcome,
        report: &mut impl FnMut(SentFrame, AckOutcome),
    ) {
        self.packets[index].outcome = Some(outcome);
        self.frames_of(&self.packets[index]).for_each(|frame| report(frame, outcome));
    }

    fn frames_of(&self, packet: &SentPacket) -> impl Iterator<Item = SentFrame> {
        let first = packet.first_frame.wrapping_sub(self.frames_removed) as usize;
        self.sent_frames[first..][..packet.frame_count.into()].iter().copied()
    }

    fn forget_settled(&mut self, now: Time) {
        let is_crowded = self.packets.len() >= MAX_TRACKED_PACKETS / 2;
        let may_be_late = |packet: &SentPacket| {
            packet.outcome == Some(AckOutcome::Lost)
                && now < packet.sent_at + self.rtt.timeout() * 3
        };
        let done = self.packets[..self.settled]
            .iter()
            .take_while(|packet| is_crowded || !may_be_late(packet));
        let (packets, frames) = done.fold((0, 0), |(count, frames), packet| {
            (count + 1, frames + u32::from(packet.frame_count))
        });
        self.packets.remove_front(packets);
        self.settled -= packets;
        self.sent_frames.remove_front(frames as usize);
        self.frames_removed = self.frames_removed.wrapping_add(frames);
    }

    pub fn poll_deadline(&self) -> Time {
        let mtu = self.mtu.poll_deadline();
        if self.in_flight == 0 { mtu } else { self.loss_at.min(self.probe_at).min(mtu) }
    }

    /// Runs the timers, and says whether a probe must be sent whatever the window.
    pub fn handle_timeout(
        &mut self,
        now: Time,
        report: &mut impl FnMut(SentFrame, AckOutcome),
    ) -> bool {
        self.mtu.handle_timeout(now);
        if now >= self.loss_at {
            self.detect_losses(now, report);
        }
        if self.in_flight == 0 || now < self.probe_at {
            return false;
        }
        self.probes_unanswered += 1;
        if self.is_lossless {
            return true;
        }
        // The probe carries the oldest data, which is what the peer would be waiting for.
        let mut budget = usize::from(self.mtu.current);
        for packet in self.packets[self.settled..].iter().filter(|packet| packet.outcome.is_none())
        {
            for frame in self.frames_of(packet) {
                if let SentFrame::Reliable { length, .. } = frame {
                    let Some(left) = budget.checked_sub(length.into()) else { return true };
                    budget = left;
                }
                report(frame, AckOutcome::Overdue);
            }
        }
        true
    }

    pub fn trim(&mut self) {
        self.packets.trim();
        self.sent_frames.trim();
    }
}
