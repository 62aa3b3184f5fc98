//! A UDP relay on loopback that puts a seeded bad link between one client and its server.

use std::io::IoSliceMut;
use std::net::{Ipv4Addr, UdpSocket};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail};
use hawser::LinkConfig;
use hawser::testing::{OneWayLink, Trace};
use nix::errno::Errno;
use nix::sys::socket::{ControlMessageOwned, MsgFlags, SockaddrIn, recvmsg, setsockopt, sockopt};
use nix::sys::time::TimeSpec;
use socket2::{Domain, Socket, Type};

use crate::scenarios::flow::HEADER_SIZE;

pub const CLIENT: usize = 0;
pub const SERVER: usize = 1;
const RECEIVE_BUFFER_SIZE: usize = 4 << 20;
const PORT_DRAWS: usize = 100;
const MAX_DATAGRAM_SIZE: usize = 1 << 16;
pub const TOLERATED_LATENESS: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Default)]
pub struct Punctuality {
    pub released: u64,
    /// More than [`TOLERATED_LATENESS`] after the link let them go.
    pub late: u64,
}

pub struct Relay {
    socket: UdpSocket,
    /// Hawser's client tries TCP on the same number when UDP stalls. This holds that port without
    /// listening, so the client is refused and stays on the link.
    _tcp_port: Socket,
    epoch: Instant,
    /// By receiver, as are the ports.
    links: [OneWayLink; 2],
    ports: [Option<u16>; 2],
    offered_bytes: [usize; 2],
    punctuality: Punctuality,
    datagram: Vec<u8>,
    control: Vec<u8>,
}

impl Relay {
    pub fn new(server_port: u16, link: LinkConfig) -> Result<Self> {
        let (socket, _tcp_port) = bind().context("cannot open a relay")?;
        setsockopt(&socket, sockopt::RcvBuf, &RECEIVE_BUFFER_SIZE)?;
        setsockopt(&socket, sockopt::ReceiveTimestampns, &true)?;
        Ok(Self {
            socket,
            _tcp_port,
            epoch: Instant::now(),
            links: both_ways(link),
            ports: [None, Some(server_port)],
            offered_bytes: [0; 2],
            punctuality: Punctuality::default(),
            datagram: vec![0; MAX_DATAGRAM_SIZE],
            control: nix::cmsg_space!(TimeSpec),
        })
    }

    /// Gives the links the capacity of these traces: the downlink's and then the uplink's.
    pub fn follow(&mut self, traces: [Trace; 2]) {
        self.links
            .iter_mut()
            .zip(traces)
            .for_each(|(link, trace)| link.follow(Duration::ZERO, trace));
    }

    /// For the client to connect to.
    pub fn port(&self) -> Result<u16> {
        Ok(self.socket.local_addr()?.port())
    }

    pub fn elapsed(&self) -> Duration {
        self.epoch.elapsed()
    }

    /// By receiver, with headers, and whether or not they got through.
    pub fn offered_bytes(&self) -> [usize; 2] {
        self.offered_bytes
    }

    pub fn punctuality(&self) -> Punctuality {
        self.punctuality
    }

    pub fn make_perfect(&mut self) {
        self.links = both_ways(LinkConfig::default());
    }

    /// Takes in what was sent, and passes on what is due.
    pub fn serve(&mut self) -> Result<()> {
        while let Some((port, length, sent_at)) = self.receive()? {
            let receiver = if self.ports[SERVER] == Some(port) {
                CLIENT
            } else if *self.ports[CLIENT].get_or_insert(port) == port {
                SERVER
            } else {
                continue;
            };
            self.offered_bytes[receiver] += length + HEADER_SIZE;
            self.links[receiver].send(sent_at, &self.datagram[..length]);
        }
        let now = self.elapsed();
        for (link, port) in self.links.iter_mut().zip(self.ports) {
            let Some(port) = port else { continue };
            loop {
                let due = link.next_arrival();
                let Some(datagram) = link.poll_arrived(now) else { break };
                self.socket.send_to(datagram, (Ipv4Addr::LOCALHOST, port))?;
                self.punctuality.released += 1;
                self.punctuality.late += u64::from(now - due > TOLERATED_LATENESS);
            }
        }
        Ok(())
    }

    /// The sender's port, the length, and the kernel's time for the datagram, so that its wait in
    /// the socket is part of the link's delay.
    fn receive(&mut self) -> Result<Option<(u16, usize, Duration)>> {
        let (socket, buffers) =
            (self.socket.as_raw_fd(), &mut [IoSliceMut::new(&mut self.datagram)]);
        let control = Some(&mut self.control[..]);
        let message = match recvmsg::<SockaddrIn>(socket, buffers, control, MsgFlags::MSG_DONTWAIT)
        {
            Err(Errno::EAGAIN | Errno::EINTR) => return Ok(None),
            result => result.context("the relay cannot receive")?,
        };
        let stamp = message.cmsgs()?.find_map(|control| match control {
            ControlMessageOwned::ScmTimestampns(stamp) => Some(Duration::from(stamp)),
            _ => None,
        });
        let stamp = SystemTime::UNIX_EPOCH + stamp.context("a datagram has no timestamp")?;
        // In this order, a stall between the two clocks cannot shorten the delay.
        let age = stamp.elapsed().unwrap_or_default();
        let sent_at = self.epoch.elapsed().saturating_sub(age);
        let port = message.address.context("a datagram has no sender")?.port();
        Ok(Some((port, message.bytes, sent_at)))
    }
}

fn bind() -> Result<(UdpSocket, Socket)> {
    for _ in 0..PORT_DRAWS {
        let udp = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        let tcp = Socket::new(Domain::IPV4, Type::STREAM, None)?;
        if tcp.bind(&udp.local_addr()?.into()).is_ok() {
            return Ok((udp, tcp));
        }
    }
    bail!("no port is free for both UDP and TCP")
}

fn both_ways(link: LinkConfig) -> [OneWayLink; 2] {
    [0, 1].map(|receiver| OneWayLink::new(link, receiver))
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn it_delays_both_ways_and_counts_what_it_drops() {
        let [client, server] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
        let mut link = LinkConfig::default();
        (link.delay, link.max_packet_size) = (Duration::from_millis(20), Some(4));
        let mut relay = Relay::new(server.local_addr().unwrap().port(), link).unwrap();
        let address = (Ipv4Addr::LOCALHOST, relay.port().unwrap());
        for (sender, receiver) in [(&client, &server), (&server, &client)] {
            receiver.set_nonblocking(true).unwrap();
            let (start, mut buffer) = (Instant::now(), [0; 16]);
            sender.send_to(b"too long", address).unwrap();
            sender.send_to(b"ahoy", address).unwrap();
            while receiver.recv(&mut buffer).is_err() {
                assert!(start.elapsed() < Duration::from_secs(5));
                relay.serve().unwrap();
                thread::yield_now();
            }
            assert!(buffer.starts_with(b"ahoy") && start.elapsed() >= link.delay);
        }
        assert_eq!(relay.offered_bytes(), [8 + 4 + 2 * HEADER_SIZE; 2]);
        assert!(std::net::TcpListener::bind(address).is_err(), "its TCP port is free");
    }
}
