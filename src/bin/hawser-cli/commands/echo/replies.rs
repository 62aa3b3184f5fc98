//! Sends echoes, and holds the reliable ones that a peer's queue has no room for yet.

use std::collections::{HashMap, VecDeque};

use hawser::{Delivery, Endpoint, Error, Message, PeerId};
use tracing::{debug, warn};

/// Holding is bounded by disconnecting, because to stop polling would stall the other peers too.
const MAX_HELD_PER_PEER: usize = 32 << 20;
const MAX_HELD: usize = 256 << 20;
const TOO_FAR_BEHIND: &str =
    "You sent far more than you read, and the echo server ran out of room.";

pub struct Replies<'a> {
    endpoint: &'a Endpoint,
    backlogs: HashMap<PeerId, Backlog>,
    /// The sum of the backlogs' sizes.
    held: usize,
}

#[derive(Default)]
struct Backlog {
    echoes: VecDeque<(Message, Vec<u8>)>,
    size: usize,
    /// The peer has ended its side, and ours ends after these.
    is_last: bool,
}

impl<'a> Replies<'a> {
    pub fn new(endpoint: &'a Endpoint) -> Self {
        Self { endpoint, backlogs: HashMap::new(), held: 0 }
    }

    pub fn is_holding(&self) -> bool {
        !self.backlogs.is_empty()
    }

    pub fn send(&mut self, message: Message, body: &[u8]) {
        let peer = message.peer;
        let is_reliable =
            matches!(message.delivery, Delivery::ReliableOrdered | Delivery::ReliableUnordered);
        if is_reliable && self.backlogs.contains_key(&peer) {
            return self.hold(message, body);
        }
        match self.endpoint.send(&message, body) {
            // An unknown peer is leaving, which is logged by itself.
            Ok(()) | Err(Error::UnknownPeer(_)) => {}
            Err(Error::QueueFull { .. }) if is_reliable => self.hold(message, body),
            Err(error) if is_reliable => {
                self.expel(peer, &format!("No echo is possible: {error}."))
            }
            Err(error) => debug!(%peer, "dropped an unreliable echo: {error}"),
        }
    }

    fn hold(&mut self, message: Message, body: &[u8]) {
        let backlog = self.backlogs.entry(message.peer).or_default();
        backlog.echoes.push_back((message, body.to_vec()));
        backlog.size += footprint(body);
        self.held += footprint(body);
        if backlog.size > MAX_HELD_PER_PEER || self.held > MAX_HELD {
            let largest = self.backlogs.iter().max_by_key(|(_, backlog)| backlog.size);
            self.expel(largest.map_or(message.peer, |(&peer, _)| peer), TOO_FAR_BEHIND);
        }
    }

    /// Sends as much of each backlog as now fits, in order.
    pub fn retry(&mut self) {
        self.backlogs.retain(|&peer, backlog| {
            while let Some((message, body)) = backlog.echoes.front()
                && self.endpoint.send(message, body).is_ok()
            {
                backlog.size -= footprint(body);
                self.held -= footprint(body);
                backlog.echoes.pop_front();
            }
            if backlog.is_last && backlog.echoes.is_empty() {
                end_sending(self.endpoint, peer);
            }
            !backlog.echoes.is_empty()
        });
    }

    /// Ends our side of a stream, after its last echo.
    pub fn finish(&mut self, peer: PeerId) {
        match self.backlogs.get_mut(&peer) {
            Some(backlog) => backlog.is_last = true,
            None => end_sending(self.endpoint, peer),
        }
    }

    /// Ends the connection, so that the peer does not wait for an echo that will never come.
    fn expel(&mut self, peer: PeerId, text: &str) {
        warn!(%peer, text, "disconnecting");
        self.abandon(peer);
        if let Err(error) = self.endpoint.disconnect_with(peer, 0, text) {
            warn!(%peer, "cannot disconnect: {error}");
        }
    }

    pub fn abandon(&mut self, peer: PeerId) {
        if let Some(backlog) = self.backlogs.remove(&peer) {
            self.held -= backlog.size;
            warn!(%peer, count = backlog.echoes.len(), "reliable echoes were never sent");
        }
    }

    pub fn abandon_all(&mut self) {
        while let Some(&peer) = self.backlogs.keys().next() {
            self.abandon(peer);
        }
    }
}

fn end_sending(endpoint: &Endpoint, peer: PeerId) {
    if let Err(error) = endpoint.finish(peer) {
        warn!(%peer, "cannot end the stream: {error}");
    }
}

fn footprint(body: &[u8]) -> usize {
    size_of::<(Message, Vec<u8>)>() + body.len()
}
