//! renet over its secure transport, on a batched socket.

mod netcode;

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use renet::{Bytes, ChannelConfig, ConnectionConfig, RenetClient, SendType};
use rustc_hash::FxHashMap;

use super::batch_socket::BatchSocket;
use super::{Connection, Endpoint, OnMessage, Settings, Transport};
use netcode::{Netcode, TO_SERVER};

const DEFAULT_RESEND_MS: u16 = 110;
const DEFAULT_WINDOW: u16 = 1024;
/// Only a limit, which is never reached: the window comes first.
const CHANNEL_MEMORY: usize = 1 << 28;
const TICK: Duration = Duration::from_micros(16_667);
/// So that a send which is a little late for its tick does not cost a second transmission.
const TICK_GRACE: Duration = Duration::from_millis(4);
/// The first byte of a packet that holds only acks.
const ACK_PACKET: u8 = 4;

pub struct Renet;

impl Transport for Renet {
    /// renet has no congestion control, and walks its whole queue on every flush.
    fn windows(&self) -> &'static [u16] {
        &[32, 128, 256, 512, 1024, 4096]
    }

    fn listen(&self, clients: u32, settings: Settings) -> Result<(Box<dyn Endpoint>, u16)> {
        let socket = BatchSocket::bind()?;
        let port = socket.port()?;
        Ok((RenetEndpoint::boxed(socket, Netcode::server(clients)?, settings), port))
    }

    fn connect(&self, port: u16, settings: Settings) -> Result<(Box<dyn Endpoint>, Connection)> {
        let socket = BatchSocket::bind()?;
        let netcode = Netcode::client(socket.port()?, port)?;
        Ok((RenetEndpoint::boxed(socket, netcode, settings), TO_SERVER))
    }
}

fn reliable_channels(settings: Settings) -> Range<u8> {
    0..settings.channels() - u8::from(settings.has_snapshots())
}

fn resend_time(settings: Settings) -> Duration {
    Duration::from_millis(settings.renet_resend_ms.unwrap_or(DEFAULT_RESEND_MS).into())
}

/// A `RenetServer` is a map of `RenetClient`s too, but updates all of them at once.
struct Session {
    renet: RenetClient,
    updated: Instant,
    next_tick: Instant,
    is_listed: bool,
}

impl Session {
    fn new(settings: Settings, now: Instant) -> Self {
        let channel = |channel_id| ChannelConfig {
            channel_id,
            max_memory_usage_bytes: CHANNEL_MEMORY,
            send_type: match reliable_channels(settings).contains(&channel_id) {
                true => SendType::ReliableOrdered { resend_time: resend_time(settings) },
                false => SendType::Unreliable,
            },
        };
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: CHANNEL_MEMORY as u64,
            server_channels_config: (0..settings.channels()).map(channel).collect(),
            client_channels_config: (0..settings.channels()).map(channel).collect(),
        });
        renet.set_connected();
        Self { renet, updated: now, next_tick: now, is_listed: false }
    }

    fn unacknowledged_bytes(&self, channel: u8) -> usize {
        CHANNEL_MEMORY - self.renet.channel_available_memory(channel)
    }

    fn list(&mut self, connection: Connection, to_transmit: &mut Vec<Connection>) {
        if !std::mem::replace(&mut self.is_listed, true) {
            to_transmit.push(connection);
        }
    }

    fn transmit(&mut self, to: Connection, netcode: &mut Netcode, now: Instant) -> Result<()> {
        self.is_listed = false;
        self.renet.update(now - std::mem::replace(&mut self.updated, now));
        self.renet.get_packets_to_send().iter().try_for_each(|packet| netcode.seal(to, packet))
    }
}

struct RenetEndpoint {
    socket: BatchSocket,
    netcode: Netcode,
    settings: Settings,
    sessions: FxHashMap<Connection, Box<Session>>,
    /// So that a flush visits only the sessions that have something to say.
    to_transmit: Vec<Connection>,
    next_resend_check: Instant,
    datagram: Vec<u8>,
}

impl RenetEndpoint {
    fn boxed(socket: BatchSocket, netcode: Netcode, settings: Settings) -> Box<dyn Endpoint> {
        let (sessions, to_transmit, datagram) = Default::default();
        let next_resend_check = Instant::now();
        Box::new(Self {
            socket,
            netcode,
            settings,
            sessions,
            to_transmit,
            next_resend_check,
            datagram,
        })
    }

    fn send_on(&mut self, channel: u8, connection: Connection, message: &[u8]) -> Result<bool> {
        if self.netcode.is_connecting() {
            return Ok(false);
        }
        let settings = self.settings;
        let session = (self.sessions.entry(connection))
            .or_insert_with(|| Box::new(Session::new(settings, Instant::now())));
        let window = usize::from(settings.window_on(channel).unwrap_or(DEFAULT_WINDOW));
        if session.unacknowledged_bytes(channel) >= window * message.len() {
            return Ok(false);
        }
        session.renet.send_message(channel, Bytes::copy_from_slice(message));
        if channel == 0 || settings.has_snapshots() || !settings.renet_at_60_hz {
            session.list(connection, &mut self.to_transmit);
        }
        Ok(true)
    }

    fn transmit_ticks(&mut self, now: Instant) -> Result<()> {
        for (&connection, session) in &mut self.sessions {
            if now >= session.next_tick {
                session.next_tick = (session.next_tick + TICK).max(now + TICK / 2);
                session.transmit(connection, &mut self.netcode, now)?;
            }
        }
        Ok(())
    }

    fn transmit_resends(&mut self, now: Instant) -> Result<()> {
        for (&connection, session) in &mut self.sessions {
            if now >= session.next_tick
                && reliable_channels(self.settings)
                    .any(|channel| session.unacknowledged_bytes(channel) > 0)
            {
                session.transmit(connection, &mut self.netcode, now)?;
            }
        }
        Ok(())
    }
}

impl Endpoint for RenetEndpoint {
    fn send(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send_on(0, connection, message)
    }

    fn send_on_second_channel(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send_on(1, connection, message)
    }

    fn flush(&mut self) -> Result<()> {
        let now = Instant::now();
        self.netcode.update(now)?;
        for connection in self.to_transmit.drain(..) {
            let session = self.sessions.get_mut(&connection).expect("sessions are never removed");
            session.next_tick = now + TICK + TICK_GRACE;
            session.transmit(connection, &mut self.netcode, now)?;
        }
        if self.settings.renet_at_60_hz {
            self.transmit_ticks(now)?;
        } else if now >= self.next_resend_check {
            self.next_resend_check = now + TICK;
            self.transmit_resends(now)?;
        }
        self.socket.send(&mut self.netcode.outbox)
    }

    fn poll(&mut self, on_message: OnMessage) -> Result<()> {
        let settings = self.settings;
        self.socket.receive(|port, datagram| {
            datagram.clone_into(&mut self.datagram);
            let Some((connection, packet)) = self.netcode.open(port, &mut self.datagram)? else {
                return Ok(());
            };
            let session = (self.sessions.entry(connection))
                .or_insert_with(|| Box::new(Session::new(settings, Instant::now())));
            session.renet.process_packet(packet);
            if let Some(reason) = session.renet.disconnect_reason() {
                bail!("renet lost a connection: {reason}");
            }
            // Answering an ack would never end.
            if !settings.renet_at_60_hz && packet.first() != Some(&ACK_PACKET) {
                session.list(connection, &mut self.to_transmit);
            }
            for channel in 0..settings.channels() {
                while let Some(message) = session.renet.receive_message(channel) {
                    on_message(connection, &message)?;
                }
            }
            Ok(())
        })
    }
}
