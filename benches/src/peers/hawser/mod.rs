//! Hawser through its C ABI, with its default settings.

mod api;

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};
use hawser::ffi::{
    HAWSER_ERR_QUEUE_FULL, HAWSER_EVENT_DISCONNECTED, HAWSER_EVENT_MESSAGE, HAWSER_WIRE_NATIVE,
    HawserConfig, HawserEvent, HawserHandle, HawserMessage,
};

use super::{Connection, Endpoint, OnMessage, Settings, Transport};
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
        let (api, mut port) = (endpoint.api, 0);
        // SAFETY: the host is NUL-terminated, and the port outlives the call.
        api.check(unsafe { (api.listen)(endpoint.handle, LOOPBACK.as_ptr(), 0, &mut port) })?;
        Ok((Box::new(endpoint), port))
    }

    fn connect(&self, port: u16, settings: Settings) -> Result<(Box<dyn Endpoint>, Connection)> {
        let endpoint = HawserEndpoint::create(1, CLIENT_EVENTS_PER_POLL, settings)?;
        let (api, mut peer) = (endpoint.api, 0);
        // SAFETY: the host is NUL-terminated, and the peer outlives the call.
        api.check(unsafe { (api.connect)(endpoint.handle, LOOPBACK.as_ptr(), port, &mut peer) })?;
        Ok((Box::new(endpoint), Connection(peer)))
    }
}

fn default_config(api: &Api) -> Result<HawserConfig> {
    let mut config = MaybeUninit::uninit();
    let size = size_of::<HawserConfig>() as u32;
    // SAFETY: the struct has the size given, and a call that succeeds fills all of it.
    unsafe {
        api.check((api.config_init)(config.as_mut_ptr(), size, HAWSER_WIRE_NATIVE))?;
        Ok(config.assume_init())
    }
}

/// A connection is a `HawserPeer`.
struct HawserEndpoint {
    api: &'static Api,
    handle: HawserHandle,
    events: Vec<HawserEvent>,
    buffer: Vec<u8>,
}

impl HawserEndpoint {
    fn create(peers: u32, events_per_poll: usize, settings: Settings) -> Result<Self> {
        let api = Api::get()?;
        let mut config = default_config(api)?;
        config.max_peers = config.max_peers.max(peers);
        if settings.load_generator {
            config.threadless = 1;
            // After a failed run, the clients would linger one after another.
            config.linger_ms = 0;
        }
        let mut handle = 0;
        // SAFETY: both pointers outlive the call.
        api.check(unsafe { (api.create)(&config, &mut handle) })?;
        Ok(Self {
            api,
            handle,
            events: vec![HawserEvent::default(); events_per_poll],
            buffer: vec![0; events_per_poll * BUFFER_SIZE_PER_EVENT],
        })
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
        let header = HawserMessage { peer: connection.0, ..HawserMessage::default() };
        let (data, length) = (message.as_ptr(), message.len() as u32);
        // SAFETY: the header and the data outlive the call, which copies them.
        match unsafe { (self.api.send)(self.handle, &header, data, length) } {
            HAWSER_ERR_QUEUE_FULL => Ok(false),
            status => self.api.check(status).map(|()| true),
        }
    }

    fn flush(&mut self) -> Result<()> {
        self.api.check((self.api.flush)(self.handle))
    }

    fn poll(&mut self, on_message: OnMessage) -> Result<()> {
        loop {
            let count = self.fill_events()?;
            for event in &self.events[..count] {
                let payload = &self.buffer[event.offset as usize..][..event.length as usize];
                match event.kind {
                    HAWSER_EVENT_MESSAGE => on_message(Connection(event.peer), payload)?,
                    HAWSER_EVENT_DISCONNECTED => {
                        bail!("Hawser lost a connection: {}", String::from_utf8_lossy(payload))
                    }
                    _ => {}
                }
            }
            // The buffer has room for a message per event, so only the events can have run out.
            if count < self.events.len() {
                return Ok(());
            }
        }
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
