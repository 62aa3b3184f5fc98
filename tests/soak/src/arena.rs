//! One server and the clients that visit it, with all their games run by one thread.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;
use hawser::{Event, EventKind, Events, PeerId, WireKind};

use crate::closing::Closing;
use crate::diary::note;
use crate::ending::{Ending, Side};
use crate::flow::pick_message;
use crate::meddler::Meddler;
use crate::payload::Label;
use crate::relay;
use crate::server::{Life, Server};
use crate::tally::Count;
use crate::trouble::up_to;
use crate::visit::Visit;
use crate::wires;

/// The clients at any one time.
pub const SEATS: u32 = 4;
const FRAME: Duration = Duration::from_millis(16);
const LONGEST_UPTIME: Duration = Duration::from_secs(40);

pub struct Arena {
    server: Server,
    visits: BTreeMap<u16, Visit>,
    last_visit: u16,
    next_broadcast: u32,
    random: Rng,
}

impl Arena {
    pub fn new(wire: WireKind, life: Life, random: &mut Rng, meddler: &Meddler) -> Self {
        let requires_approval = life == Life::Steady || random.bool();
        let server = Server::new(wire, life, requires_approval, 0, random, meddler);
        Self {
            server,
            visits: BTreeMap::new(),
            last_visit: 0,
            next_broadcast: Label::FIRST_BROADCAST,
            random: random.fork(),
        }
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
                if self.random.u8(..10) == 0 {
                    self.broadcast();
                }
            }
            for visit in self.visits.values_mut() {
                visit.relay(&mut buffer);
                visit.step(&mut self.server, &mut events, &mut self.random);
            }
            self.visits.retain(|_, visit| !visit.try_audit(&self.server));
            self.server.former_peers.retain(|_, id| self.visits.contains_key(id));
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

    fn broadcast(&mut self) {
        let Self { server, visits, random, .. } = self;
        let (wire, number) = (server.wire, self.next_broadcast);
        let audience: Vec<_> =
            visits.values_mut().filter_map(|visit| Some((visit.server_peer()?, visit))).collect();
        let message = pick_message(wire, PeerId(0), number, random);
        let size = wires::pick_broadcast_size(wire, message.delivery, random);
        let (peers, data) =
            (audience.iter().map(|&(peer, _)| peer), Label::new(0, number).write(size));
        let mut refusals = server.endpoint.send_many(&message, peers, &data).unwrap();
        for (peer, visit) in audience {
            let refusal = refusals.iter().position(|&(refused, _)| refused == peer);
            let result = refusal.map_or(Ok(()), |index| Err(refusals.remove(index).1));
            visit.down.handle_sent(number, message, size, result);
        }
        self.next_broadcast += 1;
        Count::Broadcasts.add(wire);
        Count::LargeBroadcasts.add_many(wire, (size > 250_000).into());
    }

    fn restart(&mut self, events: &mut Events, buffer: &mut [u8]) {
        note("server: restarts");
        Count::Restarts.add(self.server.wire);
        (0..self.random.u8(..30)).for_each(|_| self.broadcast());
        for visit in self.visits.values_mut() {
            visit.handle_ending_elsewhere(Ending::Destroy(Side::Server));
        }
        let closing = Closing::start(&self.server.endpoint);
        while !closing.is_finished() {
            self.visits.values_mut().for_each(|visit| visit.relay(buffer));
            std::thread::sleep(FRAME / 8);
        }
        let allowance = closing.finish(self.server.wire);
        while self.poll_server(events) {}
        self.visits.values_mut().for_each(|visit| visit.handle_server_closed(&allowance));
        self.server.reopen(&mut self.random);
        self.visits.values_mut().for_each(|visit| visit.relay(buffer));
    }

    /// False once the server is closed and has no events left.
    fn poll_server(&mut self, events: &mut Events) -> bool {
        let has_polled = self.server.endpoint.poll(events).is_ok();
        let is_udp_only = events.iter().any(|(event, _)| event.kind == EventKind::UdpOnly);
        assert!(!is_udp_only, "another socket has the server's TCP port");
        // The events of a room belong to no peer.
        let of_peers = events.iter().filter(|(event, _)| event.peer.0 != 0);
        of_peers.for_each(|(event, data)| self.handle_server_event(event, data));
        has_polled
    }

    fn handle_server_event(&mut self, event: &Event, data: &[u8]) {
        let Self { server, visits, .. } = self;
        let Event { peer, kind, .. } = *event;
        let first =
            if server.requires_approval { EventKind::ConnectRequest } else { EventKind::Connected };
        if kind == first {
            let address = server.endpoint.peer_info(peer).unwrap().address.unwrap();
            let has_dialled = |(_, visit): &(_, &Visit)| visit.has_dialled_from(address.port());
            let over_tcp = || visits.iter().rev().find(has_dialled).map(|(&id, _)| id);
            let id = relay::visit_at(address).or_else(over_tcp).expect("a stranger came");
            assert_eq!(server.peers.insert(peer, id), None, "peer {peer} came twice");
        }
        let id = *server
            .peers
            .get(&peer)
            .or(server.former_peers.get(&peer))
            .unwrap_or_else(|| panic!("a stray {event:?}"));
        let visit = visits.get_mut(&id).unwrap_or_else(|| panic!("visit {id} is over: {event:?}"));
        visit.handle_server_event(server, event, data);
        if matches!(kind, EventKind::Disconnected | EventKind::RequestEnded) {
            server.peers.remove(&peer);
            server.former_peers.insert(peer, id);
        }
    }
}
