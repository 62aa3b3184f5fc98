//! A TCP connection to the server, with flow control and half-close in both directions.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::time::{Duration, Instant};

use hawser::gateway::END_MSG_ID;
use hawser::{Delivery, Error, Event, EventKind, Message, PeerId, Reason};
use mio::net::TcpStream;
use socket2::SockRef;
use tracing::warn;

use super::connection::{Context, Next, READS_PER_TURN};

/// How much may be under way in each direction before its sender is held back.
pub const WINDOW: usize = 256 << 10;
/// A message is delivered only once it is whole, so a large read would add delay.
const PIECE_SIZE: usize = 16 << 10;
/// While memory is short, a peer's share may be less than a whole piece.
const SMALL_PIECE_SIZE: usize = 256;
/// No event says that memory is to be had again.
const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// A server that sends this much after the FIN is not going to notice it. It is well over what the
/// system's buffers can hold for it to answer.
const MAX_DISCARDED: usize = 64 << 20;
const WRONG_DELIVERY: &str = "This gateway leads to a TCP server, so every message must be reliable and ordered on channel 0.";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Player {
    Accepted,
    Connected,
    /// The server has until then to read more, or to close.
    Left {
        until: Instant,
    },
    /// Its connection broke, so the server's is to be reset.
    Lost,
}

/// The state of one direction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Open,
    /// Its FIN has come, and waits behind the data.
    Ending,
    Ended,
    Broken,
}

pub struct Stream {
    peer: PeerId,
    socket: TcpStream,
    player: Player,
    knows_half_close: bool,
    piece_size: usize,
    to_server: Flow,
    to_player: Flow,
    /// What the server has yet to take. The peer stays paused, so this counts against its window and
    /// the endpoint's memory limit until it has been written.
    backlog: VecDeque<u8>,
    owes_credit: bool,
    /// What it has taken of the linger budget.
    lingering_bytes: usize,
    discarded_bytes: usize,
    /// At most one piece, which the endpoint had no memory for.
    unsent: Vec<u8>,
    is_readable: bool,
    is_writable: bool,
    has_error: bool,
    /// A write has taken the news of a reset, so the end that a read finds is no FIN.
    is_reset: bool,
    /// When the player first sent what could not be passed on.
    in_vain_since: Option<Instant>,
}

impl Stream {
    /// Lets the player in. `header` goes before its bytes.
    pub fn open(
        cx: &mut Context,
        peer: PeerId,
        socket: TcpStream,
        knows_half_close: bool,
        header: Vec<u8>,
    ) -> Self {
        cx.accept(peer, socket.local_addr().ok());
        let _ = cx.endpoint.pause(peer);
        cx.traffic.backlog_bytes += header.len() as u64;
        Self {
            peer,
            socket,
            player: Player::Accepted,
            knows_half_close,
            piece_size: PIECE_SIZE,
            to_server: Flow::Open,
            to_player: Flow::Open,
            backlog: header.into(),
            owes_credit: false,
            lingering_bytes: 0,
            discarded_bytes: 0,
            unsent: Vec::new(),
            is_readable: true,
            is_writable: true,
            has_error: false,
            is_reset: false,
            in_vain_since: None,
        }
    }

    pub fn handle_readiness(&mut self, event: &mio::event::Event) {
        self.has_error |= event.is_error();
        self.is_readable |= event.is_readable() || event.is_read_closed() || event.is_error();
        self.is_writable |= event.is_writable() || event.is_write_closed() || event.is_error();
    }

    pub fn handle_event(&mut self, cx: &mut Context, event: &Event, data: &[u8]) {
        match (event.kind, self.player) {
            (_, Player::Left { .. } | Player::Lost) => {}
            (EventKind::Connected, _) => {
                let info = cx.endpoint.peer_info(self.peer).unwrap_or_default();
                self.piece_size = (info.max_reliable_size as usize).clamp(1, PIECE_SIZE);
                self.player = Player::Connected;
            }
            (EventKind::Message, _) => self.handle_message(cx, event, data),
            (EventKind::Disconnected, _) if self.has_all_after(event) => self.linger(cx),
            (EventKind::Disconnected | EventKind::RequestEnded, _) => self.player = Player::Lost,
            _ => {}
        }
    }

