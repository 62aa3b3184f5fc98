//! A proxy for one client. tungstenite ends its WebSocket and opens another to the server.

use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use tungstenite::protocol::Role;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::{Bytes, Message, WebSocket};

use super::{prepare, tcp_listener, upgrade};

/// What the proxy sends for each packet.
pub type Framing = fn(Bytes) -> Vec<Message>;

pub fn whole(packet: Bytes) -> Vec<Message> {
    vec![Message::Binary(packet)]
}

pub fn split_around_a_ping(mut packet: Bytes) -> Vec<Message> {
    let rest = packet.split_off(packet.len() / 3);
    vec![
        Message::Frame(Frame::message(packet, OpCode::Data(Data::Binary), false)),
        Message::Ping("there?".into()),
        Message::Frame(Frame::message(rest, OpCode::Data(Data::Continue), true)),
    ]
}

pub struct Proxy {
    pub port: u16,
    /// While this is held, the proxy reads nothing from the server.
    pub downstream: Arc<Mutex<()>>,
}

impl Proxy {
    pub fn new(host: &'static str, server_port: u16, framing: Framing) -> Self {
        let ((listener, port), downstream) = (tcp_listener(host), Arc::new(Mutex::new(())));
        let gate = Arc::clone(&downstream);
        thread::spawn(move || {
            let client = prepare(listener.accept().unwrap().0);
            let server = prepare(TcpStream::connect((host, server_port)).unwrap());
            tungstenite::accept(&client).unwrap();
            let server = upgrade(server).into_inner();
            thread::scope(|scope| {
                scope.spawn(|| pass(&client, &server, Role::Server, framing, &Mutex::new(())));
                pass(&server, &client, Role::Client, framing, &gate);
            });
        });
        Self { port, downstream }
    }
}

/// `role` is the proxy's towards `from`.
fn pass(from: &TcpStream, to: &TcpStream, role: Role, framing: Framing, gate: &Mutex<()>) {
    let reverse = if role == Role::Server { Role::Client } else { Role::Server };
    let mut reader = WebSocket::from_raw_socket(from, role, None);
    let mut writer = WebSocket::from_raw_socket(to, reverse, None);
    while let Ok(message) = reader.read() {
        drop(gate.lock());
        if let Message::Binary(packet) = message
            && !framing(packet).into_iter().all(|frame| writer.send(frame).is_ok())
        {
            break;
        }
    }
    // It may be gone already.
    let _ = to.shutdown(Shutdown::Write);
}
