//! KCP in its fastest mode, on a batched socket.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::batch_socket::{BatchSocket, Outbox};
use super::{Connection, Endpoint, OnMessage, Settings, Transport};

/// Sessions are told apart by port, so one conversation id serves them all.
const CONVERSATION: u32 = 1;
const INTERVAL_MS: u32 = 10;
const DEFAULT_RESEND_AFTER_SKIPS: u8 = 2;
const DEFAULT_WINDOW: u16 = 128;
const MAX_MESSAGE_SIZE: usize = 2048;

pub struct Kcp;

impl Transport for Kcp {
    fn windows(&self) -> &'static [u16] {
        &[32, 128, 512, 1024, 2048, 4096, 8192, 16_384]
    }

    fn listen(&self, _clients: u32, settings: Settings) -> Result<(Box<dyn Endpoint>, u16)> {
        let socket = BatchSocket::bind()?;
        let port = socket.port()?;
        let sessions = Sessions {
            by_port: FxHashMap::default(),
            to_flush: Vec::new(),
            outbox: Rc::default(),
            window: settings.window.unwrap_or(DEFAULT_WINDOW),
            resend_after_skips: settings.kcp_resend.unwrap_or(DEFAULT_RESEND_AFTER_SKIPS),
            now_ms: 0,
        };
        let endpoint = KcpEndpoint {
            socket,
            sessions,
            epoch: Instant::now(),
            next_resend_check_ms: 0,
            message: vec![0; MAX_MESSAGE_SIZE],
        };
        Ok((Box::new(endpoint), port))
    }

    /// KCP has no handshake: a session starts with its first message.
    fn connect(&self, port: u16, settings: Settings) -> Result<(Box<dyn Endpoint>, Connection)> {
        Ok((self.listen(1, settings)?.0, Connection(port.into())))
    }
}

struct Output {
    port: u16,
    outbox: Rc<RefCell<Outbox>>,
}

impl Write for Output {
    fn write(&mut self, datagram: &[u8]) -> io::Result<usize> {
        self.outbox.borrow_mut().push(self.port, datagram);
        Ok(datagram.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Session {
    kcp: kcp::Kcp<Output>,
    needs_flush: bool,
}

struct Sessions {
    by_port: FxHashMap<u16, Box<Session>>,
    /// So that a flush visits only the sessions that have something to do.
    to_flush: Vec<u16>,
    outbox: Rc<RefCell<Outbox>>,
    window: u16,
    resend_after_skips: u8,
    now_ms: u32,
}

impl Sessions {
    /// Finds or starts a session, and lists it for the next flush.
    fn touch(&mut self, port: u16) -> Result<&mut kcp::Kcp<Output>> {
        let session = self.by_port.entry(port).or_insert_with(|| {
            let output = Output { port, outbox: Rc::clone(&self.outbox) };
            let mut kcp = kcp::Kcp::new(CONVERSATION, output);
            kcp.set_nodelay(true, INTERVAL_MS as i32, self.resend_after_skips.into(), true);
            kcp.set_wndsize(self.window, self.window);
            Box::new(Session { kcp, needs_flush: false })
        });
        if !session.needs_flush {
            session.needs_flush = true;
            self.to_flush.push(port);
            // The only way to tell KCP the time.
            session.kcp.update(self.now_ms)?;
        }
        Ok(&mut session.kcp)
    }

    fn resend_overdue(&mut self) -> Result<()> {
        for session in self.by_port.values_mut().filter(|session| session.kcp.wait_snd() > 0) {
            session.kcp.update(self.now_ms)?;
            ensure!(!session.kcp.is_dead_link(), "KCP gave up on a connection");
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        for port in self.to_flush.drain(..) {
            let session = self.by_port.get_mut(&port).expect("sessions are never removed");
            session.needs_flush = false;
            session.kcp.flush()?;
        }
        Ok(())
    }
}

/// A connection is the other side's port.
struct KcpEndpoint {
    socket: BatchSocket,
    sessions: Sessions,
    epoch: Instant,
    next_resend_check_ms: u32,
    message: Vec<u8>,
}

impl Endpoint for KcpEndpoint {
    fn send(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        let kcp = self.sessions.touch(connection.0.try_into()?)?;
        // A second window waits in the queue, so that an ack is answered with data at once.
        let has_room = kcp.wait_snd() < 2 * usize::from(kcp.snd_wnd());
        if has_room {
            kcp.send(message)?;
        }
        Ok(has_room)
    }

    fn flush(&mut self) -> Result<()> {
        self.sessions.flush()?;
        if self.sessions.now_ms >= self.next_resend_check_ms {
            self.next_resend_check_ms = self.sessions.now_ms + INTERVAL_MS;
            self.sessions.resend_overdue()?;
        }
        self.socket.send(&mut self.sessions.outbox.borrow_mut())
    }

    fn poll(&mut self, on_message: OnMessage) -> Result<()> {
        self.sessions.now_ms = self.epoch.elapsed().as_millis() as u32;
        self.socket.receive(|port, datagram| {
            let kcp = self.sessions.touch(port)?;
            kcp.input(datagram)?;
            loop {
                match kcp.recv(&mut self.message) {
                    Ok(length) => on_message(Connection(port.into()), &self.message[..length])?,
                    Err(kcp::Error::RecvQueueEmpty | kcp::Error::ExpectingFragment) => break Ok(()),
                    Err(error) => break Err(error.into()),
                }
            }
        })
    }
}
