//! One channel's unreliable messages. Each is sent once, in the order given.

use std::collections::VecDeque;

use super::ring::Ring;
use super::watches::Watches;
use super::{MIN_FRAME_ROOM, Turn};
use crate::base::event::{EventKind, Events};
use crate::base::message::{Delivery, Message};
use crate::base::time::Time;
use crate::base::trim::Trim;
use crate::native::frame::{Kind, Piece};
use crate::native::packet::AckHold;
use crate::native::session::{Cargo, Draft};

#[derive(Debug)]
struct Waiting {
    message: Message,
    size: u32,
    queued_at: Time,
}

#[derive(Debug, Default)]
pub struct UnreliableLane {
    waiting: VecDeque<Waiting>,
    /// What has not been sent of their records.
    ring: Ring,
    /// The next piece of the first message, once it has been started.
    piece: Option<Piece>,
    watch: Option<u64>,
}

impl UnreliableLane {
    pub fn held_bytes(&self) -> usize {
        self.ring.len() + self.waiting.len() * size_of::<Waiting>()
    }

    pub fn push(&mut self, now: Time, message: &Message, data: &[u8]) {
        let size = self.ring.push(message, data) as u32;
        self.waiting.push_back(Waiting { message: *message, size, queued_at: now });
    }

    pub fn is_ready(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Drops the unstarted messages for which `is_stale` holds, and counts them.
    pub fn expire(&mut self, events: &mut Events, is_stale: impl Fn(Time) -> bool) -> u64 {
        let mut count = 0;
        while let Some(first) =
            self.waiting.front().filter(|first| self.piece.is_none() && is_stale(first.queued_at))
        {
            events.push_receipt(EventKind::Lost, &first.message);
            self.ring.remove_front(first.size as usize);
            self.waiting.pop_front();
            count += 1;
        }
        count
    }

    /// Writes one frame, or returns false to wait for the next packet.
    pub fn write(
        &mut self,
        draft: &mut Draft<'_>,
        turn: &Turn,
        watches: &mut Watches,
        records_in_pieces: &mut u64,
    ) -> bool {
        let Some(&Waiting { message, size, .. }) = self.waiting.front() else { return false };
        let (size, sequenced) = (size as usize, message.delivery == Delivery::UnreliableSequenced);
        let length = if self.piece.is_none() && size < draft.writer.room() {
            draft
                .writer
                .byte(if sequenced { Kind::Sequenced } else { Kind::Unreliable }.on(turn.channel));
            size
        } else if draft.writer.room() < MIN_FRAME_ROOM
            || (self.piece.is_none() && turn.should_wait_with(size))
        {
            return false;
        } else {
            let piece = self.piece.get_or_insert_with(|| {
                *records_in_pieces += 1;
                Piece {
                    id: *records_in_pieces * 2 + u64::from(sequenced),
                    total: size as u64,
                    position: 0,
                }
            });
            let first = Kind::UnreliablePiece.on(turn.channel);
            let length =
                piece.write_header(&mut draft.writer, first, size - piece.position as usize);
            piece.position += length as u64;
            length
        };
        self.ring.copy_to(&mut draft.writer, 0, length);
        self.ring.remove_front(length);

        let is_finished = self.piece.is_none_or(|piece| piece.position == piece.total);
        draft.want_ack(AckHold::Long);
        if message.receipt != 0 {
            let watch = *self.watch.get_or_insert_with(|| watches.start(message));
            watches.handle_sent(watch, is_finished);
            draft.cargo.push(Cargo::Watched(watch));
            draft.is_watched = true;
            draft.want_ack(AckHold::Short);
        }
        if is_finished {
            (self.piece, self.watch) = (None, None);
            self.waiting.pop_front();
        }
        true
    }

    pub fn abandon(self, events: &mut Events) {
        // A message that has been started is reported by its watch.
        for waiting in self.waiting.iter().skip(self.watch.iter().len()) {
            events.push_receipt(EventKind::Lost, &waiting.message);
        }
    }

    pub fn trim(&mut self) {
        self.waiting.trim();
        self.ring.trim();
    }
}
