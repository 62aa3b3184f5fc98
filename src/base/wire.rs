//! The seam between the runtime and a protocol.

use std::any::Any;
use std::net::SocketAddr;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::backlog::Amount;
use super::config::Config;
use super::datagrams::{Arrived, Datagrams};
use super::event::{EventKind, Events};
use super::message::Message;
use super::peer::{ConnectOptions, PeerId, PeerIds, PeerInfo};
use super::reason::{Farewell, Reason};
use super::routes::Routes;
use super::site::Census;
use super::stats::Stats;
use super::stream::StreamWire;
use super::time::Time;

/// A protocol with all its peers. It does no I/O and reads no clock: inputs are arguments, and
/// outputs go into the [`Context`].
///
/// The runtime has checked every message against the limits. Any call may name a peer that has
/// just left.
pub trait Wire: Any + Send {
    /// Starts to accept peers.
    fn listen(&mut self) {}

    /// Starts a connect. [`Wire::handle_addresses`] follows.
    fn connect(&mut self, cx: &mut Context, peer: PeerId, options: ConnectOptions);

    fn handle_lookup_failed(&mut self, cx: &mut Context, peer: PeerId, farewell: Farewell);

    /// The addresses of a server, best first and never none.
    fn handle_addresses(
        &mut self,
        cx: &mut Context,
        peer: PeerId,
        addresses: Vec<SocketAddr>,
        routes: &dyn Routes,
    );

    fn send(&mut self, cx: &mut Context, message: &Message, data: &[u8]);

    /// Sends an unreliable message with no receipt, for which no neighbour is coming to share a packet.
    /// It outdates the channel's earlier ones. The packet asks for an ack only if it is to measure the path.
    fn send_alone(&mut self, cx: &mut Context, message: &Message, data: &[u8], _measures: bool) {
        self.send(cx, message, data);
    }

    /// A hint that these peers are about to be sent to.
    fn prepare(&self, _peers: &[PeerId], _sending: Sending) {}

    /// Ends a connection once what it accepted has been delivered, or at `deadline`.
    fn disconnect(&mut self, cx: &mut Context, peer: PeerId, farewell: Farewell, deadline: Time);

    /// Ends a connection now and frees what it holds.
    fn abort(&mut self, cx: &mut Context, peer: PeerId, farewell: Farewell);

    /// Stops accepting, and disconnects every peer for the last time.
    fn shut_down(&mut self, cx: &mut Context, deadline: Time);

    fn has_peers(&self) -> bool;

    /// The game has taken this much of a peer's messages.
    fn handle_polled(&mut self, cx: &mut Context, peer: PeerId, polled: Amount);

    /// The game has changed something in the context that peers act on.
    fn handle_settings_changed(&mut self) {}

    /// The machine may be on another network.
    fn handle_network_changed(&mut self, cx: &mut Context, routes: &dyn Routes);

    fn handle_datagrams(&mut self, _cx: &mut Context, _batch: &mut [Arrived<'_>]) {}

    /// Runs the timers that are due, and writes datagrams until the batch is full.
    fn poll_transmit(&mut self, cx: &mut Context);

    /// When [`Wire::poll_transmit`] next has work.
    fn poll_deadline(&self) -> Time;

    /// When it next has work that a nap must not delay.
    fn next_tick(&self) -> Time {
        Time::NEVER
    }

    fn peer_stats(&mut self, now: Time, peer: PeerId) -> Option<Stats>;

    fn stats(&mut self, now: Time) -> Stats;

    /// The smoothed round trip, and its mean deviation.
    fn peer_timing(&self, _peer: PeerId) -> Option<(Duration, Duration)> {
        None
    }

    /// How many copies an urgent message to this peer should get, and how far apart.
    fn peer_copies(&mut self, _cx: &Context, _peer: PeerId) -> Option<(usize, Duration)> {
        None
    }

    /// An estimate of a server's own `now`.
    fn peer_clock(&self, _now: Time, _peer: PeerId) -> Option<Time> {
        None
    }

    /// Set for a wire that runs over TCP.
    fn as_streams(&mut self) -> Option<&mut dyn StreamWire> {
        None
    }
}

/// Which of [`Wire::send`] and [`Wire::send_alone`] is to be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sending {
    Queued,
    Alone,
}

/// A name to turn into a peer's addresses.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub peer: PeerId,
    pub host: String,
    pub port: u16,
}

