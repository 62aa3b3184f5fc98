//! One client's stay, from its connect until both ends are gone and its account is closed.

use std::time::{Duration, Instant};

use fastrand::Rng;
use hawser::{Event, EventKind, Events, PeerId, Reason, WireKind};

use crate::client::Client;
use crate::diary::note;
use crate::ending::{Ending, Report, Side};
use crate::flow::Flow;
use crate::relay::Relay;
use crate::server::Server;
use crate::tally::Count;
use crate::trouble::{self, Trouble, up_to};
use crate::wires::{self, PATIENCE};

/// How long a departed client's last datagrams may take to become a server's events.
const STRAGGLING: Duration = Duration::from_secs(4);
/// The most that a bad link and a relay delay a datagram.
const LONGEST_JOURNEY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Playing,
    /// Nothing more is sent, and all that was must arrive.
    Settling,
    /// The soak has ended the connection, and the client has yet to say so.
    Ending,
    Gone,
}

pub struct Visit {
    wire: WireKind,
    id: u16,
    phase: Phase,
    since: Instant,
    stays_until: Instant,
    pub client: Option<Client>,
    /// That of a client which is gone. It holds its ports while the server may still send to them.
    idle_relay: Option<Relay>,
    /// Oldest first. A wire without a handshake can make several of one client.
    server_peers: Vec<PeerId>,
    up: Flow,
    down: Flow,
    endings: Vec<Ending>,
    /// When the first of them began.
    ended_at: Option<Instant>,
    troubled_until: Option<Instant>,
    has_moved: bool,
    /// When the server first had a receipt from the client.
    acknowledged_at: Option<Instant>,
}

impl Visit {
    pub fn new(id: u16, seat: u32, server: &Server, round_end: Instant, random: &mut Rng) -> Self {
        let (wire, now) = (server.wire, Instant::now());
        let longest = [50, 2000, 10_000, 10_000, 20_000, 60_000][random.usize(..6)];
        Count::Visits.add(wire);
        Self {
            wire,
            id,
            phase: Phase::Playing,
            since: now,
            stays_until: round_end.min(now + up_to(Duration::from_millis(longest), random)),
            client: Some(Client::connect(id, seat, server, random)),
            idle_relay: None,
            server_peers: Vec::new(),
            up: Flow::new(wire, id, "up"),
            down: Flow::new(wire, id, "down"),
            endings: Vec::new(),
            ended_at: None,
            troubled_until: None,
            has_moved: false,
            acknowledged_at: None,
        }
    }

    /// One frame of the client's game, and of the server's for this client.
    pub fn step(&mut self, server: &mut Server, events: &mut Events, random: &mut Rng) {
        self.check_progress();
        let may_move = self.is_recognisable();
        let Some(client) = &mut self.client else { return };
        match client.suffer(self.phase == Phase::Playing, may_move, random) {
            Some(Trouble::BadLink) if wires::is_bare(self.wire) => self.allow_repeats(),
            Some(Trouble::Rebinding | Trouble::Handover) => self.has_moved = true,
            _ => {}
        }
        let Some(client) = &self.client else { return };
        self.troubled_until = client.troubles.troubled_until;
        let is_stalled = client.troubles.is_stalled();
        if !is_stalled {
            self.poll_client(server, events);
        }
        match self.phase {
            Phase::Playing if Instant::now() < self.stays_until => {
                self.play(server, is_stalled, random)
            }
            Phase::Playing if random.bool() => self.enter(Phase::Settling),
            Phase::Playing => self.leave(server, events, random),
            Phase::Settling if self.is_settled(server) => self.leave(server, events, random),
            _ => {}
        }
    }

    fn enter(&mut self, phase: Phase) {
        note(format_args!("visit {}: {phase:?}", self.id));
        (self.phase, self.since) = (phase, Instant::now());
    }

    fn check_progress(&self) {
        let Self { id, phase, up, down, .. } = self;
        assert!(
            *phase == Phase::Playing || self.since.elapsed() < PATIENCE,
            "visit {id} is stuck in {phase:?}, with {:?} outstanding up and {:?} down",
            up.outstanding(),
            down.outstanding()
        );
        up.check_nothing_given_up();
        down.check_nothing_given_up();
    }

