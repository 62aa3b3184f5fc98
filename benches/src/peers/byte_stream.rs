//! Messages of one size on a stream of bytes, which may merge and split them.

use std::io::{self, ErrorKind, Read, Write};

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::{Client, Connection, Endpoint, OnMessage};

const ONLY_CONNECTION: Connection = Connection(0);

/// Makes a client that receives pieces of a stream hand over whole messages.
pub fn reassembling((inner, connection): Client, message_size: usize) -> Client {
    (Box::new(Reassembler { inner, message_size, pending: FxHashMap::default() }), connection)
}

/// `socket` must not block.
pub fn client(socket: impl Read + Write + 'static, message_size: usize) -> Client {
    let endpoint = SocketEndpoint { socket, unsent: Vec::new() };
    reassembling((Box::new(endpoint), ONLY_CONNECTION), message_size)
}

struct Reassembler {
    inner: Box<dyn Endpoint>,
    message_size: usize,
    /// Between polls, each is less than a message.
    pending: FxHashMap<Connection, Vec<u8>>,
}

impl Endpoint for Reassembler {
    fn send(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.inner.send(connection, message)
    }

    fn connect(&mut self, port: u16) -> Result<Connection> {
        self.inner.connect(port)
    }

    fn flush(&mut self) -> Result<()> {
        self.inner.flush()
    }

    fn poll(&mut self, on_message: OnMessage) -> Result<()> {
        let Self { inner, message_size, pending } = self;
        inner.poll(&mut |connection, piece| {
            let pending = pending.entry(connection).or_default();
            pending.extend_from_slice(piece);
            let mut messages = pending.chunks_exact(*message_size);
            messages.try_for_each(|message| on_message(connection, message))?;
            pending.drain(..pending.len() - messages.remainder().len());
            Ok(())
        })
    }
}

struct SocketEndpoint<S> {
    socket: S,
    unsent: Vec<u8>,
}

impl<S: Read + Write> Endpoint for SocketEndpoint<S> {
    fn send(&mut self, _: Connection, message: &[u8]) -> Result<bool> {
        self.unsent.extend_from_slice(message);
        Ok(true)
    }

    fn flush(&mut self) -> Result<()> {
        while !self.unsent.is_empty()
            && let Some(count) = unless_blocked(self.socket.write(&self.unsent))?
        {
            self.unsent.drain(..count);
        }
        Ok(())
    }

    fn poll(&mut self, on_piece: OnMessage) -> Result<()> {
        let mut buffer = [0; 1024];
        while let Some(count) = unless_blocked(self.socket.read(&mut buffer))? {
            ensure!(count > 0, "the server closed the connection");
            on_piece(ONLY_CONNECTION, &buffer[..count])?;
        }
        Ok(())
    }
}

pub fn unless_blocked<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        outcome => outcome.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixStream;

    use super::*;

    #[test]
    fn messages_come_whole_wherever_the_stream_is_cut() {
        let stream = b"onetwosix";
        for cut in 0..=stream.len() {
            let (near, mut far) = UnixStream::pair().unwrap();
            near.set_nonblocking(true).unwrap();
            let ((mut endpoint, _), mut messages) = (client(near, 3), Vec::new());
            let mut keep = |_, message: &[u8]| {
                messages.push(message.to_vec());
                Ok(())
            };
            for piece in [&stream[..cut], &stream[cut..]] {
                far.write_all(piece).unwrap();
                endpoint.poll(&mut keep).unwrap();
            }
            drop(far);
            assert!(endpoint.poll(&mut keep).is_err());
            assert_eq!(messages, [b"one", b"two", b"six"]);
        }
    }
}
