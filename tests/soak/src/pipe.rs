//! One TCP connection through a relay.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpStream};

use socket2::{Domain, Socket, Type};

pub struct Pipe {
    ends: [TcpStream; 2],
    /// What each end has sent and the other has yet to take. `None` once it has sent its last.
    held: [Option<Vec<u8>>; 2],
}

impl Pipe {
    /// `None` while the server is restarting.
    pub fn open(client: TcpStream, from: Ipv4Addr, server: SocketAddr) -> Option<Self> {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.bind(&SocketAddr::from((from, 0)).into()).unwrap();
        socket.connect(&server.into()).ok()?;
        let ends = [client, socket.into()];
        for end in &ends {
            end.set_nonblocking(true).and(end.set_nodelay(true)).ok()?;
        }
        Some(Self { ends, held: [Some(Vec::new()), Some(Vec::new())] })
    }

    /// Says whether it is still in use.
    pub fn pump(&mut self, buffer: &mut [u8]) -> bool {
        for (sender, held) in self.held.iter_mut().enumerate() {
            let (from, to) = (&self.ends[sender], &self.ends[1 - sender]);
            if held.take_if(|held| !pass(from, to, held, buffer)).is_some() {
                // It fails if that end is gone too.
                let _ = to.shutdown(Shutdown::Write);
            }
        }
        self.held.iter().any(Option::is_some)
    }
}

/// Says whether more may come.
fn pass(mut from: &TcpStream, mut to: &TcpStream, held: &mut Vec<u8>, buffer: &mut [u8]) -> bool {
    loop {
        let step = if held.is_empty() {
            from.read(buffer).inspect(|&size| held.extend(&buffer[..size]))
        } else {
            to.write(held).inspect(|&size| drop(held.drain(..size)))
        };
        match step {
            Ok(0) => return false,
            Ok(_) => {}
            Err(error) => return error.kind() == ErrorKind::WouldBlock,
        }
    }
}
