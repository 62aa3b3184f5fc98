//! A host's and a guest's side of a relay: the legs, and the game's packets inside them.

use prost::Message as _;

use super::allowance::Allowance;
use super::bundle::Bundle;
use super::registration::Registration;
use super::schema::{Notice, Request, Ruling};
use super::{Label, MAX_MESSAGE_SIZE, OVERHEAD, SERVICE};
use crate::base::IS_BROWSER;
use crate::base::carrier::{NestedCarrier, PathEvent, PathRequest};
use crate::base::code::Code;
use crate::base::config::{CarrierChoice, Config, WireKind};
use crate::base::datagrams::{Arrived, Path};
use crate::base::event::{Event, EventKind, Events};
use crate::base::key::{Entropy, PublicKey};
use crate::base::lookup::Lookup;
use crate::base::peer::{ConnectOptions, PeerId};
use crate::base::reason::{CloseReason, Reason};
use crate::base::routes::Routes;
use crate::base::stream::StreamId;
use crate::base::time::Time;
use crate::base::wire::{Context, Input, PeerInput, Wire};
use crate::native::NativeWire;
use crate::native::codec::Reader;
use crate::services::Outlet;

/// A relay that confirms nothing must not make a host keep ever more.
const MAX_QUEUED: u64 = 64 << 10;

/// A guest's way to its host.
struct Circuit {
    leg: PeerId,
    /// The game's connection, and its name for the circuit.
    owner: PeerId,
    path: Path,
    is_open: bool,
    allowance: Allowance,
}

pub struct RelayCarrier {
    legs: NativeWire,
    /// The legs' own, so that the game never sees them.
    cx: Context,
    /// Each of the game's connections has a few at most.
    circuits: Vec<Circuit>,
    /// What lets each of them come back to its room.
    tickets: Vec<(PeerId, Vec<u8>)>,
    registration: Option<Registration>,
    /// The circuits that a host's connections use.
    kept: Vec<StreamId>,
    /// Empty between turns.
    bundle: Bundle,
    buffer: Vec<u8>,
    events: Events,
}

impl RelayCarrier {
    pub fn make(game: &Context, entropy: Box<dyn Entropy>) -> Box<dyn NestedCarrier> {
        let own = &game.config;
        let config = Config {
            carrier: own.carrier,
            allow_unverified_server: own.allow_unverified_server,
            cipher: own.cipher,
            connect_timeout: own.connect_timeout,
            linger: own.linger,
            // A handshake's packets do not shrink with the game's limit.
            max_packet_size: own.max_packet_size.max(Config::default().max_packet_size) + OVERHEAD,
            max_reliable_size: MAX_MESSAGE_SIZE,
            max_unreliable_size: MAX_MESSAGE_SIZE,
            ..Config::new(WireKind::Native)
        };
        let mut cx = Context::new(config, game.peer_ids.clone());
        cx.relayed = Some(Default::default());
        let legs = NativeWire::for_legs(entropy);
        let (circuits, tickets, registration, kept, bundle, buffer, events) = Default::default();
        Box::new(Self { legs, cx, circuits, tickets, registration, kept, bundle, buffer, events })
    }

    /// Takes the place of any earlier registration, whose code it asks to keep.
    pub fn register(&mut self, relay: Lookup, options: ConnectOptions, host_key: PublicKey) {
        if let Some(earlier) =
            self.registration.as_mut().filter(|it| it.relay.is_same_server(&relay))
        {
            return earlier.renew(relay, options);
        }
        // Its ticket would let another relay take the code.
        let earlier = self.registration.replace(Registration::new(relay, options, host_key));
        let legs = earlier.into_iter().flat_map(|it| [it.former_leg, it.leg]).flatten();
        legs.for_each(|leg| self.hang_up(leg));
        self.kept.clear();
    }

    fn catch_up(&mut self, game: &Context) {
        (self.cx.now, self.cx.unix_time) = (game.now, game.unix_time);
    }

    fn dial(&mut self, relay: &Lookup, options: ConnectOptions) -> PeerId {
        let leg = self.cx.peer_ids.next(|id| self.owns(id));
        let carrier = relay.url.is_some().then_some(CarrierChoice::WebSocket);
        self.cx.start_connect(Lookup { peer: leg, code: None, ..relay.clone() });
        let options = ConnectOptions { service: SERVICE, carrier, ..options };
        self.legs.handle_peer(&mut self.cx, leg, PeerInput::Connect(options));
        leg
    }

    fn hang_up(&mut self, leg: PeerId) {
        self.legs.handle_peer(&mut self.cx, leg, PeerInput::Abort(Reason::Closed.into()));
    }

