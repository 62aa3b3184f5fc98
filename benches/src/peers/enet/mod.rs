//! ENet with no bandwidth limit, and no throttling unless the settings ask for it.

mod api;

use std::cell::Cell;
use std::ffi::c_int;
use std::net::Ipv4Addr;
use std::rc::Rc;
use std::{io, ptr, slice};

use anyhow::{Result, bail, ensure};

use super::{Connection, Endpoint, OnMessage, SOCKET_BUFFER_SIZE, Settings, Transport};
use api::Api;

const DEFAULT_WINDOW_PER_PEER: u32 = 1024;
const UNLIMITED_BANDWIDTH: u32 = 0;

pub struct Enet;

impl Transport for Enet {
    fn load(&self) -> Result<()> {
        Api::get().map(drop)
    }

    /// ENet's queue has no bound, and it walks all of it on every flush.
    fn windows(&self) -> &'static [u16] {
        &[32, 64, 128, 512, 1024, 2048]
    }

    fn listen(&self, clients: u32, settings: Settings) -> Result<(Box<dyn Endpoint>, u16)> {
        let endpoint = EnetEndpoint::bind(clients, settings)?;
        // SAFETY: the host lives as long as the endpoint.
        let port = unsafe { (*endpoint.host).address.port };
        Ok((Box::new(endpoint), port))
    }

    fn connect(&self, port: u16, settings: Settings) -> Result<(Box<dyn Endpoint>, Connection)> {
        let endpoint = EnetEndpoint::bind(1, settings)?;
        // SAFETY: the host is live, and ENet copies the address.
        let peer = unsafe {
            (endpoint.api.host_connect)(
                endpoint.host,
                &loopback(port),
                settings.channels().into(),
                0,
            )
        };
        ensure!(!peer.is_null(), "enet_host_connect failed");
        Ok((Box::new(endpoint), Connection(0)))
    }
}

fn loopback(port: u16) -> api::Address {
    api::Address { host: Ipv4Addr::LOCALHOST.to_bits().to_be(), port }
}

/// ENet frees a reliable packet when it has been acknowledged.
unsafe extern "C" fn count_acknowledged(packet: *mut api::Packet) {
    // SAFETY: `send` put the endpoint's counter there, and that outlives the host's packets.
    let unacknowledged = unsafe { &*(*packet).user_data.cast::<Cell<u32>>() };
    unacknowledged.set(unacknowledged.get() - 1);
}

/// A connection is an index into `peers`.
struct EnetEndpoint {
    api: &'static Api,
    host: *mut api::Host,
    /// Null until connected.
    peers: Vec<*mut api::Peer>,
    settings: Settings,
    /// By channel, as are the counts.
    windows: [u32; 2],
    unacknowledged: Rc<[Cell<u32>; 2]>,
    has_unflushed_sends: bool,
}

impl EnetEndpoint {
    fn bind(peers: u32, settings: Settings) -> Result<Self> {
        ensure!(peers <= api::MAX_PEERS, "an ENet host holds at most {} peers", api::MAX_PEERS);
        let (api, peers, bandwidth) = (Api::get()?, peers as usize, UNLIMITED_BANDWIDTH);
        // SAFETY: ENet copies the address.
        let host = unsafe {
            (api.host_create)(&loopback(0), peers, settings.channels().into(), bandwidth, bandwidth)
        };
        ensure!(!host.is_null(), "enet_host_create failed: {}", io::Error::last_os_error());
        let endpoint = Self {
            api,
            host,
            peers: vec![ptr::null_mut(); peers],
            settings,
            windows: [0, 1].map(|channel| {
                settings
                    .window_on(channel)
                    .map_or(DEFAULT_WINDOW_PER_PEER * peers as u32, u32::from)
            }),
            unacknowledged: Rc::default(),
            has_unflushed_sends: false,
        };
        for option in [api::SOCKOPT_RCVBUF, api::SOCKOPT_SNDBUF] {
            let size = SOCKET_BUFFER_SIZE as c_int;
            // SAFETY: the host is live.
            let status = unsafe { (api.socket_set_option)((*host).socket, option, size) };
            ensure!(status == 0, "cannot size ENet's socket buffers");
        }
        Ok(endpoint)
    }

