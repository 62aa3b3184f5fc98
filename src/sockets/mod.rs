//! Non-blocking TCP and UDP sockets, for a binding to build its language's own socket classes on.
//!
//! A socket is the system's own, so that it behaves as a game expects. Given a route, it sends that
//! server's traffic over the native wire to a [gateway](crate::gateway) instead.

mod error;
mod options;
mod routes;
mod socket;
mod stream_tunnel;
mod system;
mod tcp;
mod tunnels;
mod udp;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use error::Result;
pub use error::SocketError;
use mio::event::Source;
use mio::{Interest, Poll, Registry, Token, Waker};
pub use options::{SocketOption, set_membership};
use parking_lot::Mutex;
pub use routes::Route;
use rustc_hash::{FxHashMap, FxHashSet};
pub use socket::Socket;
use tunnels::Tunnels;

use crate::base::peer::PeerIds;
use crate::{Endpoint, Error, EventKind, Events, WireKind};

const MAX_SOCKETS: usize = 1 << 16;
/// Ids start at 1.
const WAKE_TOKEN: Token = Token(0);

/// Counts up like a peer's id, so that a stale one names no newer socket.
pub type SocketId = crate::PeerId;

type Maker<'a> = dyn Fn(&Context, Option<&Socket>, SocketId) -> Result<Socket> + 'a;

/// What a set's sockets share.
pub struct Context {
    registry: Registry,
    waker: Arc<Waker>,
    tunnels: Tunnels,
    /// The sockets whose readiness may have changed since they were last reported.
    changed: FxHashSet<SocketId>,
    scratch: Vec<u8>,
}

impl Context {
    fn register(&self, source: &mut dyn Source, id: SocketId) -> io::Result<()> {
        self.registry.register(
            source,
            Token(id.0 as usize),
            Interest::READABLE | Interest::WRITABLE,
        )
    }

    /// For a change that neither the system nor the endpoint will announce.
    pub fn note_change(&mut self, id: SocketId) {
        self.changed.insert(id);
        let _ = self.waker.wake();
    }
}

struct State {
    cx: Context,
    sockets: FxHashMap<SocketId, Box<Socket>>,
    ids: PeerIds,
    events: Events,
}

/// Sockets that one thread waits for. Every other call returns at once.
pub struct SocketSet {
    poll: Mutex<(Poll, mio::Events)>,
    /// `None` once it has been closed.
    state: Mutex<Option<State>>,
}

