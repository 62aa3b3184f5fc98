//! The loop: it waits on the endpoint and the server's sockets together, and gives a turn to each
//! connection that has something to do.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use hawser::gateway::{TCP_PAYLOAD, UDP_PAYLOAD};
use hawser::{Config, Endpoint, Event, EventKind, Events, PeerId, Reason};
use mio::{Poll, Token, Waker};
use rustc_hash::FxHashMap;
use tracing::{debug, field, info};

use super::Options;
use super::connection::{Connection, Context, Next};
use super::datagrams::Datagrams;
use super::dial::Dial;
use super::metrics::Traffic;
use super::resolver::Resolver;
use super::target::Protocol;
use crate::logging::untrusted;
use crate::server;
use crate::stop::Stop;

/// A socket's token is its peer's id, and no peer has this one.
const ENDPOINT: Token = Token(0);
/// Room for the sockets of players who have left, beyond `max_peers`.
const LINGERING_SOCKETS: usize = 1024;
const MAX_DATAGRAM_SIZE: usize = 1 << 16;

pub fn max_sockets(config: &Config) -> usize {
    config.max_peers as usize + LINGERING_SOCKETS
}

struct Entry {
    connection: Connection,
    timer: Option<Instant>,
}

pub struct Switch<'a> {
    cx: Context<'a>,
    options: &'a Options,
    address: SocketAddr,
    max_sockets: usize,
    is_draining: bool,
    poll: Poll,
    readiness: mio::Events,
    events: Events,
    entries: FxHashMap<PeerId, Entry>,
    /// At most one for each entry.
    timers: BTreeSet<(Instant, PeerId)>,
    due: Vec<PeerId>,
}

impl<'a> Switch<'a> {
    pub fn new(
        endpoint: &'a Endpoint,
        config: &Config,
        options: &'a Options,
        address: SocketAddr,
        resolver: Resolver,
    ) -> Result<Self> {
        let poll = Poll::new().context("cannot wait for sockets")?;
        let waker = Waker::new(poll.registry(), ENDPOINT)?;
        endpoint.on_events(move || _ = waker.wake())?;
        let cx = Context {
            endpoint,
            registry: poll.registry().try_clone()?,
            resolver,
            linger: options.linger,
            linger_budget: usize::try_from(config.memory_limit).unwrap_or(usize::MAX),
            now: Instant::now(),
            scratch: vec![0; MAX_DATAGRAM_SIZE],
            needs_flush: false,
            traffic: Traffic::default(),
        };
        Ok(Self {
            cx,
            options,
            address,
            max_sockets: max_sockets(config),
            is_draining: false,
            poll,
            readiness: mio::Events::with_capacity(1024),
            events: Events::new(),
            entries: FxHashMap::default(),
            timers: BTreeSet::new(),
            due: Vec::new(),
        })
    }

    pub fn traffic(&self) -> Traffic {
        Traffic { connections: self.entries.len() as u64, ..self.cx.traffic }
    }

    pub fn refuse_newcomers(&mut self) {
        self.is_draining = true;
    }

    /// Resets what is left, so that no server takes a stream that was cut short for a whole one.
    pub fn abort_all(&mut self) {
        for (_, entry) in self.entries.drain() {
            if let Connection::Stream(mut stream) = entry.connection {
                stream.close(&mut self.cx);
            }
        }
    }

    pub fn turn(&mut self) -> Result<()> {
        self.wait()?;
        let mut events = std::mem::take(&mut self.events);
        self.cx.endpoint.poll(&mut events)?;
        events.iter().try_for_each(|(event, data)| self.handle_event(event, data))?;
        self.events = events;
        self.advance_due();
        if std::mem::take(&mut self.cx.needs_flush) {
            self.cx.endpoint.flush()?;
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        let timeout = match self.timers.first() {
            _ if !self.due.is_empty() => Duration::ZERO,
            Some((at, _)) => at.saturating_duration_since(Instant::now()).min(Stop::CHECK_INTERVAL),
            None => Stop::CHECK_INTERVAL,
        };
        match self.poll.poll(&mut self.readiness, Some(timeout)) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            outcome => outcome.context("cannot wait for sockets")?,
        }
        self.cx.now = Instant::now();
        for event in &self.readiness {
            let peer = PeerId(event.token().0 as u32);
            if let Some(entry) = self.entries.get_mut(&peer) {
                entry.connection.handle_readiness(event);
                self.due.push(peer);
            }
        }
        let expired = self.timers.iter().take_while(|(at, _)| *at <= self.cx.now);
        self.due.extend(expired.map(|(_, peer)| peer));
        Ok(())
    }

