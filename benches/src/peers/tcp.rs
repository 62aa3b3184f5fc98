//! The kernel's TCP at its best for small messages: no Nagle, and BBR if it is to be had.

use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use mio::net::TcpListener;
use mio::{Events, Interest, Poll, Token, Waker};
use socket2::{Domain, Socket, Type};

use super::Client;
use super::byte_stream::{self, unless_blocked};

const BACKLOG: i32 = 4096;
/// A connection's token is its index.
const LISTENER: Token = Token(usize::MAX - 1);
const STOP: Token = Token(usize::MAX - 2);

fn open() -> io::Result<Socket> {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None)?;
    socket.set_tcp_nodelay(true)?;
    // A kernel without it keeps its default, and the report says which that is.
    let _ = socket.set_tcp_congestion(b"bbr");
    Ok(socket)
}

/// The name of the algorithm that this module's sockets get.
pub fn congestion_control() -> Result<String> {
    Ok(String::from_utf8(open()?.tcp_congestion()?)?.trim_end_matches('\0').to_owned())
}

/// Returns once it is connected.
pub fn connect(server: SocketAddr, message_size: usize) -> Result<Client> {
    let socket = open()?;
    socket.connect(&server.into())?;
    socket.set_nonblocking(true)?;
    Ok(byte_stream::client(TcpStream::from(socket), message_size))
}

/// An ordinary server: one thread that writes back whatever it reads, as soon as it can.
pub struct EchoServer {
    pub address: SocketAddr,
    stop: Waker,
    thread: Option<JoinHandle<()>>,
}

impl EchoServer {
    pub fn start(ip: IpAddr) -> Result<Self> {
        // Its connections inherit its options.
        let socket = open()?;
        socket.bind(&SocketAddr::new(ip, 0).into())?;
        socket.listen(BACKLOG)?;
        socket.set_nonblocking(true)?;
        let (mut listener, poll) = (TcpListener::from_std(socket.into()), Poll::new()?);
        poll.registry().register(&mut listener, LISTENER, Interest::READABLE)?;
        let (address, stop) = (listener.local_addr()?, Waker::new(poll.registry(), STOP)?);
        let thread = thread::spawn(move || {
            if let Err(error) = serve(&listener, poll) {
                eprintln!("The TCP echo server failed: {error}");
            }
        });
        Ok(Self { address, stop, thread: Some(thread) })
    }
}

impl Drop for EchoServer {
    fn drop(&mut self) {
        if let (Ok(()), Some(thread)) = (self.stop.wake(), self.thread.take()) {
            // A panic has reported itself.
            let _ = thread.join();
        }
    }
}

fn serve(listener: &TcpListener, mut poll: Poll) -> io::Result<()> {
    let (mut events, mut streams) = (Events::with_capacity(1024), Vec::new());
    let mut buffer = [0; 4096];
    loop {
        match poll.poll(&mut events, None) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            outcome => outcome?,
        }
        for event in &events {
            match event.token() {
                STOP => return Ok(()),
                LISTENER => {
                    while let Some((mut stream, _)) = unless_blocked(listener.accept())? {
                        let token = Token(streams.len());
                        poll.registry().register(&mut stream, token, Interest::READABLE)?;
                        streams.push(Some(stream));
                    }
                }
                // If that closes a connection early, its client fails the run.
                Token(index) => {
                    streams[index].take_if(|stream| echo(stream, &mut buffer).is_err());
                }
            }
        }
    }
}

/// A run's messages are too few to fill a socket's send buffer, so a full one is an error.
fn echo(stream: &mut (impl Read + Write), buffer: &mut [u8]) -> io::Result<()> {
    while let Some(count) = unless_blocked(stream.read(buffer))? {
        stream.write_all(&buffer[..count])?;
        if count < buffer.len() {
            break;
        }
    }
    Ok(())
}
