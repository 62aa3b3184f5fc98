//! Hawser through its C ABI, with its default settings.

mod api;
pub mod lockstep;
pub mod sockets;

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::time::Duration;
use std::{ptr, thread};

use anyhow::{Result, bail};
use hawser::ffi::{
    HAWSER_DELIVERY_UNRELIABLE_SEQUENCED, HAWSER_ERR_QUEUE_FULL, HAWSER_EVENT_DISCONNECTED,
    HAWSER_EVENT_MESSAGE, HAWSER_WIRE_NATIVE, HawserConfig, HawserEvent, HawserHandle,
    HawserMessage,
};

use super::{Client, Connection, Endpoint, OnMessage, Settings, Transport};
use crate::payload::MAX_MESSAGE_SIZE;
use api::Api;

const LOOPBACK: &CStr = c"127.0.0.1";
const IDLE_SLEEP: Duration = Duration::from_micros(100);
const SERVER_EVENTS_PER_POLL: usize = 256;
const CLIENT_EVENTS_PER_POLL: usize = 8;
const BUFFER_SIZE_PER_EVENT: usize = 1024;

pub struct Hawser;

impl Transport for Hawser {
    fn load(&self) -> Result<()> {
        Api::get().map(drop)
    }

    fn listen(&self, clients: u32, settings: Settings) -> Result<(Box<dyn Endpoint>, u16)> {
        let endpoint = HawserEndpoint::create(clients, SERVER_EVENTS_PER_POLL, settings)?;
        let port = endpoint.listen()?;
        Ok((Box::new(endpoint), port))
    }

    fn connect(&self, port: u16, settings: Settings) -> Result<(Box<dyn Endpoint>, Connection)> {
        let mut endpoint = HawserEndpoint::create(1, CLIENT_EVENTS_PER_POLL, settings)?;
        let connection = endpoint.connect(port)?;
        Ok((Box::new(endpoint), connection))
    }
}

/// Starts to connect to `host:port#KEY`, and returns at once.
pub fn connect_natively(address: &str) -> Result<Client> {
    let endpoint = HawserEndpoint::create(1, CLIENT_EVENTS_PER_POLL, Settings::default())?;
    let connection = endpoint.connect_to(&CString::new(address)?, 0)?;
    Ok((Box::new(endpoint), connection))
}

fn config_for(wire: u32, settings: Settings) -> Result<HawserConfig> {
    let api = Api::get()?;
    let mut config = MaybeUninit::uninit();
    let size = size_of::<HawserConfig>() as u32;
    // SAFETY: the struct has the size given, and a call that succeeds fills all of it.
    let mut config = unsafe {
        api.check((api.config_init)(config.as_mut_ptr(), size, wire))?;
        config.assume_init()
    };
    config.threadless = (settings.load_generator || settings.hawser_threadless).into();
    if settings.load_generator {
        // After a failed run, the clients would linger one after another.
        config.linger_ms = 0;
    }
    Ok(config)
}

/// A connection is a `HawserPeer`.
struct HawserEndpoint {
    api: &'static Api,
    handle: HawserHandle,
    events: Vec<HawserEvent>,
    buffer: Vec<u8>,
    second_channel: HawserMessage,
}

impl HawserEndpoint {
    fn create(peers: u32, events_per_poll: usize, settings: Settings) -> Result<Self> {
        let mut config = config_for(HAWSER_WIRE_NATIVE, settings)?;
        config.max_peers = config.max_peers.max(peers);
        let mut endpoint = Self::with_config(&config, events_per_poll)?;
        if settings.has_snapshots() {
            endpoint.second_channel.delivery = HAWSER_DELIVERY_UNRELIABLE_SEQUENCED;
            endpoint.buffer = vec![0; events_per_poll * MAX_MESSAGE_SIZE];
        }
        Ok(endpoint)
    }

    fn with_config(config: &HawserConfig, events_per_poll: usize) -> Result<Self> {
        let (api, mut handle) = (Api::get()?, 0);
        // SAFETY: both pointers outlive the call.
        api.check(unsafe { (api.create)(config, &mut handle) })?;
        Ok(Self {
            api,
            handle,
            events: vec![HawserEvent::default(); events_per_poll],
            buffer: vec![0; events_per_poll * BUFFER_SIZE_PER_EVENT],
            second_channel: HawserMessage { channel: 1, ..HawserMessage::default() },
        })
    }

