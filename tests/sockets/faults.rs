//! Errors that phones and Windows give, injected where the sockets are called.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use hawser::testing::{Call, Faults};
use hawser::{Delivery, EventKind, Events, Message, PeerId, WireKind};

use crate::support::*;

/// Makes a node use its socket until that has died and been replaced.
fn kill_socket(node: &Node, call: Call, kind: ErrorKind, provoke: impl Fn()) {
    let faults = Faults::of(node);
    let opened = faults.count(Call::Open);
    faults.kill_sockets(call, kind);
    provoke();
    wait_until(|| faults.count(Call::Open) > opened);
}

/// Asserts that calls come at most every few milliseconds. A busy machine only makes them rarer.
#[track_caller]
fn assert_at_rest(faults: &Faults, call: Call) {
    let (before, start) = (faults.count(call), Instant::now());
    std::thread::sleep(Duration::from_millis(300));
    let calls = faults.count(call) - before;
    assert!(u128::from(calls) < 20 + start.elapsed().as_millis() / 3, "{calls} of {call:?}");
}

#[test]
fn a_new_socket_carries_the_connection_of_one_that_was_reclaimed() {
    for wire in UDP_WIRES {
        let (mut client, mut server, (peer, back)) = greeted(&patient(wire));
        for call in [Call::Send, Call::Receive] {
            for kind in [ErrorKind::NotConnected, ErrorKind::BrokenPipe] {
                for (node, to) in [(&client, peer), (&server, back)] {
                    let lost = Message::to(to).delivery(Delivery::Unreliable);
                    kill_socket(node, call, kind, || match call {
                        Call::Send => node.send(&lost, b"lost").unwrap(),
                        _ => node.set_heartbeats(true).unwrap(),
                    });
                    // The new socket is in place once the turn that made it is over.
                    node.stats().unwrap();
                }
                assert_eq!(settle(&mut client, &mut server, peer), back, "{wire}");
            }
        }
    }
}

/// Repeats a message until it is echoed, and returns the server's id for the client.
fn settle(client: &mut Node, server: &mut Node, peer: PeerId) -> PeerId {
    let (mut events, mut seen_as) = (Events::new(), None);
    wait_until(|| {
        client.send(&Message::to(peer), b"anyone?").unwrap();
        server.poll(&mut events).unwrap();
        for (event, _) in events.iter() {
            assert_eq!(event.kind, EventKind::Message);
            seen_as = Some(event.peer);
            server.send(&event.reply(), b"here").unwrap();
        }
        client.poll(&mut events).unwrap();
        seen_as.is_some() && events.iter().any(|(_, data)| data == b"here")
    });
    seen_as.unwrap()
}

#[test]
fn a_client_whose_port_has_been_taken_carries_on_from_another() {
    let (mut client, mut server, (peer, back)) = greeted(&patient(WireKind::Native));
    let old = server.peer_info(back).unwrap().address;
    let faults = Faults::of(&client);
    faults.fail_times(Call::Open, ErrorKind::AddrInUse, 1);
    faults.kill_sockets(Call::Send, ErrorKind::BrokenPipe);
    echo(&mut client, &mut server, &Message::to(peer));
    wait_until(|| server.peer_info(back).unwrap().address != old);
}

#[test]
fn sockets_that_keep_dying_or_cannot_be_had_cause_no_busy_loop() {
    for (call, kind) in [
        (Call::Receive, ErrorKind::NotConnected),
        (Call::Receive, ErrorKind::PermissionDenied),
        (Call::Open, ErrorKind::PermissionDenied),
    ] {
        let (mut client, mut server, (peer, _)) = greeted(&patient(WireKind::Native));
        let faults = Faults::of(&client);
        faults.fail(call, kind);
        if call == Call::Open {
            faults.reclaim_sockets();
        }
        client.network_changed().unwrap();
        assert_at_rest(&faults, call);
        faults.heal();
        echo(&mut client, &mut server, &Message::to(peer));
    }
}

