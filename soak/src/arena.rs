//! One server and the clients that visit it, with all their games run by one thread.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;
use hawser::{Event, EventKind, Events, Reason, WireKind};

use crate::diary::note;
use crate::ending::{Ending, Side};
use crate::meddler::Meddler;
use crate::payload::Label;
use crate::relay;
use crate::server::{Life, Server};
use crate::tally::Count;
use crate::trouble::up_to;
use crate::visit::Visit;

/// The clients at any one time.
pub const SEATS: u32 = 4;
const FRAME: Duration = Duration::from_millis(16);
const LONGEST_UPTIME: Duration = Duration::from_secs(40);

pub struct Arena {
    server: Server,
    visits: BTreeMap<u16, Visit>,
    last_visit: u16,
    random: Rng,
}

impl Arena {
    pub fn new(wire: WireKind, life: Life, random: &mut Rng, meddler: &Meddler) -> Self {
        let server = Server::new(wire, life, 0, random, meddler);
        Self { server, visits: BTreeMap::new(), last_visit: 0, random: random.fork() }
    }

    pub fn name(&self) -> String {
        format!("{:?} {:?}", self.server.wire, self.server.life)
    }

    /// Plays one round, and goes on until everyone has left and is accounted for.
    pub fn play(&mut self, until: Instant) {
        let (mut events, mut buffer) = (Events::new(), vec![0; 1 << 16]);
        let mut restart_at = Instant::now() + up_to(LONGEST_UPTIME, &mut self.random);
        self.server.open_room(&mut self.random);
        loop {
            let is_open = Instant::now() < until;
            if is_open {
                self.fill_seats(until);
            } else if self.visits.is_empty() && self.server.is_idle() {
                break;
            }
            if is_open && self.server.life == Life::Restarting && Instant::now() > restart_at {
                self.restart(&mut events, &mut buffer);
                restart_at = Instant::now() + up_to(LONGEST_UPTIME, &mut self.random);
            }
            self.server.suffer(is_open, &mut self.random);
            if !self.server.troubles.is_stalled() {
                assert!(self.poll_server(&mut events), "the server has closed");
            }
            for visit in self.visits.values_mut() {
                visit.relay(&mut buffer);
                visit.step(&mut self.server, &mut events, &mut self.random);
            }
            self.visits.retain(|_, visit| !visit.try_audit(&self.server));
            self.server.peers.retain(|_, id| id.is_none_or(|id| self.visits.contains_key(&id)));
            std::thread::sleep(FRAME);
        }
        self.server.rooms.clear();
    }

    fn fill_seats(&mut self, until: Instant) {
        for seat in 0..SEATS {
            let mut clients = self.visits.values().filter_map(|visit| visit.client.as_ref());
            if !clients.any(|client| client.seat == seat) {
                self.last_visit = self.last_visit.wrapping_add(1);
                let visit =
                    Visit::new(self.last_visit, seat, &self.server, until, &mut self.random);
                self.visits.insert(self.last_visit, visit);
            }
        }
    }

    fn restart(&mut self, events: &mut Events, buffer: &mut [u8]) {
        note("server: restarts");
        Count::Restarts.add(self.server.wire);
        for visit in self.visits.values_mut() {
            visit.handle_ending_elsewhere(Ending::Destroy(Side::Server));
        }
        self.server.endpoint.close();
        while self.poll_server(events) {}
        self.server.reopen(&mut self.random);
        self.visits.values_mut().for_each(|visit| visit.relay(buffer));
    }

    /// False once the server is closed and has no events left.
    fn poll_server(&mut self, events: &mut Events) -> bool {
        let has_polled = self.server.endpoint.poll(events).is_ok();
        // The events of a room belong to no peer.
        let of_peers = events.iter().filter(|(event, _)| event.peer.0 != 0);
        of_peers.for_each(|(event, data)| self.handle_server_event(event, data));
        has_polled
    }

    fn handle_server_event(&mut self, event: &Event, data: &[u8]) {
        let Self { server, visits, .. } = self;
        let Event { peer, kind, reason, .. } = *event;
        if kind == EventKind::Connected {
            assert_eq!(server.peers.insert(peer, None), None, "peer {peer} connected twice");
        }
        let known = *server.peers.get(&peer).unwrap_or_else(|| panic!("a stray {event:?}"));
        let id = known.or_else(|| match kind {
            // A closed endpoint no longer describes its peers.
            EventKind::Connected => relay::visit_at(server.endpoint.peer_info(peer).ok()?.address?),
            EventKind::Message => Some(Label::read(data).visit),
            _ => None,
        });
        let Some(id) = id else {
            if let Some(reason) = reason {
                use Reason::{Closed, ClosedByPeer, PeerShutDown, Reset, Undelivered};
                let has_left =
                    matches!(reason, Closed | ClosedByPeer | PeerShutDown | Reset | Undelivered);
                assert!(has_left, "a client that never sent a message ended in {reason:?}");
                server.peers.remove(&peer);
            }
            return;
        };
        let visit = visits.get_mut(&id).unwrap_or_else(|| panic!("visit {id} is over: {event:?}"));
        if known.is_none() {
            server.peers.insert(peer, Some(id));
            visit.add_server_peer(peer);
        }
        visit.handle_server_event(server, event, data);
    }
}