    fn allow_repeats(&mut self) {
        (self.up.may_repeat, self.down.may_repeat) = (true, true);
    }

    fn play(&mut self, server: &Server, is_stalled: bool, random: &mut Rng) {
        let burst = |random: &mut Rng| match random.u16(..500) {
            0 => 0..100,
            1..250 => 0..1,
            _ => 0..0,
        };
        if let Some(&peer) = self.server_peers.last().filter(|_| !server.troubles.is_stalled()) {
            burst(random).for_each(|_| self.down.send(&server.endpoint, peer, random));
        }
        let Some(client) = self.client.as_mut().filter(|_| !is_stalled) else { return };
        burst(random).for_each(|_| self.up.send(&client.endpoint, client.peer, random));
        if let Some(player) = client.player.as_mut().filter(|_| random.bool()) {
            player.send_input(&client.endpoint, client.peer, random);
        }
        if random.bool() {
            client.endpoint.flush().unwrap();
        }
    }

    fn is_settled(&self, server: &mut Server) -> bool {
        let player = self.client.as_ref().and_then(|client| client.player.as_ref());
        self.up.outstanding().or(self.down.outstanding()).is_none()
            && player.is_none_or(|player| player.is_up_to_date(server.room(player.room)))
    }

    fn leave(&mut self, server: &mut Server, events: &mut Events, random: &mut Rng) {
        let kickable = self.server_peers.last().filter(|_| self.is_recognisable());
        let Some(client) = &mut self.client else { return };
        match (random.u8(..10), kickable, &mut client.relay) {
            (0, _, Some(relay)) => {
                relay.is_cut = true;
                Count::Blackouts.add(self.wire);
                self.handle_ending_elsewhere(Ending::Blackout);
            }
            (1..4, Some(&peer), _) => {
                server.endpoint.disconnect(peer).unwrap();
                Count::Kicks.add(self.wire);
                self.handle_ending_elsewhere(Ending::Disconnect(Side::Server));
            }
            (4..7, ..) => {
                Count::Destroys.add(self.wire);
                self.record(Ending::Destroy(Side::Client));
                self.destroy_client(server, events);
            }
            _ => {
                Count::Disconnects.add(self.wire);
                self.disconnect_client();
            }
        }
    }

    /// On the ack wire, a client that has yet to hear its server looks like one that has restarted.
    /// After a kick it is let back in, and after a move its resends count as new.
    fn is_recognisable(&self) -> bool {
        self.wire != WireKind::AckUdp
            || self.acknowledged_at.is_some_and(|at| at.elapsed() > LONGEST_JOURNEY)
    }

    fn record(&mut self, ending: Ending) {
        note(format_args!("visit {}: {ending:?}", self.id));
        self.endings.push(ending);
        self.ended_at.get_or_insert_with(Instant::now);
        if matches!(self.phase, Phase::Playing | Phase::Settling) {
            self.enter(Phase::Ending);
        }
    }

    pub fn handle_ending_elsewhere(&mut self, ending: Ending) {
        self.record(ending);
        let may_reach_successor = ending == Ending::Destroy(Side::Server)
            && self.client.as_ref().is_some_and(|client| !client.is_connected);
        if may_reach_successor || ending.is_hidden_from_client(self.wire) {
            self.disconnect_client();
        }
        // What a restarted server is sent again, it cannot know for a repeat.
        self.up.may_repeat |=
            (self.wire, ending) == (WireKind::AckUdp, Ending::Destroy(Side::Server));
    }

    fn disconnect_client(&mut self) {
        if let Some(client) = &self.client {
            client.endpoint.disconnect(client.peer).unwrap();
            self.record(Ending::Disconnect(Side::Client));
        }
    }

    fn poll_client(&mut self, server: &mut Server, events: &mut Events) {
        let Some(client) = &self.client else { return };
        client.endpoint.poll(events).unwrap();
        events.iter().for_each(|(event, data)| self.handle_client_event(server, event, data));
        if self.phase == Phase::Gone {
            self.destroy_client(server, events);
        }
    }

