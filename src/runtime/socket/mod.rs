//! A UDP socket that moves datagrams in batches where the system can, and one by one elsewhere.

#[cfg(any(target_os = "linux", target_os = "android"))]
#[allow(unsafe_code)]
mod linux;

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr};

use arrayvec::ArrayVec;
use mio::{Interest, Registry, Token};
use quinn_udp::{BATCH_SIZE, RecvMeta, UdpSocketState};
use socket2::{Domain, Socket, Type};

use crate::base::datagrams::{Arrived, Path, Run};

/// The system grants what its own limits allow.
const KERNEL_BUFFER_SIZE: usize = 4 << 20;
/// Holds the largest datagram, or the most that receive offload joins together. The odd size
/// keeps the buffers from competing for the same places in the CPU's cache.
const RECEIVE_BUFFER_SIZE: usize = (64 << 10) + 192;
/// How much is read before the driver gets to answer.
const READS_PER_TURN: usize = 16;
const BYTES_PER_TURN: usize = 512 << 10;

/// Zeroed pages take no memory until they are written, so small datagrams touch few of them.
pub struct ReceiveBuffers(Vec<u8>);

impl ReceiveBuffers {
    pub fn new() -> Self {
        Self(vec![0; BATCH_SIZE * RECEIVE_BUFFER_SIZE])
    }
}

pub struct UdpSocket {
    socket: mio::net::UdpSocket,
    index: u8,
    local: SocketAddr,
    is_dual_stack: bool,
    pub is_listening: bool,
    /// `None` where the system refused the options that batching needs, as Wine does.
    batching: Option<UdpSocketState>,
    /// For so many more batches, segmentation offload is taken not to work.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    unsegmented_batches: std::cell::Cell<u16>,
}

impl UdpSocket {
    /// `may_fragment` lets IP split datagrams that are larger than the path carries.
    pub fn bind(address: SocketAddr, index: u8, may_fragment: bool) -> io::Result<Self> {
        let (socket, is_dual_stack) = open(address, Type::DGRAM)?;
        let _ = socket.set_recv_buffer_size(KERNEL_BUFFER_SIZE);
        let _ = socket.set_send_buffer_size(KERNEL_BUFFER_SIZE);
        socket.bind(&address.into())?;

        let socket = mio::net::UdpSocket::from_std(socket.into());
        let local = socket.local_addr()?;
        #[cfg(any(target_os = "linux", target_os = "android"))]
        let batching = linux::enable_batching(&socket, local, may_fragment);
        // quinn-udp forbids fragments.
        #[cfg(not(any(target_os = "linux", target_os = "android")))]
        let batching =
            (!may_fragment).then(|| UdpSocketState::new((&socket).into()).ok()).flatten();
        Ok(Self {
            socket,
            index,
            local,
            is_dual_stack,
            is_listening: false,
            batching,
            #[cfg(any(target_os = "linux", target_os = "android"))]
            unsegmented_batches: Default::default(),
        })
    }

    pub fn set_watched(&mut self, registry: &Registry, is_watched: bool) -> io::Result<()> {
        match is_watched {
            true => {
                registry.register(&mut self.socket, Token(self.index.into()), Interest::READABLE)
            }
            false => registry.deregister(&mut self.socket),
        }
    }

    pub fn local_address(&self) -> SocketAddr {
        self.local
    }

    pub fn can_reach(&self, remote: SocketAddr) -> bool {
        let local = self.local.ip();
        (local.is_ipv4() == remote.is_ipv4() || self.is_dual_stack)
            && (local.is_unspecified() || local.is_loopback() == remote.ip().is_loopback())
    }