    fn outlet(&mut self) -> Outlet<'_> {
        Outlet { cx: &mut self.cx, wire: &mut self.legs, buffer: &mut self.buffer }
    }

    fn run_request(&mut self, game: &mut Context, request: PathRequest) {
        match request {
            PathRequest::Open { path, owner, target } => {
                let (leg, is_open, allowance) = Default::default();
                let mut circuit = Circuit { leg, owner, path, is_open, allowance };
                let code = target.code.as_deref().unwrap_or_default().as_bytes();
                if Code::new(code).is_none() {
                    let text = Code::RULE.to_owned();
                    return circuit.end(game, CloseReason { text, ..Reason::UnknownCode.into() });
                }
                self.tickets.retain(|&(holder, _)| game.target_of(holder).is_some());
                let ticket = self.tickets.iter().find(|&&(holder, _)| holder == owner);
                let ticket = ticket.map(|(_, ticket)| ticket.clone()).unwrap_or_default();
                let payload =
                    Request { code: code.to_vec(), ticket, ..Request::default() }.encode_to_vec();
                let options =
                    ConnectOptions { server_key: target.relay_key, payload, ..Default::default() };
                circuit.leg = self.dial(&target, options);
                self.circuits.push(circuit);
            }
            PathRequest::Close(id) => {
                self.rule(id, false);
                let index = self.circuits.iter().position(|it| it.path.stream == Some(id));
                index.map(|at| self.circuits.swap_remove(at)).inspect(|it| self.hang_up(it.leg));
            }
            // The game never sees a lobby's visitor, so that must take no player's place.
            PathRequest::Keep(id, owner) if !owner.is_guest() => self.rule(id, true),
            PathRequest::Keep(..) | PathRequest::Ping(_) => {}
        }
    }

    /// Tells the relay whether a guest's circuit to this host is in use.
    fn rule(&mut self, id: StreamId, is_kept: bool) {
        let Some(circuit) = id.hosted_circuit() else { return };
        self.kept.retain(|&other| other != id);
        self.kept.extend(is_kept.then_some(id));
        if let Some(leg) = self.registration.as_ref().filter(|it| it.is_open).and_then(|it| it.leg)
            && self.outlet().queued_bytes(leg) < MAX_QUEUED
        {
            self.outlet().send_reliably(leg, &Ruling { circuit: circuit.into(), is_kept });
        }
    }

    /// Returns how many packets have been dropped, this one or those that waited in the bundle.
    fn send_packet(&mut self, path: &Path, packet: &[u8]) -> u64 {
        let circuit = path.stream.and_then(StreamId::hosted_circuit);
        let way = match circuit {
            Some(_) => self.registration.as_mut().map(|it| (it.serving_leg(), &mut it.allowance)),
            None => (self.circuits.iter_mut().find(|it| it.path.stream == path.stream))
                .map(|it| (Some(it.leg), &mut it.allowance)),
        };
        let Some((Some(leg), allowance)) = way else { return 1 };
        let number = circuit.map(u16::to_le_bytes);
        let parts = [number.as_slice().as_flattened(), packet];
        if !allowance.take(self.cx.now, parts[0].len() + packet.len()) {
            return 1;
        }
        let mut dropped = 0;
        // A page's stream joins its packets by itself.
        if let Some(circuit) = circuit.filter(|_| !IS_BROWSER) {
            if self.bundle.push(circuit, packet) {
                return 0;
            }
            dropped = self.flush_bundle();
            if self.bundle.push(circuit, packet) {
                return dropped;
            }
        }
        dropped + u64::from(!self.legs.send_relayed(&mut self.cx, leg, parts))
    }

    /// Returns how many packets have been dropped.
    fn flush_bundle(&mut self) -> u64 {
        let leg = self.registration.as_ref().and_then(Registration::serving_leg);
        let Self { legs, cx, bundle, .. } = self;
        bundle.flush(|parts| leg.is_some_and(|leg| legs.send_relayed(cx, leg, parts)))
    }

    /// The path of a packet that has come on a leg, and the packet without its label.
    fn unwrap<'a>(&self, leg: PeerId, packet: &'a [u8]) -> Option<(Path, &'a [u8])> {
        if self.registration.as_ref().is_some_and(|it| it.has_leg(leg)) {
            let (&label, inner) = packet.split_first_chunk()?;
            let (label, hides_origin) = (Label(label), true);
            let stream = Some(StreamId::hosted(label.circuit()));
            return Some((Path { stream, hides_origin, ..Path::to(label.address()) }, inner));
        }
        let circuit = self.circuits.iter().find(|circuit| circuit.leg == leg)?;
        Some((Path { is_listening: false, ..circuit.path }, packet))
    }

    /// Acts on what the legs have reported, and passes on what they need of the endpoint.
    fn settle(&mut self, game: &mut Context) {
        if !self.cx.events.is_empty() {
            let mut events =
                std::mem::replace(&mut self.cx.events, std::mem::take(&mut self.events));
            events.iter().for_each(|(event, data)| self.handle_event(game, event, data));
            events.clear();
            self.events = events;
            let outdated = self.registration.as_mut().and_then(Registration::take_outdated_leg);
            outdated.into_iter().for_each(|leg| self.hang_up(leg));
        }
        self.cx.notices.clear();
        game.lookups.append(&mut self.cx.lookups);
    }

    fn handle_event(&mut self, game: &mut Context, event: &Event, data: &[u8]) {
        let leg = event.peer;
        match (event.kind, event.reason) {
            (EventKind::Message, _) => {
                self.outlet().return_credit(event, data);
                match Notice::decode(data) {
                    Ok(notice) => self.handle_notice(game, leg, notice),
                    Err(_) => self.outlet().abort(leg, Reason::ProtocolError.into()),
                }
            }
            (EventKind::Disconnected, Some(reason)) => {
                let close = explain(reason, &String::from_utf8_lossy(data));
                self.registration
                    .iter_mut()
                    .for_each(|it| _ = it.former_leg.take_if(|it| *it == leg));
                if let Some(registration) =
                    self.registration.as_mut().filter(|it| it.leg == Some(leg))
                {
                    registration.handle_lost(game, &close);
                } else if let Some(index) = self.circuits.iter().position(|it| it.leg == leg) {
                    self.circuits.swap_remove(index).end(game, close);
                }
            }
            _ => {}
        }
    }

    fn handle_notice(&mut self, game: &mut Context, leg: PeerId, notice: Notice) {
        if game.config.allow_direct_paths && !IS_BROWSER {
            let relay = self.legs.peer_path(leg).map(|path| path.remote);
            // A relay elsewhere must not open this machine's own ports to probes.
            let is_here = relay.is_some_and(|relay| relay.ip().is_loopback());
            let public = Reader(&notice.address).address();
            game.whereabouts.public = public.filter(|own| is_here || !own.ip().is_loopback());
            game.whereabouts.stale_towards = relay;
        }
        if let Some(registration) = self.registration.as_mut().filter(|it| it.leg == Some(leg)) {
            let was_open = registration.is_open;
            registration.handle_notice(game, notice);
            if !was_open {
                std::mem::take(&mut self.kept).into_iter().for_each(|id| self.rule(id, true));
            }
        } else if let Some(circuit) = self.circuits.iter_mut().find(|it| it.leg == leg) {
            if let (false, Ok(key)) = (circuit.is_open, notice.host_key[..].try_into()) {
                (circuit.is_open, circuit.allowance) = (true, Allowance::new(notice.max_rate));
                circuit.tell(game, PathEvent::Vouched(PublicKey(key)));
                circuit.tell(game, PathEvent::Opened);
            } else if !notice.ticket.is_empty() {
                self.tickets.retain(|&(holder, _)| holder != circuit.owner);
                self.tickets.push((circuit.owner, notice.ticket));
            }
        }
    }

    /// Takes datagrams that are all for the legs.
    fn unwrap_all(&mut self, game: &mut Context, wire: &mut dyn Wire, batch: &mut [Arrived<'_>]) {
        self.catch_up(game);
        self.legs.handle_datagrams(&mut self.cx, batch);
        let Some(mut relayed) = self.cx.relayed.take() else { return };
        for (leg, packet) in relayed.iter() {
            let Some((path, inner)) = self.unwrap(leg, packet) else { continue };
            self.buffer.clear();
            self.buffer.extend_from_slice(inner);
            wire.handle_datagrams(game, &mut [Arrived { path, bytes: &mut self.buffer }]);
        }
        relayed.clear();
        self.cx.relayed = Some(relayed);
    }

    fn poll_legs(&mut self, game: &mut Context) {
        // The streams of the game and of the legs draw on one count.
        self.cx.stream_paths.last_id = game.stream_paths.last_id;
        self.legs.poll_transmit(&mut self.cx);
        game.stream_paths.last_id = self.cx.stream_paths.last_id;
        self.settle(game);
    }
}