impl SocketSet {
    pub fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let (registry, waker) =
            (poll.registry().try_clone()?, Waker::new(poll.registry(), WAKE_TOKEN)?);
        let (tunnels, changed, scratch, sockets, ids, events) = Default::default();
        let cx = Context { registry, waker: Arc::new(waker), tunnels, changed, scratch };
        let state = Mutex::new(Some(State { cx, sockets, ids, events }));
        Ok(Self { poll: Mutex::new((poll, mio::Events::with_capacity(256))), state })
    }

    /// Gives it the endpoint that reaches gateways, whose events it takes from now on.
    pub fn attach(&self, endpoint: Arc<Endpoint>) -> std::result::Result<(), Error> {
        let mut state = self.state.lock();
        let cx = &mut state.as_mut().ok_or(Error::Closed)?.cx;
        let config = &endpoint.shared.config;
        let reconnects = config.reconnect.attempts > 0 || config.reconnect.optimistic;
        if config.wire != WireKind::Native || config.threadless || reconnects {
            let problem = "sockets need an endpoint of the native wire that has a thread and does not reconnect";
            return Err(Error::Unsupported(problem.to_owned()));
        } else if cx.tunnels.endpoint.is_some() {
            return Err(Error::InvalidArgument("the set has an endpoint already".to_owned()));
        }
        let waker = Arc::downgrade(&cx.waker);
        endpoint.on_events(move || _ = waker.upgrade().map(|waker| waker.wake()))?;
        cx.tunnels.endpoint = Some(endpoint);
        Ok(())
    }

    /// Adds the socket that `make` returns. It is given `parent`, if that names one.
    pub fn add(&self, parent: SocketId, make: &Maker<'_>) -> Result<SocketId> {
        let mut state = self.state.lock();
        let State { cx, sockets, ids, .. } = state.as_mut().ok_or(SocketError::NOT_SOCKET)?;
        if sockets.len() == MAX_SOCKETS {
            return Err(SocketError::TOO_MANY_SOCKETS);
        }
        let id = ids.next(|id| sockets.contains_key(&id));
        let socket = make(cx, sockets.get(&parent).map(Box::as_ref), id)?;
        sockets.insert(id, Box::new(socket));
        Ok(id)
    }

    pub fn call<E: From<SocketError>>(
        &self,
        id: SocketId,
        call: &mut dyn FnMut(&mut Context, &mut Socket) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut state = self.state.lock();
        let State { cx, sockets, .. } = state.as_mut().ok_or(SocketError::NOT_SOCKET)?;
        call(cx, sockets.get_mut(&id).ok_or(SocketError::NOT_SOCKET)?)
    }

    pub fn remove(&self, id: SocketId) -> Result<()> {
        let mut state = self.state.lock();
        let State { cx, sockets, .. } = state.as_mut().ok_or(SocketError::NOT_SOCKET)?;
        cx.changed.remove(&id);
        sockets.remove(&id).ok_or(SocketError::NOT_SOCKET)?.close(cx);
        if !cx.tunnels.leaving.is_empty() {
            // The wait must watch the time from now on.
            let _ = cx.waker.wake();
        }
        Ok(())
    }

    /// Waits until a socket's readiness may have changed, and reports up to `limit` of those.
    pub fn wait(
        &self,
        timeout: Duration,
        limit: usize,
        report: &mut dyn FnMut(SocketId),
    ) -> std::result::Result<(), Error> {
        let (poll, found) = &mut *self.poll.lock();
        let limit_of = |State { cx, .. }: &State| match (cx.changed.len(), cx.tunnels.leaving.len())
        {
            (0, 0) => timeout,
            (0, _) => timeout.min(Duration::from_secs(1)),
            _ => Duration::ZERO,
        };
        let timeout = self.state.lock().as_ref().map(limit_of).ok_or(Error::Closed)?;
        // An interrupted wait is only an early one.
        let _ = poll.poll(found, Some(timeout));
        let mut state = self.state.lock();
        let state = state.as_mut().ok_or(Error::Closed)?;
        for event in found.iter() {
            let id = crate::PeerId(event.token().0 as u32);
            if state.sockets.get(&id).is_some_and(|socket| socket.is_awaited(event)) {
                state.cx.changed.insert(id);
            }
        }
        state.poll_tunnels();
        state.cx.tunnels.end_stalled();
        state.cx.changed.extract_if(|_| true).take(limit).for_each(report);
        Ok(())
    }

    /// Closes every socket, and ends a wait.
    pub fn close(&self) {
        let Some(State { mut cx, sockets, .. }) = self.state.lock().take() else { return };
        sockets.into_values().for_each(|socket| socket.close(&mut cx));
        let _ = cx.waker.wake();
        // Dropping the waker could take back its wake-up.
        drop(self.poll.lock());
    }
}

impl State {
    fn poll_tunnels(&mut self) {
        let Context {
            tunnels: Tunnels { endpoint: Some(endpoint), owners, leaving }, changed, ..
        } = &mut self.cx
        else {
            return;
        };
        // It fails only once the endpoint has closed and told of every connection's end.
        let _ = endpoint.poll(&mut self.events);
        for (event, data) in self.events.iter() {
            let owner = owners.get(&event.peer).copied();
            match owner.and_then(|id| Some((id, self.sockets.get_mut(&id)?))) {
                Some((id, socket)) => {
                    socket.handle_event(endpoint, event, data);
                    changed.insert(id);
                }
                // It may be for a limit that was watched before the close.
                None if event.kind == EventKind::Drained => {
                    Tunnels::end_if_drained(endpoint, event.peer)
                }
                None => {}
            }
            if event.kind == EventKind::Disconnected {
                owners.remove(&event.peer);
                leaving.retain(|&(peer, ..)| peer != event.peer);
            }
        }
    }
}
