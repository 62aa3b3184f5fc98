//! Endpoints on real sockets and threads, on loopback. One file for each behaviour.

mod addresses;
mod lifecycle;
mod support;
mod tcp_client;
mod tcp_server;
mod traffic;
mod wires;