/// What a wire tells the runtime's ledger of peers.
#[derive(Debug)]
pub enum Notice {
    Described(PeerId, Box<PeerInfo>),
    Moved(PeerId, SocketAddr),
    /// The bytes that a peer holds now. It follows every send.
    Holding {
        peer: PeerId,
        sending: usize,
        receiving: usize,
    },
    /// How large a lockstep client's inputs may be while it is playing, and how many the server has.
    Inputs {
        peer: PeerId,
        max_size: Option<u32>,
        taken: u32,
    },
    Closed(PeerId),
}

/// The next bytes of a room's replay file.
#[derive(Debug)]
pub struct Piece {
    pub room: u64,
    pub kind: PieceKind,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    First { unix_seconds: u64 },
    Middle,
    Last,
}

/// A wire's view of the world.
#[derive(Debug)]
pub struct Context {
    pub config: Config,
    pub now: Time,
    /// The wall clock, as the time since the Unix epoch.
    pub unix_time: Duration,
    /// The peers that the game has or is waiting for.
    pub peer_count: usize,
    /// The game is so far behind with polling that newcomers must be refused.
    pub is_backlogged: bool,
    /// False while the game says that the machine has no network.
    pub is_reachable: bool,
    pub peer_ids: PeerIds,
    pub events: Events,
    pub notices: Vec<Notice>,
    pub lookups: Vec<Lookup>,
    pub datagrams: Datagrams,
    pub recordings: Vec<Piece>,
    /// What the game has connected to, for looking it up again.
    targets: FxHashMap<PeerId, Lookup>,
    census: Census,
}

impl Context {
    pub fn new(config: Config, peer_ids: PeerIds) -> Self {
        Self {
            config,
            now: Time::START,
            unix_time: Duration::ZERO,
            peer_count: 0,
            is_backlogged: false,
            is_reachable: true,
            peer_ids,
            events: Events::new(),
            notices: Vec::new(),
            lookups: Vec::new(),
            datagrams: Datagrams::default(),
            recordings: Vec::new(),
            targets: FxHashMap::default(),
            census: Census::default(),
        }
    }

    /// Counts a connect, and starts its lookup.
    pub fn start_connect(&mut self, target: Lookup) {
        let peer = target.peer;
        self.peer_count += 1;
        self.targets.insert(peer, target);
        self.look_up(peer);
    }

    /// Asks for the addresses of a peer that the game has connected to.
    pub fn look_up(&mut self, peer: PeerId) {
        self.lookups.extend(self.targets.get(&peer).cloned());
    }

    /// `tracked` counts the wire's peers with those that the game has seen leave and that are still
    /// being seen off. Those take no player's place, but have a bound.
    pub fn check_room(
        &self,
        address: SocketAddr,
        in_place_of: Option<PeerId>,
        tracked: usize,
    ) -> Result<(), Reason> {
        let limit = self.config.max_peers as usize;
        let staying = self.peer_count - usize::from(in_place_of.is_some());
        if self.is_backlogged || staying >= limit || tracked >= 2 * limit + 64 {
            Err(Reason::ServerFull)
        } else if !self.has_room_at(address, in_place_of) {
            Err(Reason::TooManyFromAddress)
        } else {
            Ok(())
        }
    }

    pub fn has_room_at(&self, address: SocketAddr, in_place_of: Option<PeerId>) -> bool {
        let limit = self.config.max_peers_per_address;
        limit == 0 || self.census.count(address, in_place_of) < limit
    }

    /// Announces a peer that came to us.
    pub fn report_accepted(&mut self, peer: PeerId, info: PeerInfo, payload: &[u8]) {
        self.peer_count += 1;
        info.address.into_iter().for_each(|address| self.census.place(peer, address));
        self.report_connected(peer, info, payload);
    }

    /// Announces that a peer has a new address.
    pub fn report_moved(&mut self, peer: PeerId, address: SocketAddr) {
        if !self.targets.contains_key(&peer) {
            self.census.place(peer, address);
        }
        self.notices.push(Notice::Moved(peer, address));
    }

    /// Announces that a connect has succeeded.
    pub fn report_connected(&mut self, peer: PeerId, info: PeerInfo, payload: &[u8]) {
        self.events.push_connected(peer, info.player_id, payload);
        self.notices.push(Notice::Described(peer, Box::new(info)));
    }

    /// Announces that a lost connection has been made again.
    pub fn report_available(&mut self, peer: PeerId, info: PeerInfo) {
        self.events.push_state(EventKind::Available, peer, 0);
        self.notices.push(Notice::Described(peer, Box::new(info)));
    }

    pub fn report_disconnected(&mut self, peer: PeerId, farewell: &Farewell) {
        self.peer_count -= 1;
        self.targets.remove(&peer);
        self.census.remove(peer);
        self.events.push_disconnected(peer, farewell);
        self.notices.push(Notice::Closed(peer));
    }
}
