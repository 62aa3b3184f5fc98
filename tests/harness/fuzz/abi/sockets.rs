//! The calls of a set of sockets. It has no endpoint, so a route leads nowhere, and the only addresses
//! that it is given are those of two sockets that the run holds.

use std::net::{Ipv4Addr, TcpListener, UdpSocket};

use super::memory::Buffer;
use crate::ffi::*;
use crate::testing::fuzz::script::Script;

const MAX_STEPS: usize = 30;

fn loopback(port: u16) -> HawserSocketAddress {
    std::net::SocketAddr::from((Ipv4Addr::LOCALHOST, port)).into()
}

pub fn run(script: &mut Script<'_>) {
    let tcp = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback has a free port");
    let udp = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback has a free port");
    let ports = [tcp.local_addr(), udp.local_addr()].map(|it| it.expect("it is bound").port());
    let (mut set, mut kinds) = (0, Vec::new());
    assert_eq!(unsafe { hawser_sockets_create(&mut set) }, HAWSER_OK);
    for _ in 0..script.below(MAX_STEPS) {
        if kinds.is_empty() || script.one_in(8) {
            let (is_udp, mut socket) = (script.below(2), 0);
            assert_eq!(
                unsafe { hawser_socket_open(set, 4, is_udp as u32, &mut socket) },
                HAWSER_OK
            );
            kinds.push((socket, loopback(ports[is_udp])));
        }
        let (socket, peer) = script.pick(&kinds);
        let status = call(script, set, socket, peer);
        assert!(status != HAWSER_ERR_PANIC && status != HAWSER_ERR_INVALID_HANDLE);
    }
    assert_eq!(hawser_sockets_destroy(set), HAWSER_OK);
}

fn call(
    script: &mut Script<'_>,
    set: HawserHandle,
    socket: HawserSocket,
    peer: HawserSocketAddress,
) -> HawserSocketStatus {
    let address = |script: &mut Script<'_>, address: HawserSocketAddress| {
        let address = HawserSocketAddress { version: script.pick(&[4, 4, 4, 0, 5]), ..address };
        Buffer::holding(script, address, size_of::<HawserSocketAddress>() as u32)
    };
    let (peer, local) = (address(script, peer), address(script, loopback(0)));
    let (number, flag) = (Buffer::array::<u32>(script, 1), script.near32(0));
    let data = script.filler(70_000);
    let data = Buffer::new(script, &data);
    let (bytes, size, number) = (data.pointer::<u8>(), data.size, &number);
    match script.below(14) {
        0 => unsafe { hawser_socket_bind(set, socket, local.pointer()) },
        1 => unsafe { hawser_socket_accept(set, socket, number.pointer()) },
        2 => unsafe { hawser_socket_connect(set, socket, peer.pointer()) },
        3 => unsafe {
            hawser_socket_send(set, socket, bytes, size, peer.pointer(), number.pointer())
        },
        4 => unsafe {
            hawser_socket_receive(set, socket, bytes, size, flag, local.pointer(), number.pointer())
        },
        5 => hawser_socket_shutdown(set, socket, flag),
        6 => unsafe { hawser_socket_address(set, socket, flag, local.pointer()) },
        7 => unsafe {
            hawser_socket_option(set, socket, script.below(16) as u32, number.pointer())
        },
        8 => hawser_socket_set_option(set, socket, script.below(16) as u32, script.number() as i32),
        9 => {
            let gateway = if script.one_in(2) { script.text() } else { "127.0.0.1:1".to_owned() };
            let (gateway, size) = (Buffer::text(script, &gateway), script.pick(&[0, 0, size]));
            unsafe {
                hawser_socket_route(set, socket, peer.pointer(), gateway.pointer(), bytes, size)
            }
        }
        10 => {
            let state = Buffer::array::<HawserSocketState>(script, 1);
            unsafe { hawser_socket_state(set, socket, state.pointer()) }
        }
        11 => unsafe { hawser_sockets_wait(set, 0, bytes.cast(), size / 4, number.pointer()) },
        12 => unsafe { hawser_socket_failure(set, socket, bytes.cast(), size) as i32 },
        _ if script.one_in(2) => hawser_socket_reopen(set, socket),
        _ => hawser_socket_close(set, socket),
    }
}