impl Circuit {
    fn tell(&self, game: &mut Context, event: PathEvent) {
        game.stream_paths.events.extend(self.path.stream.map(|id| (self.owner, id, event)));
    }

    fn end(self, game: &mut Context, close: CloseReason) {
        if !self.is_open {
            self.tell(game, PathEvent::Denied(close));
        }
        self.tell(game, PathEvent::Closed(Reason::Reset));
    }
}

/// Why a leg has ended, in words that do not blame the host.
fn explain(reason: Reason, text: &str) -> CloseReason {
    use Reason::*;
    let (reason, text) = match reason {
        UnknownCode | RoomFull | TooManyGuesses | RateExceeded => return reason.into(),
        NoAnswer | HandshakeTimeout | Timeout | Refused | Reset => return RelayUnreachable.into(),
        PeerShutDown | ServerRestarted => (RelayUnreachable, "The relay has shut down.".to_owned()),
        Denied => (RelayUnreachable, "The server at that address is not a relay.".to_owned()),
        ServerFull => (reason, "The relay is full.".to_owned()),
        NoNewMatches => (reason, "The relay is shutting down.".to_owned()),
        _ => (reason, format!("The relay: {text}")),
    };
    CloseReason { reason, code: 0, text }
}

impl NestedCarrier for RelayCarrier {
    fn owns(&self, peer: PeerId) -> bool {
        self.legs.has_peer(peer)
    }

