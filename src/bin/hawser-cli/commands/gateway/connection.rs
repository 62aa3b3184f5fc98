//! One player's way to the server, and what all of them share.

use std::io;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use hawser::{Endpoint, Event, PeerId, Reason};
use mio::event::Source;
use mio::{Interest, Registry, Token};
use tracing::{field, info, warn};

use super::datagrams::Datagrams;
use super::dial::Dial;
use super::metrics::Traffic;
use super::resolver::Resolver;
use super::stream::Stream;
use crate::names;

/// So that a busy server socket cannot keep the loop from the others.
pub const READS_PER_TURN: usize = 16;

pub enum Connection {
    Dial(Dial),
    Stream(Stream),
    Datagrams(Datagrams),
}

/// When a connection wants its next turn, if no event comes first.
pub enum Next {
    OnEvent,
    Now,
    At(Instant),
    /// It is over.
    Never,
}

impl Connection {
    pub fn advance(&mut self, cx: &mut Context) -> Next {
        match self {
            Self::Dial(dial) => match dial.advance(cx) {
                Ok(stream) => {
                    *self = Self::Stream(stream);
                    Next::OnEvent
                }
                Err(next) => next,
            },
            Self::Stream(stream) => stream.advance(cx),
            Self::Datagrams(datagrams) => datagrams.advance(cx),
        }
    }

    pub fn handle_readiness(&mut self, event: &mio::event::Event) {
        match self {
            Self::Dial(_) => {}
            Self::Stream(stream) => stream.handle_readiness(event),
            Self::Datagrams(datagrams) => datagrams.handle_readiness(),
        }
    }

    pub fn handle_event(&mut self, cx: &mut Context, event: &Event, data: &[u8]) {
        match self {
            Self::Dial(dial) => dial.handle_event(event),
            Self::Stream(stream) => stream.handle_event(cx, event, data),
            Self::Datagrams(datagrams) => datagrams.handle_event(cx, event, data),
        }
    }
}

/// A call on the endpoint fails if its peer has just left. The event that says so is on its way, so
/// the connections ignore such failures.
pub struct Context<'a> {
    pub endpoint: &'a Endpoint,
    pub registry: Registry,
    pub resolver: Resolver,
    pub linger: Duration,
    /// How much more the streams of players who have left may hold.
    pub linger_budget: usize,
    /// The start of this turn.
    pub now: Instant,
    /// Every read goes through this, so that an idle connection needs no buffer.
    pub scratch: Vec<u8>,
    pub needs_flush: bool,
    pub traffic: Traffic,
}

impl Context<'_> {
    pub fn register(&self, socket: &mut impl Source, peer: PeerId, on: Interest) -> io::Result<()> {
        self.registry.register(socket, Token(peer.0 as usize), on)
    }

    /// `via` is the address that the server sees, by which its log can be matched with this one.
    pub fn accept(&mut self, peer: PeerId, via: Option<SocketAddr>) {
        let _ = self.endpoint.accept(peer);
        self.traffic.opened += 1;
        let info = self.endpoint.peer_info(peer).unwrap_or_default();
        let (address, via) = (info.address.map(field::display), via.map(field::display));
        let carrier = field::display(names::carrier(info.carrier));
        info!(peer = peer.0, address, player_id = %info.player_id, carrier, via, "connected");
    }

    /// Refuses or disconnects a player. The cause stays in the log, as it may name private addresses.
    pub fn report_unreachable(&mut self, peer: PeerId, error: Option<io::Error>) {
        use io::ErrorKind::{ConnectionRefused, ConnectionReset};
        let reason = match error.as_ref().map(io::Error::kind) {
            None => Reason::NameNotResolved,
            Some(ConnectionRefused | ConnectionReset) => Reason::Refused,
            Some(_) => Reason::NoAnswer,
        };
        self.traffic.unreachable += 1;
        self.resolver.note_failure(None);
        warn!(peer = peer.0, ?reason, error = error.map(field::display), "cannot reach the server");
        let _ = self.endpoint.disconnect_with(peer, reason as u32, &reason.to_string());
    }
}

/// While a local server is down, the system may give its port to the socket that is looking for it.
pub fn check_not_itself(local: SocketAddr, server: SocketAddr) -> io::Result<()> {
    if local == server { Err(io::ErrorKind::ConnectionRefused.into()) } else { Ok(()) }
}
