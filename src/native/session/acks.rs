//! Which of the peer's packets to acknowledge, and when.

use crate::base::range_set::RangeSet;
use crate::base::time::Time;
use crate::native::codec::Writer;
use crate::native::frame;
use crate::native::packet::AckHold;

const MAX_RANGES: usize = 64;
/// These two leave room in the smallest packet for a close frame.
const MAX_GAP_BYTES: usize = 120;
const MAX_DISCARDED_RANGES: usize = 4;
/// This much data is acknowledged at once, because the sender's window is waiting.
const ACK_AFTER_BYTES: usize = 2000;

#[derive(Debug)]
pub struct Acks {
    /// Packets that the peer may not know we have.
    received: RangeSet,
    /// Those of them whose receipts must not say delivered.
    discarded: RangeSet,
    /// The highest packet that wanted an ack, and when it came.
    highest_wanted: Option<(u64, Time)>,
    /// Whether `received` holds any packet that wanted an ack.
    is_wanted: bool,
    has_new_gap: bool,
    had_gap_since_trim: bool,
    unacked_bytes: usize,
    due_at: Time,
}

impl Acks {
    pub fn new() -> Self {
        Self {
            received: RangeSet::default(),
            discarded: RangeSet::default(),
            highest_wanted: None,
            is_wanted: false,
            has_new_gap: false,
            had_gap_since_trim: false,
            unacked_bytes: 0,
            due_at: Time::NEVER,
        }
    }

    pub fn handle_packet(
        &mut self,
        now: Time,
        number: u64,
        size: usize,
        hold: AckHold,
        in_order: bool,
    ) {
        self.received.insert(number..number + 1);
        if self.received.len() > MAX_RANGES {
            self.received.pop_first();
        }
        self.has_new_gap |= !in_order;
        self.had_gap_since_trim |= self.received.len() > 1;
        if hold == AckHold::Forever {
            return;
        }
        self.highest_wanted = self.highest_wanted.max(Some((number, now)));
        self.is_wanted = true;
        self.unacked_bytes += size;
        // A gap is news that the sender needs in order to repair it.
        let is_urgent =
            std::mem::take(&mut self.has_new_gap) || self.unacked_bytes >= ACK_AFTER_BYTES;
        self.due_at = self.due_at.min(if is_urgent { now } else { now + hold.duration() });
    }

    pub fn handle_discarded(&mut self, number: u64) {
        self.discarded.insert(number..number + 1);
        // Naming too many packets is safe: a lost receipt only means unconfirmed.
        if self.discarded.len() > MAX_DISCARDED_RANGES
            && let (Some(lowest), Some(next)) = (self.discarded.pop_first(), self.discarded.first())
        {
            self.discarded.insert(lowest.start..next.start);
        }
    }

    pub fn last_wanted_at(&self) -> Time {
        self.highest_wanted.map_or(Time::START, |(_, received_at)| received_at)
    }

    /// When an ack must leave, even in a packet of its own.
    pub fn poll_deadline(&self) -> Time {
        self.due_at
    }

    pub fn is_pending(&self) -> bool {
        self.due_at != Time::NEVER
    }

    /// Writes an ack if one is of use, and returns one past the highest packet that it covers.
    pub fn write(&self, now: Time, writer: &mut Writer<'_>) -> Option<u64> {
        let (_, received_at) = self.highest_wanted.filter(|_| self.is_wanted)?;
        let end = self.received.iter().next_back()?.end;
        frame::write_discarded(writer, &self.discarded);
        frame::write_ack(writer, now - received_at, &self.received, MAX_GAP_BYTES);
        Some(end)
    }

    pub fn handle_sent(&mut self) {
        (self.unacked_bytes, self.due_at) = (0, Time::NEVER);
    }

    /// One gap must not cost every later packet a cache miss, nor steady loss an allocation a second.
    pub fn trim(&mut self) {
        if !std::mem::take(&mut self.had_gap_since_trim) {
            self.received.shrink();
        }
    }

    /// The peer has seen our ack of what we had below `end`, so it need not be repeated.
    pub fn handle_confirmed(&mut self, end: u64) {
        // A latecomer below `end` may still be waiting for its first ack.
        if self.due_at == Time::NEVER
            || self.highest_wanted.is_some_and(|(number, _)| number >= end)
        {
            self.received.remove(0..end);
            self.discarded.remove(0..end);
            self.is_wanted = self.highest_wanted.is_some_and(|(number, _)| number >= end);
        }
    }
}
