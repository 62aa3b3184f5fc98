//! KCP in its fastest mode, on a batched socket. It has no channels, so each is a conversation of
//! its own, and nothing unreliable, so snapshots are sent reliably.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::batch_socket::{BatchSocket, Outbox};
use super::{Connection, Endpoint, OnMessage, Settings, Transport};
use crate::payload::MAX_MESSAGE_SIZE;

const INTERVAL_MS: u32 = 10;
const DEFAULT_RESEND_AFTER_SKIPS: u8 = 2;
const DEFAULT_WINDOW: u16 = 128;

pub struct Kcp;

impl Transport for Kcp {
    fn windows(&self) -> &'static [u16] {
        &[32, 128, 512, 1024, 2048, 4096, 8192, 16_384]
    }

    fn listen(&self, _clients: u32, settings: Settings) -> Result<(Box<dyn Endpoint>, u16)> {
        let socket = BatchSocket::bind()?;
        let port = socket.port()?;
        let sessions = Sessions {
            by_key: FxHashMap::default(),
            to_flush: Vec::new(),
            outbox: Rc::default(),
            settings,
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

/// The other side's port, and the channel, which is also the conversation's id.
type Key = (u16, u8);

struct Sessions {
    by_key: FxHashMap<Key, Box<Session>>,
    /// So that a flush visits only the sessions that have something to do.
    to_flush: Vec<Key>,
    outbox: Rc<RefCell<Outbox>>,
    settings: Settings,
    resend_after_skips: u8,
    now_ms: u32,
}

impl Sessions {
    /// Finds or starts a session, and lists it for the next flush.
    fn touch(&mut self, key @ (port, channel): Key) -> Result<&mut kcp::Kcp<Output>> {
        let session = self.by_key.entry(key).or_insert_with(|| {
            let output = Output { port, outbox: Rc::clone(&self.outbox) };
            let mut kcp = kcp::Kcp::new(channel.into(), output);
            kcp.set_nodelay(true, INTERVAL_MS as i32, self.resend_after_skips.into(), true);
            let window = self.settings.window_on(channel).unwrap_or(DEFAULT_WINDOW);
            kcp.set_wndsize(window, window);
            Box::new(Session { kcp, needs_flush: false })
        });
        if !session.needs_flush {
            session.needs_flush = true;
            self.to_flush.push(key);
            // The only way to tell KCP the time.
            session.kcp.update(self.now_ms)?;
        }
        Ok(&mut session.kcp)
    }

    fn resend_overdue(&mut self) -> Result<()> {
        for session in self.by_key.values_mut().filter(|session| session.kcp.wait_snd() > 0) {
            session.kcp.update(self.now_ms)?;
            ensure!(!session.kcp.is_dead_link(), "KCP gave up on a connection");
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        for key in self.to_flush.drain(..) {
            let session = self.by_key.get_mut(&key).expect("sessions are never removed");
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

impl KcpEndpoint {
    fn send_on(&mut self, channel: u8, connection: Connection, message: &[u8]) -> Result<bool> {
        let kcp = self.sessions.touch((connection.0.try_into()?, channel))?;
        // A second window waits in the queue, so that an ack is answered with data at once.
        let has_room = kcp.wait_snd() < 2 * usize::from(kcp.snd_wnd());
        if has_room {
            kcp.send(message)?;
        }
        Ok(has_room)
    }
}

impl Endpoint for KcpEndpoint {
    fn send(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send_on(0, connection, message)
    }

    fn send_on_second_channel(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send_on(1, connection, message)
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
            let kcp = self.sessions.touch((port, kcp::get_conv(datagram).try_into()?))?;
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