    /// Whether the player's stream is whole, though its connection has ended in this way.
    fn has_all_after(&self, end: &Event) -> bool {
        let is_orderly = matches!(end.reason, Some(Reason::ClosedByPeer | Reason::PeerShutDown));
        (is_orderly || matches!(self.to_server, Flow::Ending | Flow::Ended))
            && end.tag != Reason::Reset as u32
    }

    fn handle_message(&mut self, cx: &mut Context, event: &Event, data: &[u8]) {
        self.owes_credit = true;
        if (event.channel, event.delivery) != (0, Delivery::ReliableOrdered) {
            let _ = cx.endpoint.kick(self.peer, Reason::ProtocolError as u32, WRONG_DELIVERY);
            self.player = Player::Lost;
        } else if self.to_server != Flow::Open {
            cx.traffic.abandoned_bytes += data.len() as u64;
            // A player that never reads up to the reset must not send into the void for ever.
            if cx.now > *self.in_vain_since.get_or_insert(cx.now) + cx.linger {
                let _ =
                    cx.endpoint.kick(self.peer, Reason::Reset as u32, &Reason::Reset.to_string());
                self.player = Player::Lost;
            }
        } else if self.knows_half_close && data.is_empty() && event.msg_id == END_MSG_ID {
            self.to_server = Flow::Ending;
        } else {
            self.backlog.extend(data);
            cx.traffic.backlog_bytes += data.len() as u64;
        }
    }

    pub fn advance(&mut self, cx: &mut Context) -> Next {
        self.write(cx);
        let next = match self.player {
            Player::Accepted => Next::OnEvent,
            Player::Connected => self.serve_player(cx),
            Player::Left { until } => self.wait_for_server(cx, until),
            Player::Lost => Next::Never,
        };
        if matches!(next, Next::Never) {
            self.close(cx);
        }
        next
    }

    /// Makes the drop a reset, unless the server has been sent the whole stream.
    pub fn close(&mut self, cx: &mut Context) {
        if self.player == Player::Lost || self.to_server != Flow::Ended {
            let _ = SockRef::from(&self.socket).set_linger(Some(Duration::ZERO));
        }
        self.abandon_backlog(cx);
        cx.linger_budget += std::mem::take(&mut self.lingering_bytes);
    }

    fn abandon_backlog(&mut self, cx: &mut Context) {
        let size = std::mem::take(&mut self.backlog).len() as u64;
        cx.traffic.backlog_bytes -= size;
        cx.traffic.abandoned_bytes += size;
    }

    fn write(&mut self, cx: &mut Context) {
        if let Err(error) = self.try_write(cx) {
            // A broken pipe is a reset that came after the server's FIN.
            self.is_reset |= error.kind() != ErrorKind::BrokenPipe;
            self.to_server = Flow::Broken;
            self.abandon_backlog(cx);
        }
        if self.backlog.is_empty() {
            self.backlog = VecDeque::new();
            if std::mem::take(&mut self.owes_credit) {
                let _ = cx.endpoint.resume(self.peer).and_then(|()| cx.endpoint.pause(self.peer));
            }
        }
    }

