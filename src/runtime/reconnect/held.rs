//! What the game sends while its client has no connection. Send accounting bounds it.

use crate::base::event::EventKind;
use crate::base::message::Message;
use crate::base::peer::PeerId;
use crate::base::queue::Queue;
use crate::base::time::Time;
use crate::base::wire::{Context, Notice, QueueUse, Wire};

#[derive(Default)]
pub struct Held {
    queue: Queue,
    pub has_reliable: bool,
    /// The [lanes](Message::lane) that have had a message, a bit for each.
    lanes: u64,
    /// When to look for expired messages, and when the newest unreliable one expires.
    expiry: Option<(Time, Time)>,
}

impl Held {
    pub fn bytes(&self) -> usize {
        self.queue.held_bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn push(&mut self, cx: &mut Context, message: Message, data: &[u8]) {
        if message.is_greeting {
            // Its connection is gone, and the next gets a greeting of its own.
            return cx.events.push_receipt(EventKind::Lost, &message);
        }
        let expires_at = cx.now + cx.config.unreliable_expiry;
        if message.delivery.is_reliable() {
            self.has_reliable = true;
        } else {
            self.expiry = Some((self.poll_deadline().min(expires_at), expires_at));
        }
        self.lanes |= 1 << message.lane();
        self.queue.push(message, data, expires_at);
    }

    pub fn report(&self, cx: &mut Context, peer: PeerId) {
        cx.notices.push(Notice::Holding { peer, sending: self.bytes(), receiving: 0 });
        cx.notices.push(Notice::Queued(peer, QueueUse { full_lanes: self.lanes, shared: 0 }));
    }

    pub fn poll_deadline(&self) -> Time {
        self.expiry.map_or(Time::NEVER, |(due, _)| due)
    }

    /// Drops the unreliable messages that have waited too long, and returns how many.
    pub fn expire(&mut self, cx: &mut Context) -> u64 {
        let mut count = 0;
        self.queue.purge_expired(cx.now, |message| {
            cx.events.push_receipt(EventKind::Lost, message);
            count += 1;
        });
        // Each look is a pass over the queue, so there are only a few in a message's lifetime.
        let due = cx.now + cx.config.unreliable_expiry / 4;
        let last = self.expiry.map(|(_, last)| last).filter(|&last| last > cx.now);
        self.expiry = last.map(|last| (due.min(last), last));
        count
    }

    pub fn send(self, wire: &mut dyn Wire, cx: &mut Context, connection: PeerId) {
        self.queue
            .drain(|message, data| wire.send(cx, &Message { peer: connection, ..message }, data));
    }

    pub fn abandon(self, cx: &mut Context) {
        self.queue.abandon(cx, 0);
    }
}
