//! The WebSocket carrier: all of an endpoint's WebSockets, in both roles.
//!
//! tungstenite reads and writes the frame headers. Its own socket type would copy each message to the
//! heap, draw on the system's randomness and add a tenth to the library's size.

mod frames;
mod origin;
mod policy;
mod proxies;
mod socket;
mod transients;
pub mod upgrade;

use std::collections::VecDeque;

use httparse::Header;
use policy::RequestPolicy;
use rustc_hash::FxHashMap;
use socket::{Progress, Socket};
use transients::Transients;
use tungstenite::protocol::frame::coding::CloseCode;
use upgrade::Refusal;

use crate::base::carrier::{PathEvent, PathRequest, StreamCarrier};
use crate::base::config::Config;
use crate::base::datagrams::{Datagrams, Path};
use crate::base::error::Error;
use crate::base::key::Entropy;
use crate::base::reason::Reason;
use crate::base::stream::{Request, StreamEvent, StreamId, StreamWire};
use crate::base::time::Time;
use crate::base::trim::Trimmer;
use crate::base::wire::Context;

/// What a relay lets wait for a stream. It cannot hold its senders back, so this takes a host's burst.
const RELAY_QUEUE: usize = 64 << 10;

pub struct WebSockets {
    /// Each belongs to a connection, or is one of the `transients`.
    sockets: FxHashMap<StreamId, Box<Socket>>,
    transients: Transients,
    /// The runtime empties this after every call.
    requests: VecDeque<(StreamId, Request)>,
    arrived: Datagrams,
    policy: RequestPolicy,
    entropy: Box<dyn Entropy>,
    scratch: Vec<u8>,
    trimmer: Trimmer,
}

impl WebSockets {
    pub fn new(config: &Config, entropy: Box<dyn Entropy>) -> Result<Self, Error> {
        let policy = RequestPolicy::new(config)?;
        let (sockets, transients, requests, arrived, scratch, trimmer) = Default::default();
        Ok(Self { sockets, transients, requests, arrived, policy, entropy, scratch, trimmer })
    }

    fn run_request(&mut self, cx: &mut Context, request: PathRequest) {
        match request {
            PathRequest::Open { path, owner, target } => {
                let Some(id) = path.stream else { return };
                let max_size = cx.config.max_packet_size as usize;
                let mut socket = Socket::dial(path, max_size, &target, &mut *self.entropy);
                socket.owner = Some(owner);
                self.sockets.insert(id, Box::new(socket));
                self.requests.push_back((id, Request::Dial(path.remote)));
            }
            PathRequest::Keep(id, owner) => {
                if let Some(socket) = self.sockets.get_mut(&id).filter(|socket| socket.is_open()) {
                    socket.owner = Some(owner);
                    self.transients.remove(id);
                }
            }
            PathRequest::Ping(id) => {
                if let Some(socket) = self.sockets.get_mut(&id) {
                    socket.ping(&mut *self.entropy);
                    self.requests.push_back((id, Request::Serve));
                }
            }
            PathRequest::Close(id) => match self.sockets.get_mut(&id) {
                Some(socket) if socket.is_open() => {
                    socket.close(CloseCode::Normal);
                    socket.owner = None;
                    self.see_off(cx.now, id);
                }
                Some(socket) if !socket.is_closing() => self.remove(id),
                _ => {}
            },
        }
    }

    /// Says whether the packet was taken.
    fn send_packet(&mut self, id: StreamId, packet: &[u8]) -> bool {
        let Some(socket) = self.sockets.get_mut(&id) else { return false };
        if socket.output().is_empty() {
            self.requests.push_back((id, Request::Serve));
        }
        socket.send(packet)
    }

    fn handle_received(&mut self, cx: &mut Context, id: StreamId, bytes: &[u8]) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        let was_idle = socket.output().is_empty();
        let mut admit = |path: &mut Path, headers: &[Header<'_>]| {
            let verdict = (self.policy.admit(path, headers))
                .and_then(|()| self.transients.count_at(cx, id, path.remote));
            let origin = upgrade::values(headers, "origin").next().unwrap_or_default();
            verdict.inspect_err(|&reason| cx.count_page_refusal(reason, path.remote, origin))
        };
        let progress =
            socket.handle_received(bytes, &mut admit, &mut self.scratch, &mut self.arrived);
        if was_idle && !socket.output().is_empty() {
            self.requests.push_back((id, Request::Serve));
        }
        let reason = match progress {
            Progress::None => return,
            Progress::Opened => return tell_owner(cx, id, socket, PathEvent::Opened),
            Progress::Pong => return tell_owner(cx, id, socket, PathEvent::Pong),
            Progress::Refused(Refusal::Status(code)) => {
                tell_owner(cx, id, socket, PathEvent::Explained(upgrade::explain(code)));
                Reason::Refused
            }
            Progress::Refused(_) => Reason::Refused,
            Progress::Ended => Reason::Reset,
        };
        tell_owner(cx, id, socket, PathEvent::Closed(reason));
        socket.owner = None;
        self.see_off(cx.now, id);
    }

    /// Lets a closing socket write its last bytes.
    fn see_off(&mut self, now: Time, id: StreamId) {
        let has_output = !self.output(id).is_empty();
        self.requests.push_back((id, if has_output { Request::Serve } else { Request::Finish }));
        self.transients.add_closing(now, id);
    }

    fn remove(&mut self, id: StreamId) {
        self.sockets.remove(&id);
        self.transients.remove(id);
        self.requests.push_back((id, Request::Close));
    }

    fn remove_excess(&mut self, now: Time) {
        while let Some(id) = self.transients.find_excess(now) {
            self.remove(id);
        }
    }
}

