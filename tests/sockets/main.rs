//! Endpoints on real sockets and threads, which dial only loopback. One file for each behaviour.

mod addresses;
mod faults;
mod lifecycle;
mod network_changes;
mod ports;
mod sleep;
mod stream_wire;
mod support;
mod tcp_client;
mod tcp_server;
mod traffic;
mod wires;