#[test]
fn three_seconds_without_a_network_lose_nothing_reliable() {
    let outlast = |wire, kind| {
        let mut config = patient(wire);
        // The ack wire's defaults are those of its old clients, which give up sooner.
        (config.ack.loss_timeout, config.ack.max_resends) = (Duration::from_millis(200), 1000);
        let (client, server, (peer, _)) = greeted(&config);
        let faults = Faults::of(&client);
        [Call::Send, Call::Receive].into_iter().for_each(|call| faults.fail(call, kind));
        let message = Message::to(peer).delivery(Delivery::ReliableUnordered);
        for number in 0..30 {
            client.send(&message, &[number]).unwrap();
            std::thread::sleep(Duration::from_millis(100));
        }
        assert!(client.stats().unwrap().dropped_by_socket > 0);
        faults.heal();
        let (mut numbers, mut events) = (Vec::new(), Events::new());
        wait_until(|| {
            server.poll(&mut events).unwrap();
            let messages = events.iter().filter(|(event, _)| event.kind == EventKind::Message);
            numbers.extend(messages.map(|(_, data)| data[0]));
            numbers.len() >= 30
        });
        numbers.sort();
        assert_eq!(numbers, Vec::from_iter(0..30));
    };
    std::thread::scope(|scope| {
        for wire in [WireKind::Native, WireKind::AckUdp] {
            for kind in [ErrorKind::PermissionDenied, ErrorKind::NetworkUnreachable] {
                scope.spawn(move || outlast(wire, kind));
            }
        }
    });
}

#[test]
fn a_datagram_that_came_while_reading_was_forbidden_is_read_afterwards() {
    // On this wire no resend wakes the server, and at one read a second these outlast the test.
    let (mut client, mut server, (peer, _)) = greeted(&patient(WireKind::CommandUdp));
    let faults = Faults::of(&server);
    let opened = faults.count(Call::Open);
    faults.fail_times(Call::Receive, ErrorKind::PermissionDenied, 100);
    echo(&mut client, &mut server, &Message::to(peer));
    assert_eq!(faults.count(Call::Open), opened);
}

#[test]
fn a_kernel_that_rejects_batching_gets_plain_calls() {
    for wire in UDP_WIRES {
        let (mut client, mut server, (peer, back)) = greeted(&patient(wire));
        for node in [&client, &server] {
            Faults::of(node).fail(Call::Batch, ErrorKind::InvalidInput);
        }
        assert_eq!(settle(&mut client, &mut server, peer), back, "{wire}");
    }
}

#[test]
fn resets_from_a_vanished_client_cost_the_others_nothing() {
    for wire in UDP_WIRES {
        let (mut client, mut server, (peer, _)) = greeted(&patient(wire));
        let faults = Faults::of(&server);
        let opened = faults.count(Call::Open);
        faults.fail_times(Call::Receive, ErrorKind::ConnectionReset, 5000);
        echo(&mut client, &mut server, &Message::to(peer));
        assert_eq!(faults.count(Call::Open), opened);
    }
}

#[test]
fn where_short_sleeps_are_long_a_send_does_not_wait_for_one() {
    let (mut client, mut server, (peer, _)) = greeted(&patient(WireKind::CommandUdp));
    Faults::of(&client).coarsen_timers(PATIENCE * 2);
    for _ in 0..20 {
        client.send(&Message::to(peer), b"now").unwrap();
        server.expect(EventKind::Message);
        std::thread::sleep(Duration::from_millis(2));
    }
    echo(&mut client, &mut server, &Message::to(peer));
}

#[test]
fn a_tcp_listener_that_fails_or_is_reclaimed_is_replaced_on_its_port() {
    let (mut server, port) = Node::listening(patient(WireKind::CommandTcp), "127.0.0.1");
    let (faults, mut clients) = (Faults::of(&server), Vec::new());
    for kind in [None, Some(ErrorKind::NotConnected), Some(ErrorKind::ConnectionAborted)] {
        let opened = faults.count(Call::Open);
        match kind {
            None => faults.reclaim_sockets(),
            Some(kind) => {
                faults.kill_sockets(Call::Accept, kind);
                server.network_changed().unwrap();
            }
        }
        wait_until(|| faults.count(Call::Open) > opened);
        let mut config = patient(WireKind::CommandTcp);
        config.reconnect.attempts = 100;
        let mut client = Node::new(config);
        greet(&mut client, &mut server, "127.0.0.1", port);
        clients.push(client);
    }
}

#[test]
fn a_listener_that_is_short_of_resources_closes_a_client_that_never_spoke() {
    let mut config = patient(WireKind::CommandTcp);
    config.timeout = Duration::from_millis(100);
    let (mut server, port) = Node::listening(config, "127.0.0.1");
    let _mute = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    let mute = server.expect(EventKind::Connected).0.peer;
    Faults::of(&server).fail(Call::Accept, ErrorKind::OutOfMemory);
    let _newcomer = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    assert_eq!(server.expect(EventKind::Disconnected).0.peer, mute);
    Faults::of(&server).heal();
    server.expect(EventKind::Connected);
}