    /// What a closed endpoint has queued can still be polled, so no message goes uncounted.
    fn destroy_client(&mut self, server: &mut Server, events: &mut Events) {
        let Some(endpoint) = self.client.as_ref().map(|client| client.endpoint.clone()) else {
            return;
        };
        endpoint.close();
        while endpoint.poll(events).is_ok() {
            events.iter().for_each(|(event, data)| self.handle_client_event(server, event, data));
        }
        assert_eq!(self.phase, Phase::Gone, "visit {}: no Disconnected came", self.id);
        self.relay(&mut [0; 4096]);
        self.idle_relay = self.client.take().and_then(|client| client.relay);
    }

    pub fn relay(&mut self, buffer: &mut [u8]) {
        if let Some(relay) = self.client.as_mut().and_then(|client| client.relay.as_mut()) {
            relay.pump(buffer);
        }
    }

    fn handle_client_event(&mut self, server: &mut Server, event: &Event, data: &[u8]) {
        let Some(client) = &mut self.client else { return };
        let is_present = self.phase != Phase::Gone;
        match event.kind {
            EventKind::Delivered | EventKind::Lost => self.up.handle_receipt(event, is_present),
            _ if !is_present => panic!("visit {}: after its end came {event:?}", self.id),
            EventKind::Connected => client.is_connected = true,
            EventKind::Message => self.down.handle_arrival(event, data),
            EventKind::Frame => {
                let player = client.player.as_mut().unwrap();
                player.handle_frame(server.room(player.room), data);
            }
            EventKind::Disconnected => {
                let was_connected = client.is_connected;
                self.judge(server, Side::Client, event, was_connected);
                self.enter(Phase::Gone);
            }
            _ => {}
        }
    }

    pub fn add_server_peer(&mut self, peer: PeerId) {
        note(format_args!("visit {}: is the server's peer {peer}", self.id));
        self.server_peers.push(peer);
    }

    pub fn handle_server_event(&mut self, server: &Server, event: &Event, data: &[u8]) {
        let is_present = self.server_peers.contains(&event.peer);
        if event.kind == EventKind::Delivered {
            self.acknowledged_at.get_or_insert_with(Instant::now);
        }
        match event.kind {
            EventKind::Delivered | EventKind::Lost => self.down.handle_receipt(event, is_present),
            _ if !is_present => panic!("visit {}: after its end came {event:?}", self.id),
            EventKind::Message => self.up.handle_arrival(event, data),
            EventKind::Disconnected => {
                self.server_peers.retain(|&peer| peer != event.peer);
                self.judge(server, Side::Server, event, true);
            }
            _ => {}
        }
    }

    /// A connection may end only for a reason that follows from what the soak did to it.
    fn judge(&mut self, server: &Server, side: Side, event: &Event, was_connected: bool) {
        let Self { wire, id, .. } = *self;
        let reason = event.reason.unwrap();
        note(format_args!("visit {id}: the {side:?} reports {reason:?}"));
        let troubled_until = self.troubled_until.max(server.troubles.troubled_until);
        let was_disturbed = self.endings.len() > 1
            || troubled_until.map(|until| until + trouble::LONGEST) > self.ended_at;
        let report = Report { wire, side, reason, was_connected, was_disturbed };
        let is_old_address = wires::is_bare(wire) && self.has_moved && reason == Reason::Idle;
        let is_explained = self.endings.iter().any(|ending| ending.explains(report));
        assert!(is_explained || is_old_address, "visit {id}: {report:?} after {:?}", self.endings);

        let flow = if side == Side::Client { &mut self.up } else { &mut self.down };
        flow.handle_sender_ended(reason);
    }

    /// Closes the account if nothing more can happen, and says whether it did.
    pub fn try_audit(&self, server: &Server) -> bool {
        let quiet_since =
            server.troubles.troubled_until.map_or(self.since, |at| at.max(self.since));
        let is_over = self.client.is_none()
            && self.server_peers.is_empty()
            && quiet_since.elapsed() > STRAGGLING;
        if is_over {
            // TCP counts as delivered what the receiver's system has, even if it is then destroyed.
            let can_drain = self.wire != WireKind::CommandTcp || self.endings.len() == 1;
            self.up.audit(can_drain);
            self.down.audit(can_drain);
        }
        is_over
    }
}
