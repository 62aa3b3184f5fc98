//! The part of ENet 1.3's C API that the benchmark uses. It is loaded at run time, so that the
//! workspace builds without ENet.

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use libloading::Library;

const LIBRARY_NAME: &str = "libenet.so.7";

pub const MAX_PEERS: u32 = 4095;
pub const PACKET_FLAG_RELIABLE: u32 = 1;
/// Without it, a packet that needs fragments is sent reliably.
pub const PACKET_FLAG_UNRELIABLE_FRAGMENT: u32 = 8;
pub const SOCKOPT_RCVBUF: c_int = 3;
pub const SOCKOPT_SNDBUF: c_int = 4;
pub const EVENT_CONNECT: c_int = 1;
pub const EVENT_RECEIVE: c_int = 3;
pub const THROTTLE_INTERVAL_MS: u32 = 5000;
pub const THROTTLE_SCALE: u32 = 32;

#[repr(C)]
pub struct Address {
    /// In network byte order, unlike the port.
    pub host: u32,
    pub port: u16,
}

/// The first fields of `ENetHost`.
#[repr(C)]
pub struct Host {
    pub socket: c_int,
    pub address: Address,
}

/// The first fields of `ENetPeer`.
#[repr(C)]
pub struct Peer {
    dispatch_list: [*mut c_void; 2],
    host: *mut Host,
    outgoing_id: u16,
    /// The peer's index in its host.
    pub incoming_id: u16,
}

#[repr(C)]
pub struct Packet {
    pub reference_count: usize,
    flags: u32,
    pub data: *mut u8,
    pub length: usize,
    pub on_free: Option<unsafe extern "C" fn(*mut Packet)>,
    pub user_data: *const c_void,
}

#[derive(Default)]
#[repr(C)]
pub struct Event {
    pub kind: c_int,
    pub peer: *mut Peer,
    channel: u8,
    data: u32,
    pub packet: *mut Packet,
}

pub struct Api {
    pub host_create: unsafe extern "C" fn(*const Address, usize, usize, u32, u32) -> *mut Host,
    pub host_destroy: unsafe extern "C" fn(*mut Host),
    pub host_connect: unsafe extern "C" fn(*mut Host, *const Address, usize, u32) -> *mut Peer,
    pub host_service: unsafe extern "C" fn(*mut Host, *mut Event, u32) -> c_int,
    pub host_check_events: unsafe extern "C" fn(*mut Host, *mut Event) -> c_int,
    pub host_flush: unsafe extern "C" fn(*mut Host),
    pub packet_create: unsafe extern "C" fn(*const u8, usize, u32) -> *mut Packet,
    pub packet_destroy: unsafe extern "C" fn(*mut Packet),
    pub peer_send: unsafe extern "C" fn(*mut Peer, u8, *mut Packet) -> c_int,
    pub peer_throttle_configure: unsafe extern "C" fn(*mut Peer, u32, u32, u32),
    pub socket_set_option: unsafe extern "C" fn(c_int, c_int, c_int) -> c_int,
    _library: Library,
}

impl Api {
    pub fn get() -> Result<&'static Self> {
        static API: LazyLock<Result<Api>> = LazyLock::new(Api::load);
        API.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn load() -> Result<Self> {
        // SAFETY: ENet runs no code when loaded, and the types are those of its header.
        unsafe {
            let library = Library::new(LIBRARY_NAME)
                .context("cannot load ENet; on Debian and Ubuntu, install libenet-dev")?;
            let initialize = *library.get::<unsafe extern "C" fn() -> c_int>("enet_initialize")?;
            ensure!(initialize() == 0, "enet_initialize failed");
            Ok(Self {
                host_create: *library.get("enet_host_create")?,
                host_destroy: *library.get("enet_host_destroy")?,
                host_connect: *library.get("enet_host_connect")?,
                host_service: *library.get("enet_host_service")?,
                host_check_events: *library.get("enet_host_check_events")?,
                host_flush: *library.get("enet_host_flush")?,
                packet_create: *library.get("enet_packet_create")?,
                packet_destroy: *library.get("enet_packet_destroy")?,
                peer_send: *library.get("enet_peer_send")?,
                peer_throttle_configure: *library.get("enet_peer_throttle_configure")?,
                socket_set_option: *library.get("enet_socket_set_option")?,
                _library: library,
            })
        }
    }
}