    fn listen(&self) -> Result<u16> {
        let (api, mut port) = (self.api, 0);
        // SAFETY: the host is NUL-terminated, and the port outlives the call.
        api.check(unsafe { (api.listen)(self.handle, LOOPBACK.as_ptr(), 0, &mut port) })?;
        Ok(port)
    }

    fn connect_to(&self, host: &CStr, port: u16) -> Result<Connection> {
        let (api, mut peer) = (self.api, 0);
        // SAFETY: the host is NUL-terminated, and the peer outlives the call.
        api.check(unsafe { (api.connect)(self.handle, host.as_ptr(), port, &mut peer) })?;
        Ok(Connection(peer))
    }

    fn send_on(
        &self,
        channel: HawserMessage,
        connection: Connection,
        message: &[u8],
    ) -> Result<bool> {
        let header = HawserMessage { peer: connection.0, ..channel };
        let (data, length) = (message.as_ptr(), message.len() as u32);
        // SAFETY: the header and the data outlive the call, which copies them.
        match unsafe { (self.api.send)(self.handle, &header, data, length) } {
            HAWSER_ERR_QUEUE_FULL => Ok(false),
            status => self.api.check(status).map(|()| true),
        }
    }

    /// Takes all events, and hands over the payloads of those of one kind.
    fn poll_kind(&mut self, kind: u32, on_payload: OnMessage) -> Result<()> {
        loop {
            let count = self.fill_events()?;
            for event in &self.events[..count] {
                let payload = &self.buffer[event.offset as usize..][..event.length as usize];
                if event.kind == kind {
                    on_payload(Connection(event.peer), payload)?;
                } else if event.kind == HAWSER_EVENT_DISCONNECTED {
                    bail!("Hawser lost a connection: {}", String::from_utf8_lossy(payload));
                }
            }
            // The buffer has room for a message per event, so only the events can have run out.
            if count < self.events.len() {
                return Ok(());
            }
        }
    }

    fn fill_events(&mut self) -> Result<usize> {
        let (events, max_events) = (self.events.as_mut_ptr(), self.events.len() as u32);
        let (buffer, size) = (self.buffer.as_mut_ptr(), self.buffer.len() as u32);
        let mut count = 0;
        // SAFETY: the events and the buffer have the sizes given.
        self.api.check(unsafe {
            (self.api.poll_received)(self.handle, events, max_events, buffer, size, &mut count)
        })?;
        Ok(count as usize)
    }
}

impl Endpoint for HawserEndpoint {
    fn send(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send_on(HawserMessage::default(), connection, message)
    }

    fn send_on_second_channel(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send_on(self.second_channel, connection, message)
    }

    fn broadcast_snapshot(&mut self, connections: &[Connection], snapshot: &[u8]) -> Result<()> {
        let (peers, count) = (connections.as_ptr().cast(), connections.len() as u32);
        let (header, data, length) =
            (&self.second_channel, snapshot.as_ptr(), snapshot.len() as u32);
        // SAFETY: a connection is laid out as a peer, and all three arguments outlive the call.
        self.api.check(unsafe {
            (self.api.send_many)(self.handle, header, peers, count, data, length, ptr::null_mut())
        })
    }

    fn connect(&mut self, port: u16) -> Result<Connection> {
        self.connect_to(LOOPBACK, port)
    }

    fn flush(&mut self) -> Result<()> {
        self.api.check((self.api.flush)(self.handle))
    }

    fn poll(&mut self, on_message: OnMessage) -> Result<()> {
        self.poll_kind(HAWSER_EVENT_MESSAGE, on_message)
    }

    fn idle(&self) {
        thread::sleep(IDLE_SLEEP);
    }
}

impl Drop for HawserEndpoint {
    fn drop(&mut self) {
        if let Err(error) = self.api.check((self.api.destroy)(self.handle)) {
            eprintln!("hawser_destroy failed: {error}");
        }
    }
}
