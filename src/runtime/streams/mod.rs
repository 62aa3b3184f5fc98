//! The TCP sockets of one endpoint. Only those with something to do are visited.

mod stream;

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use mio::net::{TcpListener, TcpStream};
use mio::{Interest, Registry, Token};
use rustc_hash::FxHashMap;
use socket2::Type;
use stream::{Stream, farewell};

use super::sleeper::{FIRST_STREAM_TOKEN, Sleeper};
use super::socket;
use crate::base::peer::PeerId;
use crate::base::stream::{Request, StreamEvent, StreamWire};
use crate::base::time::Time;
use crate::base::wire::Context;

const BACKLOG: i32 = 1024;
const ACCEPTS_PER_VISIT: usize = 64;
/// The wait after the system has refused an accept, usually for lack of descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// Peer ids start at 1, so no stream has this token.
const LISTENER_TOKEN: Token = Token(FIRST_STREAM_TOKEN);

pub struct Streams {
    sleeper: Arc<Sleeper>,
    listeners: Vec<TcpListener>,
    accept_at: Time,
    streams: FxHashMap<PeerId, Stream>,
    queue: VecDeque<PeerId>,
    buffer: Vec<u8>,
}

impl Streams {
    pub fn new(sleeper: Arc<Sleeper>) -> Self {
        let (listeners, streams, queue) = Default::default();
        Self {
            sleeper,
            listeners,
            accept_at: Time::NEVER,
            streams,
            queue,
            buffer: vec![0; 64 << 10],
        }
    }

    pub fn listen(&mut self, address: SocketAddr, registry: &Registry) -> io::Result<SocketAddr> {
        let (socket, _) = socket::open(address, Type::STREAM)?;
        // A restarted server must get its port back at once. On Windows it does anyway, and this
        // option would let others take it.
        socket.set_reuse_address(!cfg!(windows))?;
        socket.bind(&address.into())?;
        socket.listen(BACKLOG)?;
        let mut listener = TcpListener::from_std(socket.into());
        registry.register(&mut listener, LISTENER_TOKEN, Interest::READABLE)?;
        let bound = listener.local_addr()?;
        self.listeners.push(listener);
        Ok(bound)
    }

    pub fn collect_readiness(&mut self) {
        self.sleeper.collect(|event| {
            let peer = PeerId((event.token().0 - FIRST_STREAM_TOKEN) as u32);
            if event.token() == LISTENER_TOKEN {
                self.accept_at = Time::START;
            } else if let Some(stream) = self.streams.get_mut(&peer) {
                stream.is_readable |=
                    event.is_readable() || event.is_read_closed() || event.is_error();
                stream.is_writable |= event.is_writable();
                enqueue(&mut self.queue, peer, stream);
            }
        });
    }

    pub fn poll_deadline(&self) -> Time {
        if self.queue.is_empty() { self.accept_at } else { Time::START }
    }

    pub fn serve(&mut self, wire: &mut dyn StreamWire, cx: &mut Context, registry: &Registry) {
        while let Some((peer, request)) = wire.poll_request() {
            match (request, self.streams.get_mut(&peer)) {
                (Request::Dial(address), _) => {
                    self.streams.remove(&peer);
                    let stream =
                        TcpStream::connect(address).map(|socket| Stream::new(socket, true));
                    self.adopt(wire, cx, registry, peer, stream);
                }
                (Request::Close, _) => _ = self.streams.remove(&peer),
                (Request::Serve | Request::Finish, Some(stream)) => {
                    if request == Request::Finish {
                        stream.finish();
                    }
                    enqueue(&mut self.queue, peer, stream);
                }
                (_, None) => {}
            }
        }
        for _ in 0..self.queue.len() {
            let Some(peer) = self.queue.pop_front() else { break };
            let Some(stream) = self.streams.get_mut(&peer) else { continue };
            stream.is_queued = false;
            match stream.serve(peer, wire, cx, &mut self.buffer) {
                Ok(true) => enqueue(&mut self.queue, peer, stream),
                Ok(false) => {}
                Err(farewell) => {
                    self.streams.remove(&peer);
                    wire.handle_event(cx, peer, StreamEvent::Closed(farewell));
                }
            }
        }
        if cx.now >= self.accept_at {
            let retries =
                (0..self.listeners.len()).map(|index| self.accept(index, wire, cx, registry));
            self.accept_at = retries.min().unwrap_or(Time::NEVER);
        }
    }

    /// Returns when to try this listener again without being told to.
    fn accept(
        &mut self,
        index: usize,
        wire: &mut dyn StreamWire,
        cx: &mut Context,
        registry: &Registry,
    ) -> Time {
        for _ in 0..ACCEPTS_PER_VISIT {
            match self.listeners[index].accept() {
                Ok((socket, address)) => {
                    if let Some(peer) = wire.handle_accepted(cx, socket::canonical(address)) {
                        let stream = Stream::new(socket, false);
                        stream.set_options(cx.config.keepalive);
                        self.adopt(wire, cx, registry, peer, Ok(stream));
                    }
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Time::NEVER,
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::ConnectionAborted | ErrorKind::Interrupted
                    ) => {}
                Err(_) => return cx.now + ACCEPT_PAUSE,
            }
        }
        cx.now
    }

    fn adopt(
        &mut self,
        wire: &mut dyn StreamWire,
        cx: &mut Context,
        registry: &Registry,
        peer: PeerId,
        stream: io::Result<Stream>,
    ) {
        let token = Token(FIRST_STREAM_TOKEN + peer.0 as usize);
        let registered = stream.and_then(|mut stream| {
            // Apple's systems have no flag for this on each write. It fails on a stream that has
            // been reset already, which mio or the listener has covered.
            #[cfg(target_vendor = "apple")]
            let _ = socket2::SockRef::from(&stream.socket).set_nosigpipe(true);
            registry
                .register(&mut stream.socket, token, Interest::READABLE | Interest::WRITABLE)
                .map(|()| stream)
        });
        match registered {
            Ok(stream) => _ = self.streams.insert(peer, stream),
            Err(error) => wire.handle_event(cx, peer, StreamEvent::Closed(farewell(&error))),
        }
    }
}

fn enqueue(queue: &mut VecDeque<PeerId>, peer: PeerId, stream: &mut Stream) {
    if !std::mem::replace(&mut stream.is_queued, true) {
        queue.push_back(peer);
    }
}