    /// Passes on what has arrived. Returns true if it stopped before the socket was empty.
    pub fn receive(
        &self,
        buffers: &mut ReceiveBuffers,
        mut handle: impl FnMut(&mut [Arrived<'_>]),
    ) -> bool {
        let mut metas = [RecvMeta::default(); BATCH_SIZE];
        let mut bytes = 0;
        for _ in 0..READS_PER_TURN {
            let count = match self.read(buffers, &mut metas) {
                Ok(count) => count,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return false,
                // Such errors report an earlier send, to some other peer.
                Err(error) if is_passing(&error) => continue,
                Err(_) => return false,
            };
            let mut batch = ArrayVec::<_, { Arrived::BATCH }>::new();
            for (meta, buffer) in
                metas[..count].iter().zip(buffers.0.chunks_mut(RECEIVE_BUFFER_SIZE))
            {
                let remote = canonical(meta.addr);
                let local_ip = meta.dst_ip.filter(|_| self.local.ip().is_unspecified());
                let path = Path {
                    remote,
                    local_ip,
                    socket: Some(self.index),
                    is_listening: self.is_listening,
                };
                // An empty datagram is still a datagram.
                let empty = (meta.len == 0).then_some(&mut [][..]);
                for datagram in buffer[..meta.len].chunks_mut(meta.stride.max(1)).chain(empty) {
                    if batch.is_full() {
                        handle(&mut batch);
                        batch.clear();
                    }
                    batch.push(Arrived { path, bytes: datagram });
                }
                bytes += meta.len;
            }
            handle(&mut batch);
            // Only Linux promises that a short batch has emptied the socket.
            if cfg!(target_os = "linux") && self.batching.is_some() && count < BATCH_SIZE {
                return false;
            }
            if bytes >= BYTES_PER_TURN {
                break;
            }
        }
        true
    }

    fn read(
        &self,
        buffers: &mut ReceiveBuffers,
        metas: &mut [RecvMeta; BATCH_SIZE],
    ) -> io::Result<usize> {
        let Some(batching) = &self.batching else {
            (metas[0].len, metas[0].addr) =
                self.socket.recv_from(&mut buffers.0[..RECEIVE_BUFFER_SIZE])?;
            metas[0].stride = metas[0].len;
            return Ok(1);
        };
        let mut chunks = buffers.0.chunks_mut(RECEIVE_BUFFER_SIZE);
        let mut slices: [_; BATCH_SIZE] =
            std::array::from_fn(|_| IoSliceMut::new(chunks.next().unwrap_or_default()));
        self.socket.try_io(|| batching.recv((&self.socket).into(), &mut slices, metas))
    }

    /// Sends without waiting, and returns how many datagrams the system refused. To the protocols
    /// those are losses like any other.
    pub fn send<'a>(&self, runs: impl Iterator<Item = (&'a Run, &'a [u8])>) -> u64 {
        match &self.batching {
            Some(batching) => self.send_batched(batching, runs),
            None => runs.map(|(run, bytes)| self.send_plainly(run, bytes)).sum(),
        }
    }

    #[cfg(any(target_os = "linux", target_os = "android"))]
    fn send_batched<'a>(
        &self,
        batching: &UdpSocketState,
        runs: impl Iterator<Item = (&'a Run, &'a [u8])>,
    ) -> u64 {
        let pause = self.unsegmented_batches.get();
        self.unsegmented_batches.set(pause.saturating_sub(1));
        let can_segment = pause == 0 && batching.max_gso_segments() > 1;
        let mut refused = 0;
        let mut on_error = |run: &Run, bytes: &[u8], error| {
            let refused_again = self.retry_plainly(run, bytes, &error);
            if refused_again == 0 && bytes.len() > run.segment_size {
                self.unsegmented_batches.set(1000);
            }
            refused += refused_again;
        };
        let mut batch = linux::SendBatch::new(&self.socket);
        for (run, bytes) in runs {
            let destination = self.destination(run.path.remote);
            if can_segment {
                batch.push(destination, run, bytes, &mut on_error);
            } else {
                run.split(bytes)
                    .for_each(|datagram| batch.push(destination, run, datagram, &mut on_error));
            }
        }
        batch.flush(&mut on_error);
        refused
    }

    /// Here the only gain over a plain send is that it leaves from the address that was dialled.
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    fn send_batched<'a>(
        &self,
        batching: &UdpSocketState,
        runs: impl Iterator<Item = (&'a Run, &'a [u8])>,
    ) -> u64 {
        let send = |run: &Run, contents: &[u8]| {
            let (destination, src_ip) = (self.destination(run.path.remote), run.path.local_ip);
            let transmit = quinn_udp::Transmit {
                destination,
                ecn: None,
                contents,
                segment_size: None,
                src_ip,
            };
            let sent = batching.try_send((&self.socket).into(), &transmit);
            sent.map_or_else(|error| self.retry_plainly(run, contents, &error), |()| 0)
        };
        runs.flat_map(|(run, bytes)| run.split(bytes).map(move |datagram| send(run, datagram)))
            .sum()
    }

    /// Some kernels and drivers reject control messages or segmentation, and a datagram to a
    /// broadcast address cannot be answered from it. Nothing is remembered, so that one such
    /// failure cannot take batching from every peer.
    fn retry_plainly(&self, run: &Run, bytes: &[u8], error: &io::Error) -> u64 {
        match error.kind() {
            ErrorKind::WouldBlock => run.split(bytes).count() as u64,
            _ => self.send_plainly(run, bytes),
        }
    }

    fn send_plainly(&self, run: &Run, bytes: &[u8]) -> u64 {
        let destination = self.destination(run.path.remote);
        run.split(bytes)
            .filter(|datagram| self.socket.send_to(datagram, destination).is_err())
            .count() as u64
    }

    /// An IPv6 socket names IPv4 peers by their mapped addresses.
    fn destination(&self, remote: SocketAddr) -> SocketAddr {
        match remote.ip() {
            IpAddr::V4(ip) if self.local.is_ipv6() => {
                SocketAddr::new(ip.to_ipv6_mapped().into(), remote.port())
            }
            _ => remote,
        }
    }
}

/// A socket that does not block, for binding to `address`. The IPv6 wildcard takes IPv4 too where
/// it can, and the flag says whether it does.
pub fn open(address: SocketAddr, kind: Type) -> io::Result<(Socket, bool)> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    socket.set_nonblocking(true)?;
    let is_dual_stack =
        address.is_ipv6() && address.ip().is_unspecified() && socket.set_only_v6(false).is_ok();
    Ok((socket, is_dual_stack))
}

/// An IPv4 peer of a dual-stack socket under its own name.
pub fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

fn is_passing(error: &io::Error) -> bool {
    use ErrorKind::{
        ConnectionRefused, ConnectionReset, HostUnreachable, Interrupted, NetworkUnreachable,
    };
    matches!(
        error.kind(),
        ConnectionRefused | ConnectionReset | HostUnreachable | Interrupted | NetworkUnreachable
    )
}

#[cfg(test)]
mod tests;
