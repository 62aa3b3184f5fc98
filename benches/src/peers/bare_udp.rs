//! Datagrams and nothing else: what the kernel alone costs.

use anyhow::Result;

use super::batch_socket::{BatchSocket, Outbox};
use super::fragments::{Joiner, Splitter};
use super::{Connection, Endpoint, OnMessage, Settings, Transport};

/// What fits an IP packet of 1,500 bytes.
pub const MAX_DATAGRAM_SIZE: usize = 1472;

pub struct BareUdp;

impl Transport for BareUdp {
    fn listen(&self, _clients: u32, settings: Settings) -> Result<(Box<dyn Endpoint>, u16)> {
        let socket = BatchSocket::bind()?;
        let port = socket.port()?;
        let fragments = settings.has_snapshots().then(Default::default);
        Ok((Box::new(BareEndpoint { socket, outbox: Outbox::default(), fragments }), port))
    }

    fn connect(&self, port: u16, settings: Settings) -> Result<(Box<dyn Endpoint>, Connection)> {
        Ok((self.listen(1, settings)?.0, Connection(port.into())))
    }
}

/// A connection is the other side's port.
struct BareEndpoint {
    socket: BatchSocket,
    outbox: Outbox,
    /// Only with snapshots, which may not fit a datagram.
    fragments: Option<(Splitter, Joiner)>,
}

impl Endpoint for BareEndpoint {
    fn send(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        let port = connection.0.try_into()?;
        match &mut self.fragments {
            Some((splitter, _)) => splitter.split(message, MAX_DATAGRAM_SIZE, |fragment| {
                self.outbox.push(port, fragment);
                Ok(())
            })?,
            None => self.outbox.push(port, message),
        }
        Ok(true)
    }

    fn send_on_second_channel(&mut self, connection: Connection, message: &[u8]) -> Result<bool> {
        self.send(connection, message)
    }

    fn flush(&mut self) -> Result<()> {
        self.socket.send(&mut self.outbox)
    }

    fn poll(&mut self, on_message: OnMessage) -> Result<()> {
        self.socket.receive(|port, datagram| {
            let message = match &mut self.fragments {
                Some((_, joiner)) => joiner.join(datagram)?,
                None => Some(datagram),
            };
            message.map_or(Ok(()), |message| on_message(Connection(port.into()), message))
        })
    }
}
