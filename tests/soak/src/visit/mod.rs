//! One client's stay, from its connect until both ends are gone and its account is closed.

mod events;
mod leaving;

use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use hawser::testing::Faults;
use hawser::{Events, PeerId, WireKind};

use crate::approval::Verdict;
use crate::client::Client;
use crate::diary::note;
use crate::ending::Ending;
use crate::flow::Flow;
use crate::relay::Relay;
use crate::server::Server;
use crate::tally::Count;
use crate::trouble::{Trouble, up_to};
use crate::wires::{self, PATIENCE};

/// The most messages that a game sends in one frame.
const BURST: usize = 100;
/// How long a departed client's last datagrams may take to become a server's events.
const STRAGGLING: Duration = Duration::from_secs(4);
/// The most that a bad link and a relay delay a datagram.
const LONGEST_JOURNEY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Playing,
    /// Nothing more is sent, and all that was must arrive.
    Settling,
    /// The soak has ended the connection. An end that has yet to learn of it goes on sending.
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
    /// The client's, which know the port that it dials from.
    faults: Arc<Faults>,
    /// `None` if the server admits everyone.
    verdict: Option<Verdict>,
    /// The requests to answer, and when.
    requests: Vec<(PeerId, Instant)>,
    accepted: Vec<PeerId>,
    /// The peers that the server has disconnected or kicked.
    sent_away: Vec<PeerId>,
    /// The server has sent the client away, or has closed.
    has_server_left: bool,
    /// Oldest first. A wire without a handshake can make several of one client.
    server_peers: Vec<PeerId>,
    up: Flow,
    pub down: Flow,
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
        let client = Client::connect(id, seat, server, random);
        Self {
            wire,
            id,
            phase: Phase::Playing,
            since: now,
            stays_until: round_end.min(now + up_to(Duration::from_millis(longest), random)),
            faults: Faults::of(&client.endpoint),
            client: Some(client),
            verdict: server.requires_approval.then(|| Verdict::pick(random)),
            requests: Vec::new(),
            accepted: Vec::new(),
            sent_away: Vec::new(),
            has_server_left: false,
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
        if !server.troubles.is_stalled() {
            self.answer_requests(server);
        }
        let may_move = self.is_recognisable();
        let Some(client) = &mut self.client else { return };
        if let Some(closing) = &client.closing {
            return match closing.is_finished() {
                true => self.finish_client(server, events),
                false => self.play(server, true, random),
            };
        }
        client.watch_carrier();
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
            Phase::Playing if random.bool() && self.is_admissible() => self.enter(Phase::Settling),
            Phase::Playing => self.leave(server, random),
            Phase::Settling if self.is_settled(server) => self.leave(server, random),
            Phase::Ending => self.play(server, is_stalled, random),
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
        let [up, down] = [(); 2].map(|()| match random.u16(..500) {
            0 => BURST,
            1..250 => 1,
            _ => 0,
        });
        self.send_down(server, down, random);
        if is_stalled {
            return;
        }
        self.send_up(up, random);
        let Some(client) = &mut self.client else { return };
        if let Some(player) = client.player.as_mut().filter(|_| random.bool()) {
            player.send_input(&client.endpoint, client.peer, random);
        }
        if random.bool() {
            client.endpoint.flush().unwrap();
        }
    }

    fn send_up(&mut self, count: usize, random: &mut Rng) {
        if let Some(client) = self.client.as_ref().filter(|client| !client.has_left) {
            (0..count).for_each(|_| self.up.send(&client.endpoint, client.peer, random));
        }
    }

    fn send_down(&mut self, server: &Server, count: usize, random: &mut Rng) {
        if let Some(peer) = self.server_peer().filter(|_| !server.troubles.is_stalled()) {
            (0..count).for_each(|_| self.down.send(&server.endpoint, peer, random));
        }
    }

    /// Whom the server's game sends to.
    pub fn server_peer(&self) -> Option<PeerId> {
        let is_sending = self.phase != Phase::Settling && !self.has_server_left;
        self.server_peers.last().copied().filter(|_| is_sending && self.client.is_some())
    }

    pub fn has_dialled_from(&self, port: u16) -> bool {
        // The turn that dialled may still be under way.
        self.client.iter().for_each(|client| _ = client.endpoint.stats());
        self.faults.dialled_from() == Some(port)
    }

    fn is_settled(&self, server: &mut Server) -> bool {
        let player = self.client.as_ref().and_then(|client| client.player.as_ref());
        self.up.outstanding().or(self.down.outstanding()).is_none()
            && player.is_none_or(|player| player.is_up_to_date(server.room(player.room)))
    }

    /// On the ack wire, a client that has yet to hear its server looks like one that has restarted.
    /// After a kick it is let back in, and after a move its resends count as new.
    fn is_recognisable(&self) -> bool {
        self.wire != WireKind::AckUdp
            || self.acknowledged_at.is_some_and(|at| at.elapsed() > LONGEST_JOURNEY)
    }

    fn poll_client(&mut self, server: &mut Server, events: &mut Events) {
        let Some(client) = &self.client else { return };
        client.endpoint.poll(events).unwrap();
        events.iter().for_each(|(event, data)| self.handle_client_event(server, event, data));
        if self.phase == Phase::Gone {
            self.finish_client(server, events);
        }
    }

    pub fn relay(&mut self, buffer: &mut [u8]) {
        if let Some(relay) = self.client.as_mut().and_then(|client| client.relay.as_mut()) {
            relay.pump(buffer);
        }
        self.idle_relay.iter_mut().for_each(|relay| relay.pump_streams(buffer));
    }

    /// Closes the account if nothing more can happen, and says whether it did.
    pub fn try_audit(&self, server: &Server) -> bool {
        let quiet_since =
            server.troubles.troubled_until.map_or(self.since, |at| at.max(self.since));
        let is_over = self.client.is_none()
            && !server.peers.values().any(|&visit| visit == self.id)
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