    fn try_write(&mut self, cx: &mut Context) -> io::Result<()> {
        if std::mem::take(&mut self.has_error) {
            self.socket.take_error()?.map_or(Ok(()), Err)?;
        }
        while self.is_writable && !self.backlog.is_empty() {
            match self.socket.write(self.backlog.as_slices().0) {
                Ok(count) => {
                    self.backlog.drain(..count);
                    cx.traffic.backlog_bytes -= count as u64;
                    cx.traffic.to_server_bytes += count as u64;
                    if let Player::Left { until } = &mut self.player {
                        *until = cx.now + cx.linger;
                    }
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.is_writable = false,
                Err(error) => return Err(error),
            }
        }
        if self.to_server == Flow::Ending && self.backlog.is_empty() {
            self.to_server = Flow::Ended;
            // It fails only after a reset, which a read then reports.
            let _ = self.socket.shutdown(Shutdown::Write);
        }
        Ok(())
    }

    fn can_read(&self) -> bool {
        self.is_readable && self.to_player == Flow::Open
    }

    /// Returns how much it has put into the scratch buffer.
    fn read(&mut self, cx: &mut Context, limit: usize) -> usize {
        match self.socket.read(&mut cx.scratch[..limit]) {
            Ok(0) if !self.is_reset => self.to_player = Flow::Ending,
            Ok(count @ 1..) => {
                cx.traffic.from_server_bytes += count as u64;
                return count;
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => self.is_readable = false,
            Ok(0) | Err(_) => {
                (self.to_player, self.to_server) = (Flow::Broken, Flow::Broken);
                self.abandon_backlog(cx);
            }
        }
        0
    }

    fn serve_player(&mut self, cx: &mut Context) -> Next {
        match self.forward(cx) {
            Ok(next) => next,
            Err(Error::QueueFull { .. }) => Next::At(cx.now + RETRY_INTERVAL),
            Err(_) => Next::OnEvent,
        }
    }

    fn forward(&mut self, cx: &mut Context) -> Result<Next, Error> {
        let message = Message::to(self.peer);
        while !self.unsent.is_empty() {
            let count = self.unsent.len().min(self.piece_size).min(SMALL_PIECE_SIZE);
            cx.endpoint.send(&message, &self.unsent[..count])?;
            self.unsent = self.unsent.split_off(count);
        }
        let mut reads = 0..READS_PER_TURN;
        while self.can_read() && cx.endpoint.watch_queue(self.peer, WINDOW)? {
            if reads.next().is_none() {
                return Ok(Next::Now);
            }
            let count = self.read(cx, self.piece_size);
            if count > 0 {
                let piece = &cx.scratch[..count];
                cx.endpoint.send(&message, piece).inspect_err(|_| self.unsent = piece.to_vec())?;
                cx.needs_flush = true;
            }
        }
        if self.to_player == Flow::Ending {
            if self.knows_half_close {
                cx.endpoint.send(&message.labels(0, END_MSG_ID, 0), &[])?;
                cx.needs_flush = true;
            }
            self.to_player = Flow::Ended;
        }
        self.disconnect_if_done(cx)
    }

    /// A disconnect gives up after a few seconds, so it waits until the player has everything.
    fn disconnect_if_done(&mut self, cx: &mut Context) -> Result<Next, Error> {
        let is_reset = match (self.to_player, self.to_server) {
            (Flow::Open | Flow::Ending, _) => return Ok(Next::OnEvent),
            (Flow::Broken, _) => true,
            (Flow::Ended, _) if !self.knows_half_close => false,
            (Flow::Ended, Flow::Open | Flow::Ending) => return Ok(Next::OnEvent),
            (Flow::Ended, to_server) => to_server == Flow::Broken,
        };
        if !cx.endpoint.watch_queue(self.peer, 0)? {
            return Ok(Next::OnEvent);
        } else if is_reset {
            cx.traffic.server_resets += 1;
            let reason = Reason::Reset;
            cx.endpoint.disconnect_with(self.peer, reason as u32, &reason.to_string())?;
        } else {
            cx.endpoint.disconnect(self.peer)?;
        }
        self.linger(cx);
        Ok(Next::Now)
    }

    /// The endpoint stops counting the backlog, so from here on the linger budget does.
    fn linger(&mut self, cx: &mut Context) {
        self.write(cx);
        self.backlog.shrink_to_fit();
        self.unsent = Vec::new();
        let bytes = self.backlog.len();
        if bytes > cx.linger_budget {
            warn!(peer = self.peer.0, bytes, "no memory for a player's last bytes; resetting");
            self.player = Player::Lost;
            return;
        }
        cx.linger_budget -= bytes;
        self.lingering_bytes = bytes;
        self.player = Player::Left { until: cx.now + cx.linger };
        if self.to_server == Flow::Open {
            self.to_server = Flow::Ending;
        }
    }

    /// Closing with data unread would reset the connection, and destroy the player's last bytes.
    fn wait_for_server(&mut self, cx: &mut Context, until: Instant) -> Next {
        for _ in 0..READS_PER_TURN {
            if self.can_read() {
                let count = self.read(cx, PIECE_SIZE);
                self.discarded_bytes += if self.to_server == Flow::Ended { count } else { 0 };
            }
        }
        match (self.to_server, self.to_player) {
            (Flow::Broken, _) | (Flow::Ended, Flow::Ending | Flow::Ended) => Next::Never,
            _ if cx.now >= until || self.discarded_bytes > MAX_DISCARDED => {
                let bytes = self.backlog.len();
                warn!(peer = self.peer.0, bytes, "the server has not closed after its player left");
                Next::Never
            }
            _ if self.can_read() => Next::Now,
            _ => Next::At(until),
        }
    }
}
