//! `sendmmsg` with segmentation offload and a source address, which no crate offers together.

use std::io;
use std::mem::zeroed;
use std::net::SocketAddr;
use std::os::fd::AsRawFd;

use arrayvec::ArrayVec;
use mio::net::UdpSocket;
use quinn_udp::UdpSocketState;
use socket2::{Domain, Socket, Type};

use super::control::{Control, set_option};
use crate::base::datagrams::Run;

const CAPACITY: usize = 64;

/// By default Linux forbids routers to split a datagram, and counts on their telling it so.
pub fn set_fragmenting(socket: &UdpSocket, may_fragment: bool) {
    if may_fragment {
        set_option(socket, libc::IPPROTO_IP, libc::IP_MTU_DISCOVER, libc::IP_PMTUDISC_DONT);
    } else {
        set_option(socket, libc::IPPROTO_IP, libc::IP_MTU_DISCOVER, libc::IP_PMTUDISC_PROBE);
        set_option(socket, libc::IPPROTO_IPV6, libc::IPV6_MTU_DISCOVER, libc::IPV6_PMTUDISC_PROBE);
        set_option(socket, libc::IPPROTO_IPV6, libc::IPV6_DONTFRAG, 1);
    }
}

/// Sets the options that batching needs. quinn-udp's own include timestamps, which slow every
/// packet and cannot be switched off again, so it is shown another socket.
pub fn enable_batching(socket: &UdpSocket, local: SocketAddr) -> Option<UdpSocketState> {
    let stand_in = Socket::new(Domain::for_address(local), Type::DGRAM, None).ok()?;
    let state = UdpSocketState::new((&stand_in).into()).ok()?;
    set_option(socket, libc::SOL_UDP, libc::UDP_GRO, 1);
    if local.ip().is_unspecified() {
        set_option(socket, libc::IPPROTO_IP, libc::IP_PKTINFO, local.is_ipv4().into());
        set_option(socket, libc::IPPROTO_IPV6, libc::IPV6_RECVPKTINFO, 1);
    }
    Some(state)
}

/// An address as the kernel takes it. A `SockAddr` is four times as large, and each send would copy it.
enum Name {
    V4(libc::sockaddr_in),
    V6(libc::sockaddr_in6),
}

impl From<SocketAddr> for Name {
    fn from(address: SocketAddr) -> Self {
        match address {
            SocketAddr::V4(address) => Self::V4(libc::sockaddr_in {
                sin_family: libc::AF_INET as _,
                sin_port: address.port().to_be(),
                sin_addr: libc::in_addr { s_addr: address.ip().to_bits().to_be() },
                sin_zero: [0; 8],
            }),
            SocketAddr::V6(address) => Self::V6(libc::sockaddr_in6 {
                sin6_family: libc::AF_INET6 as _,
                sin6_port: address.port().to_be(),
                sin6_flowinfo: address.flowinfo(),
                sin6_addr: libc::in6_addr { s6_addr: address.ip().octets() },
                sin6_scope_id: address.scope_id(),
            }),
        }
    }
}

struct Entry<'a> {
    run: &'a Run,
    bytes: &'a [u8],
    destination: Name,
    vector: libc::iovec,
    control: Control,
}

/// Gathers sends for one system call.
pub struct SendBatch<'a, F> {
    socket: &'a UdpSocket,
    /// May fail in the system call's place.
    check: F,
    entries: ArrayVec<Entry<'a>, CAPACITY>,
}

impl<'a, F: Fn() -> io::Result<()>> SendBatch<'a, F> {
    pub fn new(socket: &'a UdpSocket, check: F) -> Self {
        Self { socket, check, entries: ArrayVec::new() }
    }

    /// `bytes` is all of `run`, or one of its datagrams.
    pub fn push(
        &mut self,
        destination: SocketAddr,
        run: &'a Run,
        bytes: &'a [u8],
        on_error: &mut impl FnMut(&Run, &[u8], io::Error),
    ) {
        if self.entries.is_full() {
            self.flush(on_error);
        }
        let mut control = Control::default();
        if bytes.len() > run.segment_size {
            control.push(libc::SOL_UDP, libc::UDP_SEGMENT, run.segment_size as u16);
        }
        if let Some(source) = run.path.local_ip {
            control.push_source(source);
        }
        let vector =
            libc::iovec { iov_base: bytes.as_ptr().cast_mut().cast(), iov_len: bytes.len() };
        self.entries.push(Entry { run, bytes, destination: destination.into(), vector, control });
    }

    pub fn flush(&mut self, on_error: &mut impl FnMut(&Run, &[u8], io::Error)) {
        let mut headers = ArrayVec::<_, CAPACITY>::new();
        self.entries.iter().for_each(|entry| headers.push(entry.header()));
        let mut done = 0;
        while done < headers.len() {
            let rest = &mut headers[done..];
            let sent = (self.check)().and_then(|()| {
                // SAFETY: the headers point into `entries`, which is not touched until this loop
                // ends, and the kernel only reads through those pointers.
                let sent = unsafe {
                    libc::sendmmsg(self.socket.as_raw_fd(), rest.as_mut_ptr(), rest.len() as _, 0)
                };
                if sent < 1 { Err(io::Error::last_os_error()) } else { Ok(sent as usize) }
            });
            done += sent.unwrap_or_else(|error| {
                let Entry { run, bytes, .. } = self.entries[done];
                on_error(run, bytes, error);
                1
            });
        }
        self.entries.clear();
    }
}

impl Entry<'_> {
    fn header(&self) -> libc::mmsghdr {
        // SAFETY: all zeroes is a valid `mmsghdr`, whose private padding differs between C libraries.
        let mut header: libc::mmsghdr = unsafe { zeroed() };
        let message = &mut header.msg_hdr;
        (message.msg_name, message.msg_namelen) = match &self.destination {
            Name::V4(name) => ((&raw const *name).cast_mut().cast(), size_of_val(name) as _),
            Name::V6(name) => ((&raw const *name).cast_mut().cast(), size_of_val(name) as _),
        };
        message.msg_iov = (&raw const self.vector).cast_mut();
        message.msg_iovlen = 1;
        let control = self.control.bytes();
        if !control.is_empty() {
            message.msg_control = control.as_ptr().cast_mut().cast();
            message.msg_controllen = control.len() as _;
        }
        header
    }
}
