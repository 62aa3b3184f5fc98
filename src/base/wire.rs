//! The seam between the runtime and a protocol.

use std::any::Any;
use std::net::SocketAddr;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::admission::Admissions;
use super::backlog::Amount;
use super::carrier::{Carrier, StreamPaths};
use super::config::Config;
use super::datagrams::{Arrived, Datagrams, Path};
use super::event::Events;
use super::files::{Piece, Written};
use super::handover::Handover;
use super::key::Entropy;
use super::lookup::Lookup;
use super::memory::{SharedBody, UploadSlots};
use super::message::Message;
use super::peer::{ConnectOptions, PeerId, PeerIds, PeerInfo};
use super::progress::{Direction, Progress};
use super::rate_cap::SharedCaps;
use super::reason::CloseReason;
use super::relaying::{Relayed, Whereabouts};
use super::report::Report;
use super::routes::Routes;
use super::stats::{Abandoned, Stats};
use super::stream::StreamWire;
use super::time::Time;

/// A protocol with all its peers. It does no I/O and reads no clock: inputs are arguments, and
/// outputs go into the [`Context`].
///
/// The runtime has checked every message against the limits. Any call may name a peer that has
/// just left.
pub trait Wire: Any + Send {
    fn handle(&mut self, cx: &mut Context, input: Input<'_>);

    fn handle_peer(&mut self, cx: &mut Context, peer: PeerId, input: PeerInput<'_>);

    fn send(&mut self, cx: &mut Context, message: &Message, data: &[u8]);

    /// Like [`Wire::send`], without a copy of the body.
    fn send_shared(&mut self, cx: &mut Context, message: &Message, body: &SharedBody) {
        self.send(cx, message, body);
    }

    /// A hint that these peers are about to be sent to.
    fn prepare(&self, _peers: &[PeerId]) {}

    fn handle_datagrams(&mut self, _cx: &mut Context, _batch: &mut [Arrived<'_>]) {}

    /// Runs the timers that are due, and writes datagrams until the batch is full.
    fn poll_transmit(&mut self, cx: &mut Context);

    /// When [`Wire::poll_transmit`] next has work.
    fn poll_deadline(&self) -> Time;

    /// When it next has work that receive batching must not delay.
    fn next_tick(&self) -> Time {
        Time::NEVER
    }

    fn has_peers(&self) -> bool;

    fn peer_stats(&mut self, now: Time, peer: PeerId) -> Option<Stats>;

    fn stats(&mut self, now: Time) -> Stats;

    /// Adds what ending every connection now would abandon. Only the native protocol is asked.
    fn count_unconfirmed(&mut self, _total: &mut Abandoned) {}

    /// An estimate of a server's own `now`.
    fn peer_clock(&self, _now: Time, _peer: PeerId) -> Option<Time> {
        None
    }

    fn peer_progress(&self, _peer: PeerId, _channel: u8, _way: Direction) -> Option<Progress> {
        None
    }

    /// Randomness for a carrier that is made later. Only the native protocol has any.
    fn split_entropy(&mut self) -> Option<Box<dyn Entropy>> {
        None
    }

    /// Set for a wire that runs over TCP.
    fn as_streams(&mut self) -> Option<&mut dyn StreamWire> {
        None
    }
}

/// What concerns a whole wire.
pub enum Input<'a> {
    /// Start to accept peers.
    Listen,
    /// The machine may be on another network.
    NetworkChanged(&'a dyn Routes),
    /// The game has changed something in the context that peers act on.
    SettingsChanged,
    Written(Written),
    /// Stop accepting, and disconnect every peer for the last time. No request is open.
    ShutDown,
}

/// What concerns one peer.
pub enum PeerInput<'a> {
    /// `Resolved` follows.
    Connect(ConnectOptions),
    /// The addresses of a server, best first and never none, or why there are none.
    Resolved(Result<Vec<SocketAddr>, CloseReason>, &'a dyn Routes),
    /// Make a listening server's peer of an address that has not spoken, and report it accepted or,
    /// after raising `peer_count`, disconnected. Only the UDP wires without a handshake are asked.
    Open(SocketAddr),
    /// Settles a request from [`Context::report_request`].
    Answer(Result<(), CloseReason>),
    /// The game has taken this much of its messages.
    Polled(Amount),
    /// Replaces the peer's `max_send_rate`. Only the native protocol is asked.
    MaxSendRate(u32),
    /// One of a service's own calls, in order with the game's sends.
    Call { kind: u8, data: &'a [u8] },
    /// End our direction of a stream after what it has accepted. Only the stream wire is asked.
    Finish,
    /// End it once what it accepted has been delivered, or at this time.
    Disconnect(CloseReason, Time),
    /// End it now, and free what it holds.
    Abort(CloseReason),
}

/// What a wire tells the runtime's send accounting.
#[derive(Debug)]
pub enum Notice {
    Requested(PeerId, Box<PeerInfo>),
    Described(PeerId, Box<PeerInfo>),
    Moved(PeerId, SocketAddr, Carrier),
    /// The bytes that a peer holds now. It follows every send.
    Holding {
        peer: PeerId,
        sending: usize,
        receiving: usize,
    },
    /// Follows a `Holding`, unless both of its figures are zero.
    Queued(PeerId, QueueUse),
    /// How large the data of a service's calls may be while it takes any, and how many it is done with.
    Quota {
        peer: PeerId,
        max_size: Option<u32>,
        taken: u32,
    },
    /// Its connection has ended, and another may follow.
    Interrupted(PeerId),
    Closed(PeerId),
}

impl Notice {
    pub fn peer_mut(&mut self) -> &mut PeerId {
        match self {
            Self::Requested(peer, _)
            | Self::Described(peer, _)
            | Self::Moved(peer, ..)
            | Self::Holding { peer, .. }
            | Self::Queued(peer, _)
            | Self::Quota { peer, .. }
            | Self::Interrupted(peer)
            | Self::Closed(peer) => peer,
        }
    }
}

/// What a peer's unconfirmed bytes are made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueueUse {
    /// The [lanes](Message::lane) that hold more than their reserve, a bit for each.
    pub full_lanes: u64,
    /// How many of the bytes are in shared bodies.
    pub shared: usize,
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
    /// The most that one peer may have waiting to be polled. It is far below `receive_queue_size`
    /// while memory is short, and otherwise `usize::MAX`.
    pub receive_allowance: usize,
    pub upload_slots: UploadSlots,
    pub shared_caps: SharedCaps,
    /// False while the game says that the machine has no network.
    pub is_reachable: bool,
    pub peer_ids: PeerIds,
    pub events: Events,
    /// The services' own messages, and the arrivals and departures that they see before the game.
    pub service_events: Events,
    pub notices: Vec<Notice>,
    pub lookups: Vec<Lookup>,
    pub datagrams: Datagrams,
    pub stream_paths: StreamPaths,
    /// Set on a relay, and for its clients' own connections to it.
    pub relayed: Option<Relayed>,
    pub whereabouts: Whereabouts,
    pub pieces: Vec<Piece>,
    pub admissions: Admissions,
    /// What the connections that have ended left unconfirmed. The wires add to it.
    pub abandoned: Abandoned,
    /// One for each connection of a client that reconnects.
    pub handovers: FxHashMap<PeerId, Handover>,
    /// What the game has connected to, for looking it up again.
    targets: FxHashMap<PeerId, Lookup>,
}

impl Context {
    pub fn new(config: Config, peer_ids: PeerIds) -> Self {
        Self {
            shared_caps: SharedCaps::new(&config),
            relayed: config.is_relay.then(Relayed::default),
            config,
            now: Time::START,
            unix_time: Duration::ZERO,
            peer_count: 0,
            is_backlogged: false,
            receive_allowance: usize::MAX,
            upload_slots: UploadSlots::default(),
            is_reachable: true,
            peer_ids,
            events: Events::new(),
            service_events: Events::new(),
            notices: Vec::new(),
            lookups: Vec::new(),
            datagrams: Datagrams::default(),
            stream_paths: StreamPaths::default(),
            whereabouts: Whereabouts::default(),
            pieces: Vec::new(),
            handovers: FxHashMap::default(),
            targets: FxHashMap::default(),
            admissions: Admissions::default(),
            abandoned: Abandoned::default(),
        }
    }

    #[inline]
    pub fn is_short_of_memory(&self) -> bool {
        self.receive_allowance != usize::MAX
    }

    /// Announces a peer's coming or going, by way of the services if there are any.
    pub(super) fn announce(&mut self, peer: PeerId, report: Report<'_>) {
        let has_services = self.config.has_services();
        if has_services { &mut self.service_events } else { &mut self.events }.raise(peer, report);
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
        // A relay's name is looked up for the carrier's own connection.
        self.lookups.extend(self.targets.get(&peer).filter(|it| it.code.is_none()).cloned());
    }

    /// What the game has connected to.
    pub fn target_of(&self, peer: PeerId) -> Option<&Lookup> {
        self.targets.get(&peer)
    }

    /// Announces that a peer has a new address or carrier.
    pub fn report_moved(&mut self, peer: PeerId, path: &Path) {
        self.relayed.iter_mut().for_each(|relayed| relayed.moved.push(peer));
        if peer.is_guest() {
            return self.admissions.guests.place(peer, path.remote);
        } else if !self.targets.contains_key(&peer) {
            self.admissions.peers.place(peer, path.remote);
        }
        self.notices.push(Notice::Moved(peer, path.remote, path.carrier()));
    }

    /// Announces that a connect has succeeded.
    pub fn report_connected(&mut self, peer: PeerId, info: PeerInfo) {
        self.events.raise(peer, Report::Connected { player_id: info.player_id, payload: &[] });
        self.notices.push(Notice::Described(peer, Box::new(info)));
    }

    pub fn report_disconnected(&mut self, peer: PeerId, close: &CloseReason) {
        self.announce(peer, Report::Disconnected(close));
        if peer.is_guest() {
            return self.admissions.guests.remove(peer);
        }
        self.peer_count -= 1;
        self.targets.remove(&peer);
        self.admissions.peers.remove(peer);
        self.notices.push(Notice::Closed(peer));
    }
}
