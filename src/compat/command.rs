//! The command wire's packets, and its UDP form: one command in each datagram.

use super::udp::{Dialect, Remote, Sender, Session};
use crate::base::message::{Delivery, Message};
use crate::base::reason::Reason;
use crate::base::time::Time;
use crate::base::wire::Context;

pub const HEADER_SIZE: usize = 8;

pub fn encode_header(message: &Message) -> [u8; HEADER_SIZE] {
    let fields =
        u64::from(message.service) | u64::from(message.msg_id) << 16 | u64::from(message.tag) << 32;
    fields.to_le_bytes()
}

pub fn decode_header(header: [u8; HEADER_SIZE]) -> Message {
    let fields = u64::from_le_bytes(header);
    Message::default().labels(fields as u16, (fields >> 16) as u16, (fields >> 32) as u32)
}

pub const COMMAND_UDP: Dialect = Dialect {
    header_size: HEADER_SIZE,
    server_has_many_ports: true,
    sender: |_, _| Sender::Address,
    new_session: |_| Box::new(CommandUdp),
};

struct CommandUdp;

impl Session for CommandUdp {
    fn handle_datagram(&mut self, cx: &mut Context, remote: &mut Remote, datagram: &[u8]) {
        if let Some((header, body)) = datagram.split_first_chunk() {
            let message = Message { peer: remote.peer, ..decode_header(*header) };
            remote.deliver(cx, &message.delivery(Delivery::Unreliable), body);
        }
    }

    fn poll_transmit(&mut self, cx: &mut Context, remote: &mut Remote) -> Result<Time, Reason> {
        Ok(remote.transmit_queue(cx, encode_header))
    }
}
