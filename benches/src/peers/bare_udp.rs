//! One datagram per message and nothing else: what the kernel alone costs.

use anyhow::Result;

use super::batch_socket::{BatchSocket, Outbox};
use super::{Connection, Endpoint, OnMessage, Settings, Transport};

pub struct BareUdp;

impl Transport for BareUdp {
    fn listen(&self, _clients: u32, _: Settings) -> Result<(Box<dyn Endpoint>, u16)> {
        let socket = BatchSocket::bind()?;
        let port = socket.port()?;
        Ok((Box::new(BareEndpoint { socket, outbox: Outbox::default() }), port))
    }

    fn connect(&self, port: u16, settings: Settings) -> Result<(Box<dyn Endpoint>, Connection)> {
        Ok((self.listen(1, settings)?.0, Connection(port.into())))
    }
}

/// A connection is the other side's port.
struct BareEndpoint {
    socket: BatchSocket,
    outbox: Outbox,
}

impl Endpoint for BareEndpoint {
    fn send(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.outbox.push(connection.0.try_into()?, message);
        Ok(true)
    }

    fn flush(&mut self) -> Result<()> {
        self.socket.send(&mut self.outbox)
    }

    fn poll(&mut self, on_message: OnMessage) -> Result<()> {
        self.socket.receive(|port, datagram| on_message(Connection(port.into()), datagram))
    }
}
