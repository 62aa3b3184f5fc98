//! Connecting to a TCP server, one address after another, while the player's request waits.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::{Duration, Instant};
use std::vec;

use hawser::{Event, EventKind, PeerId};
use mio::Interest;
use mio::net::TcpStream;
use socket2::{SockRef, TcpKeepalive};

use super::connection::{Context, Next, check_not_itself};
use super::stream::Stream;

/// Under the approval timeout, and long enough for a SYN to be repeated twice.
const CONNECT_TIMEOUT: Duration = Duration::from_millis(3500);
/// So that a server whose machine has vanished is noticed.
const KEEPALIVE: TcpKeepalive = TcpKeepalive::new().with_time(Duration::from_secs(60));

pub struct Dial {
    peer: PeerId,
    knows_half_close: bool,
    header: Vec<u8>,
    untried: vec::IntoIter<SocketAddr>,
    attempt: Option<Attempt>,
    until: Instant,
    error: Option<io::Error>,
    is_cancelled: bool,
}

struct Attempt {
    socket: TcpStream,
    address: SocketAddr,
    until: Instant,
}

impl Dial {
    pub fn new(cx: &Context, peer: PeerId, knows_half_close: bool, header: Vec<u8>) -> Self {
        Self {
            peer,
            knows_half_close,
            header,
            untried: cx.resolver.addresses().into_iter(),
            attempt: None,
            until: cx.now + CONNECT_TIMEOUT,
            error: None,
            is_cancelled: false,
        }
    }

    pub fn handle_event(&mut self, event: &Event) {
        self.is_cancelled |= event.kind == EventKind::RequestEnded;
    }

    /// Returns the stream once the server has answered.
    pub fn advance(&mut self, cx: &mut Context) -> Result<Stream, Next> {
        while !self.is_cancelled {
            if let Some(attempt) = self.attempt.take() {
                match attempt.is_connected(cx.now) {
                    Ok(true) => {
                        let (socket, header) = (attempt.socket, std::mem::take(&mut self.header));
                        return Ok(Stream::open(
                            cx,
                            self.peer,
                            socket,
                            self.knows_half_close,
                            header,
                        ));
                    }
                    Ok(false) => return Err(Next::At(self.attempt.insert(attempt).until)),
                    Err(error) => self.note_failure(cx, attempt.address, error),
                }
            } else if let Some(address) = self.untried.next() {
                match self.start(cx, address) {
                    Ok(attempt) => self.attempt = Some(attempt),
                    Err(error) => self.note_failure(cx, address, error),
                }
            } else {
                cx.report_unreachable(self.peer, self.error.take());
                break;
            }
        }
        Err(Next::Never)
    }

    fn start(&self, cx: &Context, address: SocketAddr) -> io::Result<Attempt> {
        let mut socket = TcpStream::connect(address)?;
        cx.register(&mut socket, self.peer, Interest::READABLE | Interest::WRITABLE)?;
        let share = self.until.saturating_duration_since(cx.now) / (self.untried.len() as u32 + 1);
        Ok(Attempt { socket, address, until: cx.now + share })
    }

    /// A refusal says more than another address that has no route.
    fn note_failure(&mut self, cx: &Context, address: SocketAddr, error: io::Error) {
        cx.resolver.note_failure(Some(address));
        if self.error.as_ref().is_none_or(|it| it.kind() != ErrorKind::ConnectionRefused) {
            self.error = Some(error);
        }
    }
}

impl Attempt {
    fn is_connected(&self, now: Instant) -> io::Result<bool> {
        // A server that has said its piece and reset already has no address any more.
        let has_spoken = || rustix::io::ioctl_fionread(&self.socket).is_ok_and(|count| count > 0);
        if self.socket.peer_addr().is_ok() || has_spoken() {
            check_not_itself(self.socket.local_addr()?, self.address)?;
            // These can fail after a reset, which a read then reports.
            let _ = self.socket.set_nodelay(true);
            let _ = SockRef::from(&self.socket).set_tcp_keepalive(&KEEPALIVE);
            return Ok(true);
        }
        let timeout = (now >= self.until).then(|| ErrorKind::TimedOut.into());
        self.socket.take_error()?.or(timeout).map_or(Ok(false), Err)
    }
}