impl StreamCarrier for WebSockets {
    fn send(&mut self, cx: &mut Context) -> u64 {
        // A stream is kept before its packets are judged, and closed after they are written.
        let mut requests = std::mem::take(&mut cx.stream_paths.requests);
        let is_early = |request: &mut PathRequest| !matches!(request, PathRequest::Close(_));
        requests.extract_if(.., is_early).for_each(|request| self.run_request(cx, request));
        let mut dropped = 0;
        if cx.datagrams.has_stream_packets() {
            let datagrams = std::mem::take(&mut cx.datagrams);
            for (run, bytes) in datagrams.runs() {
                let Some(id) = run.path.stream else { continue };
                let refused = run.split(bytes).filter(|packet| !self.send_packet(id, packet));
                dropped += refused.count() as u64;
                self.sockets.get_mut(&id).into_iter().for_each(|it| report_blocking(cx, id, it));
            }
            cx.datagrams = datagrams;
        }
        requests.into_iter().for_each(|request| self.run_request(cx, request));
        self.remove_excess(cx.now);
        if self.trimmer.is_due(cx.now) {
            self.sockets.values_mut().for_each(|socket| socket.trim());
        }
        dropped
    }

    fn arrived(&mut self) -> &mut Datagrams {
        &mut self.arrived
    }

    fn is_closing(&self) -> bool {
        self.sockets.values().any(|socket| socket.is_closing())
    }

    fn poll_deadline(&self) -> Time {
        let is_idle = self.arrived.is_empty() && self.requests.is_empty();
        if is_idle { self.transients.poll_deadline() } else { Time::START }
    }
}

impl StreamWire for WebSockets {
    fn handle_accepted(&mut self, cx: &mut Context, path: Path) -> Option<StreamId> {
        let id = cx.stream_paths.last_id.advance();
        let origin = Some(path.remote).filter(|from| !self.policy.is_proxy(from.ip()));
        let room = self.transients.add_stranger(cx, id, origin);
        room.inspect_err(|&reason| cx.count_refusal(reason, path.remote)).ok()?;
        let path = Path { stream: Some(id), ..path };
        self.sockets.insert(id, Box::new(Socket::accept(path, cx.config.max_packet_size as usize)));
        self.remove_excess(cx.now);
        Some(id)
    }

    fn make_room(&mut self, cx: &mut Context) {
        if let Some(id) = self.transients.idler(cx.now) {
            self.remove(id);
        }
    }

    fn handle_event(&mut self, cx: &mut Context, id: StreamId, event: StreamEvent<'_>) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        match event {
            StreamEvent::Connected(_) => self.requests.push_back((id, Request::Serve)),
            StreamEvent::Received(bytes) => self.handle_received(cx, id, bytes),
            StreamEvent::Sent(count) => {
                socket.handle_sent(count);
                report_blocking(cx, id, socket);
                if socket.is_closing() && socket.output().is_empty() {
                    self.requests.push_back((id, Request::Finish));
                }
            }
            StreamEvent::DialFailed(close) | StreamEvent::Closed(close) => {
                tell_owner(cx, id, socket, PathEvent::Closed(close.reason));
                self.remove(id);
            }
        }
    }

    fn poll_request(&mut self) -> Option<(StreamId, Request)> {
        self.requests.pop_front()
    }

    fn wants_input(&mut self, _: StreamId) -> bool {
        true
    }

    fn wants_short_buffers(&self) -> bool {
        true
    }

    fn is_full(&self) -> bool {
        self.arrived.is_full()
    }

    fn output(&mut self, id: StreamId) -> &[u8] {
        self.sockets.get(&id).map_or(&[], |socket| socket.output())
    }
}

fn report_blocking(cx: &mut Context, id: StreamId, socket: &mut Socket) {
    let is_full = match cx.relayed {
        Some(_) => socket.output().len() > RELAY_QUEUE,
        None => socket.has_long_output(),
    };
    if socket.owner.is_some() && socket.is_blocked != is_full {
        socket.is_blocked = !socket.is_blocked;
        tell_owner(cx, id, socket, PathEvent::Blocked(socket.is_blocked));
    }
}

fn tell_owner(cx: &mut Context, id: StreamId, socket: &Socket, event: PathEvent) {
    cx.stream_paths.events.extend(socket.owner.map(|owner| (owner, id, event)));
}
