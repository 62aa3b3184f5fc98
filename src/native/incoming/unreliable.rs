//! Unreliable messages of all channels.
//!
//! Sequenced messages carry no counter. A channel sends them once and in order, so the number of
//! the packet that a message starts in says how new it is. If that packet is lost, the next one of
//! the message does as well, because its repair symbols too leave before the next message.

use super::pieces::Pieces;
use super::unfinished::Unfinished;
use super::{Outcome, Sink};
use crate::base::message::Delivery;
use crate::base::reason::Reason;
use crate::base::time::Time;
use crate::native::frame::{Piece, Repair};
use crate::native::record::{Header, Record};

#[derive(Debug, Default)]
pub struct UnreliableLanes {
    /// By channel, the packet that the newest sequenced message started in.
    newest: Vec<u64>,
    /// Made when the first message of several packets comes.
    unfinished: Option<Box<Unfinished>>,
}

impl UnreliableLanes {
    pub fn held_bytes(&self) -> usize {
        self.unfinished.as_ref().map_or(0, |unfinished| unfinished.held_bytes())
    }

    pub fn handle_record(
        &mut self,
        sink: &mut Sink<'_>,
        channel: u8,
        sequenced_at: Option<u64>,
        record: &Record<'_>,
    ) -> Outcome {
        let index = usize::from(channel);
        let drops = if record.body.len() > sink.config.max_unreliable_size as usize {
            &mut sink.stats.dropped_too_large
        } else if sequenced_at
            .zip(self.newest.get(index))
            .is_some_and(|(packet, &newest)| packet < newest)
        {
            &mut sink.stats.dropped_stale
        } else if !sink.has_room_for_unreliable(channel, record.body.len()) {
            &mut sink.stats.dropped_queue_full
        } else {
            if let Some(packet) = sequenced_at {
                self.newest.resize(self.newest.len().max(index + 1), 0);
                self.newest[index] = packet;
            }
            let delivery =
                sequenced_at.map_or(Delivery::Unreliable, |_| Delivery::UnreliableSequenced);
            sink.deliver(channel, delivery, record);
            return Outcome::Kept;
        };
        *drops += 1;
        Outcome::Discarded
    }

    pub fn handle_piece(
        &mut self,
        sink: &mut Sink<'_>,
        channel: u8,
        piece: &Piece,
        bytes: &[u8],
    ) -> Result<Outcome, Reason> {
        if is_too_large(sink, piece.total) {
            sink.stats.dropped_too_large += u64::from(piece.position == 0);
            return Ok(Outcome::Discarded);
        }
        let add = &|pieces: &mut Pieces| Some(pieces.add_piece(piece.position as usize, bytes));
        self.assemble(sink, channel, piece.id, piece.total as usize, add)
            .ok_or(Reason::ProtocolError)
    }

    pub fn handle_repair(
        &mut self,
        sink: &mut Sink<'_>,
        repair: &Repair<'_>,
    ) -> Result<Outcome, Reason> {
        let &Repair { channel, id, total, .. } = repair;
        if is_too_large(sink, total) {
            return Ok(Outcome::Discarded);
        }
        let add = &|pieces: &mut Pieces| pieces.add_repair(repair);
        self.assemble(sink, channel, id, total as usize, add).ok_or(Reason::ProtocolError)
    }

    /// Adds a part to its record, and delivers that if it is complete. `None` if the parts disagree.
    fn assemble(
        &mut self,
        sink: &mut Sink<'_>,
        channel: u8,
        id: u64,
        total: usize,
        add: &dyn Fn(&mut Pieces) -> Option<Outcome>,
    ) -> Option<Outcome> {
        let mut entry = match self.unfinished().take(sink, channel, id, total) {
            Ok(entry) => entry,
            Err(outcome) => return Some(outcome),
        };
        if (entry.channel, entry.pieces.total()) != (channel, total) {
            return None;
        }
        let outcome = add(&mut entry.pieces)?;
        if !entry.pieces.is_complete() {
            self.unfinished().put_back(sink, entry);
            return Some(outcome);
        }
        let sequenced_at = (id % 2 == 1).then_some(entry.first_packet);
        let record = Record::parse(entry.pieces.finish()?)?;
        let outcome = self.handle_record(sink, channel, sequenced_at, &record);
        self.unfinished().close(entry, outcome);
        Some(outcome)
    }

    fn unfinished(&mut self) -> &mut Unfinished {
        self.unfinished.get_or_insert_default()
    }

    /// Gives up on the messages that have lost too much, and counts them.
    pub fn expire(&mut self, now: Time) -> u64 {
        self.unfinished.as_mut().map_or(0, |unfinished| unfinished.expire(now))
    }
}

fn is_too_large(sink: &Sink<'_>, record_size: u64) -> bool {
    record_size > u64::from(sink.config.max_unreliable_size) + Header::MAX_SIZE as u64
}
