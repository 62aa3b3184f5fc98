//! QUIC through `quinn-proto` and `quinn-udp`, with no async runtime and a stream each way.

mod config;
mod datagrams;
mod socket;
mod streams;

use std::collections::BTreeSet;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use quinn_proto::{ConnectionHandle, DatagramEvent, EcnCodepoint, Event, ServerConfig};

use super::{Connection, Endpoint, OnMessage, Settings, Transport};
use datagrams::Datagrams;
use socket::Socket;
use streams::{PREFIX_SIZE, Reader, Writer};

pub struct Quinn;

impl Transport for Quinn {
    /// A write is a segment in a list that quinn walks, so a short queue can be the faster.
    fn windows(&self) -> &'static [u16] {
        &[128, 512, 2048, 8192]
    }

    fn listen(&self, _clients: u32, settings: Settings) -> Result<(Box<dyn Endpoint>, u16)> {
        let endpoint = QuinnEndpoint::bind(Some(config::server(settings)?), settings)?;
        let port = endpoint.socket.port()?;
        Ok((Box::new(endpoint), port))
    }

    fn connect(&self, port: u16, settings: Settings) -> Result<(Box<dyn Endpoint>, Connection)> {
        let mut endpoint = QuinnEndpoint::bind(None, settings)?;
        let (config, server) = (config::client(settings)?, (Ipv4Addr::LOCALHOST, port).into());
        let (handle, quic) =
            endpoint.router.connect(Instant::now(), config, server, config::SERVER_NAME)?;
        endpoint.sessions.add(handle, quic);
        Ok((Box::new(endpoint), Connection(handle.0.try_into()?)))
    }
}

struct Session {
    quic: quinn_proto::Connection,
    /// By channel.
    writers: [Option<Writer>; 2],
    readers: Vec<Reader>,
    datagrams: Datagrams,
    deadline: Option<Instant>,
    is_touched: bool,
}

