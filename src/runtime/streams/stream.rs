//! One TCP connection, between the system and the wire.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::time::Duration;

use mio::net::TcpStream;
use socket2::{SockRef, TcpKeepalive};

use crate::base::peer::PeerId;
use crate::base::reason::{Farewell, Reason};
use crate::base::stream::{StreamEvent, StreamWire};
use crate::base::wire::Context;
use crate::runtime::socket::canonical;

/// Then the other streams get their turn.
const CALLS_PER_VISIT: usize = 4;
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Stream {
    pub socket: TcpStream,
    pub is_connecting: bool,
    /// Readiness is announced once, so it is remembered until a call would block.
    pub is_readable: bool,
    pub is_writable: bool,
    pub is_queued: bool,
    /// A failed write. It is reported after all that arrived before it has been read.
    write_error: Option<io::Error>,
}

impl Stream {
    pub fn new(socket: TcpStream, is_connecting: bool) -> Self {
        Self {
            socket,
            is_connecting,
            is_readable: false,
            is_writable: false,
            is_queued: false,
            write_error: None,
        }
    }

    /// Some systems accept these options only once the stream is connected.
    pub fn set_options(&self, keepalive: Duration) {
        // They fail on a stream that has been reset already, which the next read will report.
        let _ = self.socket.set_nodelay(true);
        let timing = TcpKeepalive::new()
            .with_time(keepalive.max(Duration::from_secs(1)))
            .with_interval(KEEPALIVE_INTERVAL);
        let _ = SockRef::from(&self.socket).set_tcp_keepalive(&timing);
    }

    /// Returns whether there is more to do, or how the stream has ended.
    pub fn serve(
        &mut self,
        peer: PeerId,
        wire: &mut dyn StreamWire,
        cx: &mut Context,
        buffer: &mut [u8],
    ) -> Result<bool, Farewell> {
        if self.is_connecting
            && !self.finish_connecting(peer, wire, cx).map_err(|error| farewell(&error))?
        {
            return Ok(false);
        }
        let has_more_to_write = (0..CALLS_PER_VISIT).all(|_| self.write(peer, wire, cx));
        for _ in 0..CALLS_PER_VISIT {
            if !self.is_readable || !wire.wants_input(peer) {
                return Ok(has_more_to_write);
            }
            match self.socket.read(buffer) {
                Ok(0) => {
                    return Err(self
                        .write_error
                        .as_ref()
                        .map_or(Reason::ClosedByPeer.into(), farewell));
                }
                Ok(count) => wire.handle_event(cx, peer, StreamEvent::Received(&buffer[..count])),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => match &self.write_error {
                    Some(error) => return Err(farewell(error)),
                    None => self.is_readable = false,
                },
                Err(error) => return Err(farewell(&error)),
            }
        }
        Ok(true)
    }

    fn finish_connecting(
        &mut self,
        peer: PeerId,
        wire: &mut dyn StreamWire,
        cx: &mut Context,
    ) -> io::Result<bool> {
        if let Some(error) = self.socket.take_error()? {
            return Err(error);
        }
        let Some(address) = self.socket.peer_addr().ok().filter(|_| self.is_writable) else {
            return Ok(false);
        };
        // Dialling a closed port of this machine can, rarely, connect a socket to itself.
        if self.socket.local_addr()? == address {
            return Err(ErrorKind::ConnectionRefused.into());
        }
        self.is_connecting = false;
        self.set_options(cx.config.keepalive);
        wire.handle_event(cx, peer, StreamEvent::Connected(canonical(address)));
        Ok(true)
    }

    /// Says whether another write is worth trying.
    fn write(&mut self, peer: PeerId, wire: &mut dyn StreamWire, cx: &mut Context) -> bool {
        let output = wire.output(peer);
        if output.is_empty() || !self.is_writable || self.write_error.is_some() {
            return false;
        }
        // A plain write asks for no SIGPIPE. A vectored one would not.
        match self.socket.write(output) {
            Ok(count) => wire.handle_event(cx, peer, StreamEvent::Sent(count)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => self.is_writable = false,
            Err(error) => (self.write_error, self.is_readable) = (Some(error), true),
        }
        true
    }

    pub fn finish(&self) {
        // It fails on a stream that has been reset, which the next read will report.
        let _ = self.socket.shutdown(Shutdown::Write);
    }
}

pub fn farewell(error: &io::Error) -> Farewell {
    match error.kind() {
        ErrorKind::ConnectionRefused => Reason::Refused.into(),
        ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::BrokenPipe => {
            Reason::Reset.into()
        }
        ErrorKind::TimedOut => Reason::Timeout.into(),
        _ => Farewell::because(Reason::SocketError, error),
    }
}
