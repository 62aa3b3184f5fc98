//! A TCP socket with a route to a gateway, by the calls that `Hawser.Sockets` makes.

use std::ffi::{CString, c_char};
use std::io::{self, ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::ptr;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use hawser::ffi::{
    HAWSER_OK, HAWSER_SOCKET_WOULD_BLOCK, HawserHandle as Handle, HawserSocket as Socket,
    HawserSocketAddress as Address, HawserSocketState, HawserSocketStatus as SocketStatus,
    HawserStatus as Status,
};

use super::HawserEndpoint;
use super::api::Api;
use crate::peers::{Client, Settings, byte_stream};

const CONNECT_WAIT_MS: u32 = 100;

type Route =
    unsafe extern "C" fn(Handle, Socket, &Address, *const c_char, *const u8, u32) -> SocketStatus;
type Send =
    unsafe extern "C" fn(Handle, Socket, *const u8, u32, *const Address, &mut u32) -> SocketStatus;
type Receive =
    unsafe extern "C" fn(Handle, Socket, *mut u8, u32, u32, *mut Address, &mut u32) -> SocketStatus;

/// Apart from [`Api`], so that a library without these exports can run the rest.
struct SocketApi {
    create_set: extern "C" fn(&mut Handle) -> Status,
    attach: extern "C" fn(Handle, Handle) -> Status,
    wait: unsafe extern "C" fn(Handle, u32, *mut Socket, u32, &mut u32) -> Status,
    destroy_set: extern "C" fn(Handle) -> Status,
    open: extern "C" fn(Handle, u32, u32, &mut Socket) -> SocketStatus,
    route: Route,
    connect: extern "C" fn(Handle, Socket, &Address) -> SocketStatus,
    state: extern "C" fn(Handle, Socket, &mut HawserSocketState) -> SocketStatus,
    send: Send,
    receive: Receive,
}

impl SocketApi {
    fn get() -> Result<&'static Self> {
        static API: LazyLock<Result<SocketApi>> = LazyLock::new(SocketApi::load);
        API.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn load() -> Result<Self> {
        let library = &Api::get()?.library;
        // SAFETY: the types are those of the header, and the library is never unloaded.
        unsafe {
            Ok(Self {
                create_set: *library
                    .get("hawser_sockets_create")
                    .context("the library has no sockets")?,
                attach: *library.get("hawser_sockets_attach")?,
                wait: *library.get("hawser_sockets_wait")?,
                destroy_set: *library.get("hawser_sockets_destroy")?,
                open: *library.get("hawser_socket_open")?,
                route: *library.get("hawser_socket_route")?,
                connect: *library.get("hawser_socket_connect")?,
                state: *library.get("hawser_socket_state")?,
                send: *library.get("hawser_socket_send")?,
                receive: *library.get("hawser_socket_receive")?,
            })
        }
    }
}

/// `gateway` is `host:port#KEY`. Returns once it is connected.
pub fn connect(server: SocketAddr, gateway: &str, message_size: usize) -> Result<Client> {
    let socket = RoutedSocket::open()?;
    socket.connect(&server.into(), gateway).context("cannot connect through the gateway")?;
    Ok(byte_stream::client(socket, message_size))
}

/// As in a game, it has a set and an endpoint to itself.
struct RoutedSocket {
    api: &'static SocketApi,
    endpoint: HawserEndpoint,
    set: Handle,
    id: Socket,
}

impl RoutedSocket {
    fn open() -> Result<Self> {
        let (api, mut set) = (SocketApi::get()?, 0);
        let endpoint = HawserEndpoint::create(1, 0, Settings::default())?;
        endpoint.api.check((api.create_set)(&mut set))?;
        let mut socket = Self { api, endpoint, set, id: 0 };
        socket.endpoint.api.check((api.attach)(set, socket.endpoint.handle))?;
        check((api.open)(set, 4, 0, &mut socket.id))?;
        Ok(socket)
    }

    fn connect(&self, server: &Address, gateway: &str) -> Result<()> {
        let (&Self { api, set, id, .. }, gateway) = (self, CString::new(gateway)?);
        // SAFETY: the gateway is NUL-terminated, and the token may be null.
        check(unsafe { (api.route)(set, id, server, gateway.as_ptr(), ptr::null(), 0) })?;
        let connection = (api.connect)(set, id, server);
        let mut state = HawserSocketState { connection, ..HawserSocketState::default() };
        while state.connection == HAWSER_SOCKET_WOULD_BLOCK {
            self.wait(CONNECT_WAIT_MS)?;
            check((api.state)(set, id, &mut state))?;
        }
        Ok(check(state.connection)?)
    }

    /// Lets the socket hear from its gateway.
    fn wait(&self, timeout_ms: u32) -> Result<()> {
        // SAFETY: there is room for one socket.
        self.endpoint.api.check(unsafe { (self.api.wait)(self.set, timeout_ms, &mut 0, 1, &mut 0) })
    }
}

impl Read for RoutedSocket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait(0).map_err(io::Error::other)?;
        let (size, buffer, mut count) = (buffer.len() as u32, buffer.as_mut_ptr(), 0);
        // SAFETY: the buffer has the size given, and the sender may be null.
        check(unsafe {
            (self.api.receive)(self.set, self.id, buffer, size, 0, ptr::null_mut(), &mut count)
        })?;
        Ok(count as usize)
    }
}

impl Write for RoutedSocket {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let (length, data, mut count) = (data.len() as u32, data.as_ptr(), 0);
        // SAFETY: the data has the length given, and the address may be null.
        check(unsafe {
            (self.api.send)(self.set, self.id, data, length, ptr::null(), &mut count)
        })?;
        Ok(count as usize)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for RoutedSocket {
    fn drop(&mut self) {
        if let Err(error) = self.endpoint.api.check((self.api.destroy_set)(self.set)) {
            eprintln!("hawser_sockets_destroy failed: {error}");
        }
    }
}

fn check(status: SocketStatus) -> io::Result<()> {
    match status {
        HAWSER_OK => Ok(()),
        HAWSER_SOCKET_WOULD_BLOCK => Err(ErrorKind::WouldBlock.into()),
        _ => Err(io::Error::other(format!("socket error {status}"))),
    }
}
