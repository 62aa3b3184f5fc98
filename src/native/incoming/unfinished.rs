//! The unreliable records of which a part has arrived, and what became of those before them.

use std::collections::VecDeque;
use std::time::Duration;

use super::pieces::Pieces;
use super::{Outcome, Sink};
use crate::base::range_set::RangeSet;
use crate::base::time::Time;

/// Every channel can have one under way and one waiting for a straggler.
const MAX_RECORDS: usize = 64;
/// A message that gains no piece for this long has lost one.
const REASSEMBLY_TIMEOUT: Duration = Duration::from_secs(5);
/// Further back than this many gaps, every record counts as dropped.
const MAX_REMEMBERED_RANGES: usize = 32;

#[derive(Debug, Default)]
pub struct Entry {
    pub id: u64,
    pub channel: u8,
    pub first_packet: u64,
    touched_at: Time,
    pub pieces: Pieces,
}

#[derive(Debug, Default)]
pub struct Unfinished {
    /// The least recently touched first.
    entries: VecDeque<Box<Entry>>,
    /// The last one that was completed, for its buffers.
    spare: Option<Box<Entry>>,
    /// The record that was last given those buffers.
    heir: u64,
    /// The records that cannot be started any more, by their count, which is half their id.
    closed: RangeSet,
    /// Those of them that the game was given.
    delivered: RangeSet,
}

impl Unfinished {
    pub fn held_bytes(&self) -> usize {
        self.entries.iter().map(|entry| entry.pieces.held_bytes()).sum()
    }

    /// Takes out a record's entry, to be put back or closed. If the record is over, a late part of
    /// it shares its outcome: the sender's receipt may rest on that part alone.
    pub fn take(
        &mut self,
        sink: &Sink<'_>,
        channel: u8,
        id: u64,
        total: usize,
    ) -> Result<Box<Entry>, Outcome> {
        let known = self.entries.iter().rposition(|entry| entry.id == id);
        let mut entry = match known.and_then(|index| self.entries.remove(index)) {
            Some(entry) => entry,
            None if self.delivered.contains(id / 2) => return Err(Outcome::Kept),
            None if self.closed.contains(id / 2) => return Err(Outcome::Discarded),
            None => {
                let mut entry = self.take_spare(id).unwrap_or_default();
                (entry.id, entry.channel, entry.first_packet) = (id, channel, sink.packet);
                entry.pieces.restart(total);
                entry
            }
        };
        entry.first_packet = entry.first_packet.min(sink.packet);
        entry.touched_at = sink.now;
        Ok(entry)
    }

    /// Only one record at a time may hold more than it is counted for.
    fn take_spare(&mut self, id: u64) -> Option<Box<Entry>> {
        let spare = self.spare.take()?;
        let earlier = std::mem::replace(&mut self.heir, id);
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.id == earlier) {
            entry.pieces.shed();
        }
        Some(spare)
    }

    pub fn put_back(&mut self, sink: &mut Sink<'_>, entry: Box<Entry>) {
        self.entries.push_back(entry);
        let budget = (sink.config.receive_queue_size as usize).min(sink.receive_allowance);
        let budget = budget.max(2 * sink.config.max_unreliable_size as usize + 4096);
        while self.entries.len() > MAX_RECORDS || self.held_bytes() > budget {
            sink.stats.dropped_stale += 1;
            self.abandon_oldest();
        }
    }

    pub fn close(&mut self, entry: Box<Entry>, outcome: Outcome) {
        let count = entry.id / 2;
        self.closed.insert(count..count + 1);
        if self.closed.len() > MAX_REMEMBERED_RANGES
            && let (Some(_), Some(next)) = (self.closed.pop_first(), self.closed.first())
        {
            self.closed.insert(0..next.start);
        }
        if outcome == Outcome::Kept {
            self.delivered.insert(count..count + 1);
        }
        if self.delivered.len() > MAX_REMEMBERED_RANGES {
            self.delivered.pop_first();
        }
        self.spare = Some(entry).filter(|entry| entry.pieces.is_worth_reusing());
    }

    /// Gives up on the records that have lost too much, and counts them.
    pub fn expire(&mut self, now: Time) -> u64 {
        let is_expired = |entry: &Entry| entry.touched_at + REASSEMBLY_TIMEOUT <= now;
        let count = self.entries.partition_point(|entry| is_expired(entry));
        (0..count).for_each(|_| self.abandon_oldest());
        self.spare.take_if(|entry| is_expired(entry));
        count as u64
    }

    fn abandon_oldest(&mut self) {
        if let Some(entry) = self.entries.pop_front() {
            self.closed.insert(0..entry.id / 2 + 1);
        }
    }
}