    fn handle_event(&mut self, event: &Event, data: &[u8]) -> Result<()> {
        log(event, data);
        if event.kind == EventKind::ConnectRequest {
            self.handle_request(event.peer, data)?;
        } else if let Some(entry) = self.entries.get_mut(&event.peer) {
            entry.connection.handle_event(&mut self.cx, event, data);
        }
        if self.due.last() != Some(&event.peer) {
            self.due.push(event.peer);
        }
        Ok(())
    }

    fn handle_request(&mut self, peer: PeerId, payload: &[u8]) -> Result<()> {
        if let Some((code, text)) = self.refusal(payload) {
            info!(peer = peer.0, text, "turned away");
            return Ok(self.cx.endpoint.refuse(peer, code, text)?);
        }
        let protocol = self.options.to.protocol;
        let header = match self.options.proxy_protocol {
            Some(version) => {
                let player = self.cx.endpoint.peer_info(peer)?.address;
                version.header(
                    protocol,
                    player.context("a request has no address")?,
                    self.address,
                )?
            }
            None => Vec::new(),
        };
        let cx = &mut self.cx;
        let connection = match protocol {
            Protocol::Tcp => Connection::Dial(Dial::new(cx, peer, payload == TCP_PAYLOAD, header)),
            Protocol::Udp => Connection::Datagrams(Datagrams::open(cx, peer, header)),
        };
        self.entries.insert(peer, Entry { connection, timer: None });
        Ok(())
    }

    fn refusal(&self, payload: &[u8]) -> Option<(u32, &'static str)> {
        Some(match (self.options.to.protocol, payload) {
            (Protocol::Tcp, UDP_PAYLOAD) => {
                (0, "This gateway leads to a TCP server, and the client asked for UDP.")
            }
            (Protocol::Udp, TCP_PAYLOAD) => {
                (0, "This gateway leads to a UDP server, and the client asked for TCP.")
            }
            _ if self.is_draining => (Reason::Refused as u32, "The gateway is shutting down."),
            _ if self.entries.len() >= self.max_sockets => {
                (Reason::ServerFull as u32, "The gateway has too many connections to its server.")
            }
            _ => return None,
        })
    }

    fn advance_due(&mut self) {
        self.due.sort_unstable();
        self.due.dedup();
        self.due.retain(|&peer| {
            let Some(entry) = self.entries.get_mut(&peer) else { return false };
            let next = entry.connection.advance(&mut self.cx);
            if let Some(at) = entry.timer.take() {
                self.timers.remove(&(at, peer));
            }
            match next {
                Next::OnEvent | Next::Now => {}
                Next::At(at) => _ = self.timers.insert((*entry.timer.insert(at), peer)),
                Next::Never => _ = self.entries.remove(&peer),
            }
            matches!(next, Next::Now)
        });
    }
}

fn log(event: &Event, data: &[u8]) {
    let (peer, reason, code) = (event.peer.0, event.reason.map(field::debug), event.tag);
    match event.kind {
        EventKind::UdpOnly => server::warn_udp_only(data),
        EventKind::Disconnected => {
            info!(peer, reason, code, text = untrusted(data), "disconnected")
        }
        EventKind::RequestEnded if event.reason != Some(Reason::Denied) => {
            info!(peer, reason, text = untrusted(data), "request ended")
        }
        EventKind::Message => debug!(peer, size = data.len(), "message"),
        kind => debug!(peer, ?kind, reason, "event"),
    }
}
