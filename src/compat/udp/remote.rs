//! What every UDP dialect keeps for a peer: its address, its queues and its counters.

use std::collections::VecDeque;

use crate::base::backlog::Backlog;
use crate::base::datagrams::Path;
use crate::base::event::{EventKind, Events};
use crate::base::message::Message;
use crate::base::peer::PeerId;
use crate::base::stats::Stats;
use crate::base::time::Time;
use crate::base::trim::Trim;
use crate::base::wire::Context;

/// Then the other peers get their turn.
pub const PACKETS_PER_VISIT: usize = 64;

pub struct Remote {
    pub peer: PeerId,
    /// We connected to it, not it to us.
    pub is_server: bool,
    /// Zero until a client names itself, which only the ack wire's do.
    pub player_id: u32,
    pub former_id: u32,
    /// `None` while a name is being looked up.
    pub path: Option<Path>,
    pub last_heard: Time,
    pub last_sent: Time,
    /// Anyone can forge an address, so until the game sends to it, it gets only what it has sent.
    allowance: Option<usize>,
    queue: VecDeque<(Message, u32)>,
    bodies: VecDeque<u8>,
    pub backlog: Backlog,
    pub stats: Stats,
}

impl Remote {
    /// A server that we are dialling if `path` is `None`, else a client that has come from there.
    pub fn new(cx: &Context, peer: PeerId, path: Option<Path>) -> Self {
        Self {
            peer,
            is_server: path.is_none(),
            player_id: 0,
            former_id: 0,
            path,
            last_heard: cx.now,
            last_sent: cx.now,
            allowance: path.map(|_| 0),
            queue: VecDeque::new(),
            bodies: VecDeque::new(),
            backlog: Backlog::new(cx.config.receive_queue_size),
            stats: Stats::default(),
        }
    }

    pub fn move_to(&mut self, path: Path) {
        (self.path, self.allowance) = (Some(path), Some(0));
    }

    pub fn handle_arrival(&mut self, now: Time, size: usize) {
        self.last_heard = now;
        self.allowance = self.allowance.map(|allowance| allowance.saturating_add(size));
        self.stats.count_received(size);
    }

    /// Queues a message for the game, or counts why not.
    pub fn deliver(&mut self, cx: &mut Context, message: &Message, body: &[u8]) -> bool {
        if body.len() > cx.config.max_unreliable_size as usize {
            self.stats.dropped_too_large += 1;
        } else if !self.backlog.has_room_for(body.len()) {
            self.stats.dropped_queue_full += 1;
        } else {
            self.backlog.deliver(&mut cx.events, &mut self.stats, message, body);
            return true;
        }
        false
    }

    pub fn enqueue(&mut self, message: Message, body: &[u8]) {
        self.allowance = None;
        self.stats.messages_sent += 1;
        self.queue.push_back((message, body.len() as u32));
        self.bodies.extend(body);
    }

    pub fn has_queued(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn queued_bytes(&self) -> usize {
        self.bodies.len() + self.queue.len() * size_of::<(Message, u32)>()
    }

    pub fn may_send(&self, size: usize) -> bool {
        self.path.is_some() && self.allowance.is_none_or(|allowance| size <= allowance)
    }

    /// Sends a datagram of the protocol's own, unless the address has not earned it.
    pub fn transmit(&mut self, cx: &mut Context, parts: &[&[u8]]) {
        let size = parts.iter().map(|part| part.len()).sum();
        if let Some(path) = self.path.as_ref().filter(|_| self.may_send(size)) {
            self.stats.count_sent(cx.datagrams.push(path, parts));
            self.allowance = self.allowance.map(|allowance| allowance - size);
            self.last_sent = cx.now;
        }
    }

    /// Repeats a datagram of the game's, which like the first needs no allowance.
    pub fn transmit_again(&mut self, cx: &mut Context, parts: &[&[u8]]) {
        let allowance = self.allowance.take();
        self.transmit(cx, parts);
        self.allowance = allowance;
    }

    /// Sends the first queued message behind the header that `frame` makes from it and its body.
    pub fn transmit_next<const N: usize>(
        &mut self,
        cx: &mut Context,
        frame: impl FnOnce(&Message, [&[u8]; 2]) -> [u8; N],
    ) {
        let (Some(path), Some((message, length))) = (&self.path, self.queue.pop_front()) else {
            return;
        };
        let (front, back) = self.bodies.as_slices();
        let front = &front[..front.len().min(length as usize)];
        let back = &back[..length as usize - front.len()];
        let header = frame(&message, [front, back]);
        self.stats.count_sent(cx.datagrams.push(path, &[&header, front, back]));
        self.bodies.drain(..length as usize);
        self.last_sent = cx.now;
    }

    /// Sends a visit's worth of the queue, and returns when to come back.
    pub fn transmit_queue<const N: usize>(
        &mut self,
        cx: &mut Context,
        header: impl Fn(&Message) -> [u8; N],
    ) -> Time {
        for _ in 0..self.queue.len().min(PACKETS_PER_VISIT) {
            self.transmit_next(cx, |message, _| header(message));
        }
        if self.has_queued() { cx.now } else { Time::NEVER }
    }

    pub fn abandon_queue(&mut self, events: &mut Events) {
        self.bodies = VecDeque::new();
        for (message, _) in std::mem::take(&mut self.queue) {
            events.push_receipt(EventKind::Lost, &message);
        }
    }

    pub fn trim(&mut self) {
        self.queue.trim();
        self.bodies.trim();
    }
}
