//! The messages that wait to be sent to one peer.

use std::collections::VecDeque;

use super::event::EventKind;
use super::message::Message;
use super::time::Time;
use super::trim::Trim;
use super::wire::Context;

#[derive(Debug)]
struct Entry {
    message: Message,
    length: u32,
    /// Only an unreliable message heeds it.
    expires_at: Time,
}

impl Entry {
    fn has_expired(&self, now: Time) -> bool {
        now >= self.expires_at && !self.message.delivery.is_reliable()
    }
}

#[derive(Debug, Default)]
pub struct Queue {
    entries: VecDeque<Entry>,
    bodies: VecDeque<u8>,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn held_bytes(&self) -> usize {
        self.bodies.len() + self.entries.len() * size_of::<Entry>()
    }

    pub fn push(&mut self, message: Message, body: &[u8], expires_at: Time) {
        self.entries.push_back(Entry { message, length: body.len() as u32, expires_at });
        self.bodies.extend(body);
    }

    /// Gives the first message and the two parts of its body to `take`.
    pub fn pop(&mut self, take: impl FnOnce(&Message, [&[u8]; 2])) {
        let Some(Entry { message, length, .. }) = self.entries.pop_front() else { return };
        let (front, back) = self.bodies.as_slices();
        let front = &front[..front.len().min(length as usize)];
        take(&message, [front, &back[..length as usize - front.len()]]);
        self.bodies.drain(..length as usize);
    }

    /// Drops the expired messages at the front.
    pub fn skip_expired(&mut self, now: Time, mut report: impl FnMut(&Message)) {
        while self.entries.front().is_some_and(|entry| entry.has_expired(now)) {
            self.pop(|message, _| report(message));
        }
    }

    /// Drops those behind reliable messages too, which takes a pass over the queue.
    pub fn purge_expired(&mut self, now: Time, mut report: impl FnMut(&Message)) {
        if self.entries.front().is_none_or(|oldest| now < oldest.expires_at) {
            return;
        }
        let bodies = self.bodies.make_contiguous();
        let (mut read, mut kept) = (0, 0);
        self.entries.retain(|entry| {
            let body = read..read + entry.length as usize;
            read = body.end;
            if entry.has_expired(now) {
                report(&entry.message);
                return false;
            }
            bodies.copy_within(body, kept);
            kept += entry.length as usize;
            true
        });
        self.bodies.truncate(kept);
    }

    /// Gives each message and its body to `take`.
    pub fn drain(mut self, mut take: impl FnMut(Message, &[u8])) {
        let mut bodies = &*self.bodies.make_contiguous();
        for Entry { message, length, .. } in self.entries {
            take(message, bodies.split_off(..length as usize).unwrap_or_default());
        }
    }

    /// Reports every message as lost.
    pub fn abandon(self, cx: &mut Context, header_size: usize) {
        for Entry { message, length, .. } in &self.entries {
            cx.events.push_receipt(EventKind::Lost, message);
            if message.delivery.is_reliable() {
                cx.abandoned.add(1, header_size + *length as usize);
            }
        }
    }

    pub fn trim(&mut self) {
        self.entries.trim();
        self.bodies.trim();
    }
}