    fn send_on(&mut self, channel: u8, connection: Connection, message: &[u8]) -> Result<bool> {
        let unacknowledged = &self.unacknowledged[usize::from(channel)];
        let peer = self.peers[connection.0 as usize];
        if peer.is_null() || unacknowledged.get() >= self.windows[usize::from(channel)] {
            return Ok(false);
        }
        // SAFETY: ENet copies the message. The peer lives as long as the host, and owns the packet
        // only if the send succeeds.
        unsafe {
            let flags = api::PACKET_FLAG_RELIABLE;
            let packet = (self.api.packet_create)(message.as_ptr(), message.len(), flags);
            ensure!(!packet.is_null(), "enet_packet_create failed");
            (*packet).user_data = ptr::from_ref(unacknowledged).cast();
            (*packet).on_free = Some(count_acknowledged);
            unacknowledged.set(unacknowledged.get() + 1);
            if (self.api.peer_send)(peer, channel, packet) != 0 {
                (self.api.packet_destroy)(packet);
                bail!("enet_peer_send failed");
            }
        }
        self.has_unflushed_sends = true;
        Ok(true)
    }

    /// The peers share one packet, as with `enet_host_broadcast`.
    fn send_unreliably(&mut self, connections: &[Connection], message: &[u8]) -> Result<()> {
        self.has_unflushed_sends = true;
        // SAFETY: ENet copies the message. The peers live as long as the host, and each send that
        // succeeds takes a reference to the packet.
        unsafe {
            let flags = api::PACKET_FLAG_UNRELIABLE_FRAGMENT;
            let packet = (self.api.packet_create)(message.as_ptr(), message.len(), flags);
            ensure!(!packet.is_null(), "enet_packet_create failed");
            let mut peers = connections.iter().map(|connection| self.peers[connection.0 as usize]);
            let is_sent =
                peers.all(|peer| !peer.is_null() && (self.api.peer_send)(peer, 1, packet) == 0);
            if (*packet).reference_count == 0 {
                (self.api.packet_destroy)(packet);
            }
            ensure!(is_sent, "enet_peer_send failed");
        }
        Ok(())
    }

    /// # Safety
    /// This endpoint's host has just filled `event`.
    unsafe fn handle(&mut self, event: &api::Event, on_message: OnMessage) -> Result<()> {
        // SAFETY: every event names one of the host's peers.
        let index = unsafe { (*event.peer).incoming_id };
        match event.kind {
            api::EVENT_CONNECT => {
                self.peers[usize::from(index)] = event.peer;
                let (interval, up, down) = (api::THROTTLE_INTERVAL_MS, api::THROTTLE_SCALE, 0);
                if !self.settings.enet_throttle {
                    // SAFETY: the peer is live.
                    unsafe { (self.api.peer_throttle_configure)(event.peer, interval, up, down) };
                }
                Ok(())
            }
            // SAFETY: this kind of event gives us a packet, which is freed after its last use.
            api::EVENT_RECEIVE => unsafe {
                let message = slice::from_raw_parts((*event.packet).data, (*event.packet).length);
                let result = on_message(Connection(index.into()), message);
                (self.api.packet_destroy)(event.packet);
                result
            },
            _ => bail!("ENet lost a connection"),
        }
    }
}

impl Endpoint for EnetEndpoint {
    fn send(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send_on(0, connection, message)
    }

    fn send_on_second_channel(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        if self.settings.has_snapshots() {
            return self.send_unreliably(&[connection], message).map(|()| true);
        }
        self.send_on(1, connection, message)
    }

    fn broadcast_snapshot(&mut self, connections: &[Connection], snapshot: &[u8]) -> Result<()> {
        self.send_unreliably(connections, snapshot)
    }

    fn flush(&mut self) -> Result<()> {
        // A poll has sent its acks already, and a flush walks all peers.
        if std::mem::take(&mut self.has_unflushed_sends) {
            // SAFETY: the host is live.
            unsafe { (self.api.host_flush)(self.host) };
        }
        Ok(())
    }

    /// Services the host only once, because that walks all peers twice.
    fn poll(&mut self, on_message: OnMessage) -> Result<()> {
        let mut event = api::Event::default();
        // SAFETY: the host is live, and a positive status means that it filled the event.
        unsafe {
            let mut status = (self.api.host_service)(self.host, &mut event, 0);
            while status > 0 {
                self.handle(&event, on_message)?;
                status = (self.api.host_check_events)(self.host, &mut event);
            }
            ensure!(status == 0, "enet_host_service failed: {}", io::Error::last_os_error());
        }
        Ok(())
    }
}

impl Drop for EnetEndpoint {
    fn drop(&mut self) {
        // SAFETY: the host is live, and this is its last use.
        unsafe { (self.api.host_destroy)(self.host) };
    }
}