    fn handle_resolved(&mut self, game: &Context, leg: PeerId, resolved: PeerInput<'_>) {
        self.catch_up(game);
        self.legs.handle_peer(&mut self.cx, leg, resolved);
    }

    fn handle_network_changed(&mut self, game: &mut Context, routes: &dyn Routes) {
        self.catch_up(game);
        self.legs.handle(&mut self.cx, Input::NetworkChanged(routes));
        if let Some(registration) =
            self.registration.as_mut().filter(|it| it.dial_at != Time::NEVER)
        {
            registration.dial_at = game.now;
        }
    }

    fn handle_datagrams(
        &mut self,
        game: &mut Context,
        wire: &mut dyn Wire,
        mut batch: &mut [Arrived<'_>],
    ) {
        while let Some(is_ours) = batch.first().map(|first| self.legs.knows(first.bytes)) {
            let alike = batch[1..].iter().take_while(|it| self.legs.knows(it.bytes) == is_ours);
            let (run, rest) = batch.split_at_mut(1 + alike.count());
            match is_ours {
                true => self.unwrap_all(game, wire, run),
                false => wire.handle_datagrams(game, run),
            }
            batch = rest;
        }
    }

    fn poll(&mut self, game: &mut Context) {
        self.catch_up(game);
        let events =
            game.stream_paths.events.extract_if(.., |(owner, ..)| self.legs.has_peer(*owner));
        self.cx.stream_paths.events.extend(events);
        if let Some(mut registration) = self.registration.take_if(|it| game.now >= it.dial_at) {
            let options = registration.next_options(game);
            registration.leg = Some(self.dial(&registration.relay, options));
            self.registration = Some(registration);
        }
        if let Some(leg) = self.registration.as_mut().and_then(|it| it.take_unanswered(game.now)) {
            self.outlet().abort(leg, Reason::HandshakeTimeout.into());
        }
        self.poll_legs(game);
        let hosting = self.registration.as_ref().map_or(0, |it| it.allowance.rate);
        let rate =
            self.circuits.iter().fold(hosting, |sum, it| sum.saturating_add(it.allowance.rate));
        game.shared_caps.set_relay_rate(game.now, rate);
        game.shared_caps.set_relay_blocked(self.legs.is_blocked());
    }

    fn send(&mut self, game: &mut Context) -> u64 {
        self.catch_up(game);
        let mut dropped = 0;
        game.datagrams.extract_relayed(|path, packet| dropped += self.send_packet(path, packet));
        if !IS_BROWSER {
            dropped += self.flush_bundle();
        }
        let requests =
            game.stream_paths.requests.extract_if(.., |request| request.is_for_circuit());
        for request in requests.collect::<Vec<_>>() {
            self.run_request(game, request);
        }
        self.settle(game);
        self.cx.datagrams.drain(|Arrived { path, bytes }| _ = game.datagrams.push(&path, &[bytes]));
        game.stream_paths.requests.append(&mut self.cx.stream_paths.requests);
        dropped
    }

    fn shut_down(&mut self, game: &mut Context) {
        self.registration = None;
        self.circuits.clear();
        self.legs.handle(&mut self.cx, Input::ShutDown);
        self.poll_legs(game);
    }

    fn has_connections(&self) -> bool {
        self.legs.has_peers()
    }

    fn poll_deadline(&self) -> Time {
        let due_at = self.registration.as_ref().map_or(Time::NEVER, Registration::poll_deadline);
        if self.cx.events.is_empty() { self.legs.poll_deadline().min(due_at) } else { Time::START }
    }
}
