//! Our packets that have not been acknowledged.

use std::collections::VecDeque;
use std::time::Duration;

use super::header::{Acks, Header};
use crate::base::event::{Event, EventKind};
use crate::base::message::Message;
use crate::base::sequence::{self, ReplayWindow};
use crate::base::time::Time;
use crate::base::trim::Trim;
use crate::base::wire::Context;

/// Keeps the ids in flight well within what 16 bits can tell apart.
const MAX_SPAN: u64 = 16_384;
/// The same with heartbeats.
pub const MAX_IN_FLIGHT: u64 = MAX_SPAN + ReplayWindow::SIZE;
/// A resend must reach a receiver that still remembers its id. The rest is left for heartbeats.
const MAX_RESENDABLE_SPAN: u64 = ReplayWindow::SIZE * 3 / 4;

/// First ids come from a clock, as TCP's do in RFC 9293, so that a new process does not reuse the
/// ids of the last.
const FIRST_IDS: u16 = 60_000;
const FIRST_IDS_PER_MILLISECOND: u128 = 16;
/// From one connection's last id to the next one's first. No loss explains a jump this long.
const SUCCESSOR_GAP: u16 = 20_000;

#[derive(Debug)]
pub struct Pending {
    pub sent_at: Time,
    /// `None` for a heartbeat.
    pub message: Option<Message>,
    /// Kept for a reliable message.
    pub body: Option<Vec<u8>>,
    pub resends: u32,
    /// When it was named by an ack bit that cannot be trusted.
    pub hinted_at: Option<Time>,
}

impl Pending {
    /// What a disconnect has to wait for.
    fn held_bytes(&self) -> usize {
        let is_awaited =
            self.body.is_some() || self.message.is_some_and(|message| message.receipt != 0);
        if is_awaited { size_of::<Self>() + self.body.as_ref().map_or(0, Vec::len) } else { 0 }
    }
}

#[derive(Debug, Default)]
pub struct Sent {
    /// One place for each number up to `last`, starting with the lowest that may be pending.
    places: VecDeque<Option<Pending>>,
    first: u64,
    last: u64,
    /// The numbers of the reliable ones, lowest first. Only the first is sure to be pending.
    resendable: VecDeque<u64>,
    held_bytes: usize,
    /// The buffers of settled messages, so that steady traffic allocates nothing.
    spare_bodies: Vec<Vec<u8>>,
}

impl Sent {
    pub fn new(unix_time: Duration) -> Self {
        let ticks = unix_time.as_millis() * FIRST_IDS_PER_MILLISECOND;
        Self::starting_at(1 + (ticks % u128::from(FIRST_IDS)) as u16)
    }

    pub fn successor(&self) -> Self {
        Self::after(self.last as u16)
    }

    /// For a connection that follows one whose last id was `last`.
    pub fn after(last: u16) -> Self {
        Self::starting_at(last.wrapping_add(SUCCESSOR_GAP).max(1))
    }

    fn starting_at(first: u16) -> Self {
        let first = u64::from(first);
        Self { first, last: first - 1, ..Self::default() }
    }

    /// The numbers of all that this connection has sent.
    pub fn history(&self) -> std::ops::Range<u64> {
        self.first..self.last + 1
    }

    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn has_room_for_message(&self) -> bool {
        (self.places.len() as u64) < MAX_SPAN
            && self.resendable.front().is_none_or(|lowest| self.last - lowest < MAX_RESENDABLE_SPAN)
    }

    pub fn has_room_for_heartbeat(&self) -> bool {
        (self.places.len() as u64) < MAX_IN_FLIGHT
    }

    /// Whether the peer could still tell a resend of this packet from a new one.
    pub fn is_recent(&self, number: u64) -> bool {
        self.last - number < ReplayWindow::SIZE
    }

    /// Takes the next packet id.
    pub fn add(&mut self, now: Time, message: Option<Message>, body: [&[u8]; 2]) -> u16 {
        self.last += 1;
        while Acks::is_blank_id(self.last as u16) {
            self.places.push_back(None);
            self.last += 1;
        }
        let body = message.filter(|message| message.delivery.is_reliable()).map(|_| {
            self.resendable.push_back(self.last);
            let mut kept = self.spare_bodies.pop().unwrap_or_default();
            body.into_iter().for_each(|part| kept.extend_from_slice(part));
            kept
        });
        let pending = Pending { sent_at: now, message, body, resends: 0, hinted_at: None };
        self.held_bytes += pending.held_bytes();
        self.places.push_back(Some(pending));
        self.last as u16
    }

    /// The numbers that may be pending.
    pub fn numbers(&self) -> std::ops::Range<u64> {
        self.last + 1 - self.places.len() as u64..self.last + 1
    }

    pub fn number_of(&self, id: u16) -> u64 {
        sequence::expand(id, self.last)
    }

    pub fn get_mut(&mut self, number: u64) -> Option<&mut Pending> {
        self.place(number)?.as_mut()
    }

    /// Removes a packet that will not be confirmed, and tells the game.
    pub fn give_up(&mut self, cx: &mut Context, number: u64) {
        if let Some(Pending { body: Some(body), .. }) = self.get_mut(number) {
            cx.abandoned.add(1, Header::SIZE + body.len());
        }
        if let Some(message) = self.settle(number).and_then(|lost| lost.message) {
            report_lost(cx, &message);
        }
    }

    /// Removes a packet whose fate is known, and returns it without its body.
    pub fn settle(&mut self, number: u64) -> Option<Pending> {
        let mut pending = self.place(number)?.take()?;
        self.held_bytes -= pending.held_bytes();
        if let Some(mut body) = pending.body.take().filter(|_| self.spare_bodies.len() < 64) {
            body.clear();
            self.spare_bodies.push(body);
        }
        while self.places.front().is_some_and(Option::is_none) {
            self.places.pop_front();
        }
        while self.resendable.front().copied().is_some_and(|lowest| self.get_mut(lowest).is_none())
        {
            self.resendable.pop_front();
        }
        Some(pending)
    }

    fn place(&mut self, number: u64) -> Option<&mut Option<Pending>> {
        let index = number.checked_sub(self.numbers().start)?;
        self.places.get_mut(usize::try_from(index).ok()?)
    }

    pub fn trim(&mut self) {
        self.places.trim();
    }
}

/// On this wire a loss is reported whether or not a receipt was asked for.
pub fn report_lost(cx: &mut Context, message: &Message) {
    cx.events.push(Event::about(EventKind::Lost, message), &[]);
}