impl Session {
    fn check_events(&mut self) -> Result<()> {
        while let Some(event) = self.quic.poll() {
            if let Event::ConnectionLost { reason } = event {
                bail!("quinn lost a connection: {reason}");
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Sessions {
    by_handle: Vec<Box<Session>>,
    /// So that a poll or a flush visits only the sessions that have something to do.
    touched: Vec<usize>,
    deadlines: BTreeSet<(Instant, usize)>,
}

impl Sessions {
    fn add(&mut self, handle: ConnectionHandle, quic: quinn_proto::Connection) {
        assert_eq!(handle.0, self.by_handle.len(), "sessions are never removed");
        let (writers, readers, datagrams) = Default::default();
        let session =
            Session { quic, writers, readers, datagrams, deadline: None, is_touched: false };
        self.by_handle.push(Box::new(session));
        self.touch(handle.0);
    }

    fn touch(&mut self, index: usize) -> &mut Session {
        let session = &mut self.by_handle[index];
        if !session.is_touched {
            session.is_touched = true;
            self.touched.push(index);
        }
        session
    }

    fn handle_timeouts(&mut self, now: Instant) {
        while let Some(&(_, index)) = self.deadlines.first().filter(|(due, _)| *due <= now) {
            self.deadlines.pop_first();
            let session = self.touch(index);
            session.deadline = None;
            session.quic.handle_timeout(now);
        }
    }

    fn put_to_rest(&mut self, index: usize) {
        let session = &mut self.by_handle[index];
        session.is_touched = false;
        let deadline = session.quic.poll_timeout();
        if deadline != session.deadline {
            if let Some(old) = session.deadline {
                self.deadlines.remove(&(old, index));
            }
            self.deadlines.extend(deadline.map(|new| (new, index)));
            session.deadline = deadline;
        }
    }
}

/// A connection is a `ConnectionHandle`.
struct QuinnEndpoint {
    socket: Socket,
    router: quinn_proto::Endpoint,
    sessions: Sessions,
    settings: Settings,
    inbox: Vec<u8>,
    outbox: Vec<u8>,
}

impl QuinnEndpoint {
    fn bind(server: Option<ServerConfig>, settings: Settings) -> Result<Self> {
        Ok(Self {
            socket: Socket::bind()?,
            router: quinn_proto::Endpoint::new(Arc::default(), server.map(Arc::new), true, None),
            sessions: Sessions::default(),
            settings,
            inbox: Socket::inbox(settings),
            outbox: Vec::new(),
        })
    }

    fn send_on(&mut self, channel: u8, connection: Connection, message: &[u8]) -> Result<bool> {
        let Session { quic, writers, datagrams, .. } = self.sessions.touch(connection.0 as usize);
        if quic.is_handshaking() {
            return Ok(false);
        }
        if channel == 1 && self.settings.has_snapshots() {
            return datagrams.send(quic, message, self.settings.window);
        }
        let writer = &mut writers[usize::from(channel)];
        if writer.is_none() {
            *writer = Writer::open(quic, -i32::from(channel))?;
            // Streams share this window, so bulk data would shut the first channel out.
            if let Some(window) = self.settings.window.filter(|_| self.settings.channels() == 1) {
                quic.set_send_window(u64::from(window) * (PREFIX_SIZE + message.len()) as u64);
            }
        }
        let writer = writer.as_mut().context("quinn has no stream for that channel")?;
        writer.send(quic, message, self.settings.quinn_batched_writes)
    }

    fn receive(&mut self) -> Result<()> {
        let Self { socket, router, sessions, inbox, outbox, .. } = self;
        socket.receive(inbox, |meta, datagram| {
            let now = Instant::now();
            let ecn = meta.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8));
            match router.handle(now, meta.addr, None, ecn, datagram, outbox) {
                Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                    sessions.touch(handle.0).quic.handle_event(event);
                }
                Some(DatagramEvent::NewConnection(incoming)) => {
                    let accepted = router.accept(incoming, now, outbox, None);
                    let (handle, quic) = accepted.map_err(|error| error.cause)?;
                    sessions.add(handle, quic);
                }
                Some(DatagramEvent::Response(transmit)) => socket.send(&transmit, outbox)?,
                None => {}
            }
            Ok(())
        })
    }
}

impl Endpoint for QuinnEndpoint {
    fn send(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send_on(0, connection, message)
    }

    fn send_on_second_channel(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send_on(1, connection, message)
    }

    fn flush(&mut self) -> Result<()> {
        let Self { socket, router, sessions, outbox, .. } = self;
        sessions.handle_timeouts(Instant::now());
        while let Some(index) = sessions.touched.pop() {
            let session = &mut *sessions.by_handle[index];
            session.check_events()?;
            let quic = &mut session.quic;
            while let Some(event) = quic.poll_endpoint_events() {
                if let Some(answer) = router.handle_event(ConnectionHandle(index), event) {
                    quic.handle_event(answer);
                }
            }
            for writer in session.writers.iter_mut().flatten() {
                writer.write(quic)?;
            }
            while let Some(sent) = quic.poll_transmit(Instant::now(), socket.max_segments(), outbox)
            {
                socket.send(&sent, outbox)?;
            }
            sessions.put_to_rest(index);
        }
        Ok(())
    }

    fn poll(&mut self, on_message: OnMessage) -> Result<()> {
        self.receive()?;
        for &index in &self.sessions.touched {
            let session = &mut *self.sessions.by_handle[index];
            session.check_events()?;
            while let Some(reader) = Reader::accept(&mut session.quic) {
                session.readers.push(reader);
            }
            let connection = Connection(index as u32);
            for reader in &mut session.readers {
                reader.read(&mut session.quic, |message| on_message(connection, message))?;
            }
            session.datagrams.read(&mut session.quic, |message| on_message(connection, message))?;
        }
        Ok(())
    }
}
