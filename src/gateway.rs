//! What a gateway and its clients agree on, beyond the native wire.
//!
//! A TCP stream's bytes are reliable ordered messages on channel 0, and each datagram is a message.
//! A refusal or a disconnect has the number of a [`Reason`](crate::Reason) as its code if the server
//! is down or has reset the connection, and otherwise 0.

/// The connect payload of a client that wants a TCP server, and knows [`END_MSG_ID`].
pub const TCP_PAYLOAD: &[u8] = b"hawser-socket/tcp";
/// The connect payload of a client that wants a UDP server.
pub const UDP_PAYLOAD: &[u8] = b"hawser-socket/udp";
/// An empty message with this `msg_id` ends one direction of the stream, as TCP's FIN does.
pub const END_MSG_ID: u16 = 1;
