//! What every UDP dialect keeps for a peer: its address, its queues and its counters.

use crate::base::backlog::Backlog;
use crate::base::datagrams::Path;
use crate::base::message::Message;
use crate::base::peer::PeerId;
use crate::base::queue::Queue;
use crate::base::stats::Stats;
use crate::base::time::Time;
use crate::base::wire::Context;

/// Then the other peers get their turn.
pub const PACKETS_PER_VISIT: usize = 64;

#[derive(Default)]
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
    /// The game has disconnected it, and takes no more of its messages.
    pub is_ignored: bool,
    pub queue: Queue,
    pub backlog: Backlog,
    pub stats: Stats,
}

impl Remote {
    /// A server that we are dialling if `path` is `None`, else a client that has come from there.
    pub fn new(cx: &Context, peer: PeerId, path: Option<Path>) -> Self {
        Self {
            peer,
            is_server: path.is_none(),
            path,
            last_heard: cx.now,
            last_sent: cx.now,
            allowance: path.map(|_| 0),
            backlog: Backlog::new(cx.config.receive_queue_size),
            ..Self::default()
        }
    }

    pub fn move_to(&mut self, path: Path) {
        (self.path, self.allowance) = (Some(path), Some(0));
    }

    pub fn handle_arrival(&mut self, now: Time, path: &Path, size: usize) {
        // A client that we spoke to first shows only now which of our addresses it uses.
        if !self.is_server && self.path.is_some_and(|known| known.socket.is_none()) {
            self.path = Some(*path);
        }
        self.last_heard = now;
        self.allowance = self.allowance.map(|allowance| allowance.saturating_add(size));
        self.stats.count_received(size);
    }

    /// Queues a message for the game, or counts why not.
    pub fn deliver(&mut self, cx: &mut Context, message: &Message, body: &[u8]) -> bool {
        if self.is_ignored {
            self.stats.dropped_unknown_peer += 1;
        } else if body.len() > cx.config.max_unreliable_size as usize {
            self.stats.dropped_too_large += 1;
        } else if !self.backlog.has_room_for(body.len())
            || self.backlog.is_over(cx.receive_allowance)
        {
            self.stats.dropped_queue_full += 1;
        } else {
            self.backlog.deliver(&mut cx.events, &mut self.stats, message, body);
            return true;
        }
        false
    }

    pub fn enqueue(&mut self, cx: &Context, message: Message, body: &[u8]) {
        self.allowance = None;
        self.stats.messages_sent += 1;
        self.queue.push(message, body, cx.now + cx.config.unreliable_expiry);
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
        let Some(path) = &self.path else { return };
        self.queue.pop(|message, [front, back]| {
            let header = frame(message, [front, back]);
            self.stats.count_sent(cx.datagrams.push(path, &[&header, front, back]));
            self.last_sent = cx.now;
        });
    }

    /// Sends a visit's worth of a queue of unreliable messages, and returns when to come back.
    pub fn transmit_queue<const N: usize>(
        &mut self,
        cx: &mut Context,
        header: impl Fn(&Message) -> [u8; N],
    ) -> Time {
        self.queue.skip_expired(cx.now, |_| self.stats.dropped_expired += 1);
        for _ in 0..PACKETS_PER_VISIT {
            if self.queue.is_empty() {
                return Time::NEVER;
            }
            self.transmit_next(cx, |message, _| header(message));
        }
        cx.now
    }
}
