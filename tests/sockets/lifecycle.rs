//! Closing frees everything, whatever else is going on.

use std::thread;

use hawser::{
    Config, Delivery, Endpoint, Error, EventKind, Events, LinkConfig, Message, Reason, WireKind,
};

use crate::support::*;

#[test]
fn closing_delivers_what_was_accepted_and_tells_the_peer() {
    for (threadless, is_delayed) in [(false, false), (true, false), (false, true), (true, true)] {
        let (mut server, port) = Node::listening(Config::default(), "127.0.0.1");
        let mut config = Config::default();
        (config.threadless, config.linger) = (threadless, PATIENCE);
        let client = Endpoint::new(config).unwrap();
        let mut link = LinkConfig::default();
        link.delay = std::time::Duration::from_millis(10);
        client.set_link(is_delayed.then_some(link)).unwrap();
        let peer = client.connect("127.0.0.1", port).unwrap();
        client.send(&Message::to(peer), &[7; 100_000]).unwrap();
        drop(client);

        server.expect(EventKind::Connected);
        assert_eq!(server.expect(EventKind::Message).1, [7; 100_000]);
        assert_eq!(server.expect(EventKind::Disconnected).0.reason, Some(Reason::PeerShutDown));
    }
}

#[test]
fn calls_that_race_with_closing_fail_cleanly() {
    for round in 0..40 {
        let (_server, port) = Node::listening(Config::default(), "127.0.0.1");
        let mut config = Config::default();
        (config.threadless, config.linger) = (round % 2 == 1, std::time::Duration::from_millis(5));
        let client = Endpoint::new(config).unwrap();
        let peer = client.connect("localhost", port).unwrap();
        let calls: [&(dyn Fn() -> Result<(), Error> + Sync); 3] = [
            &|| client.send(&Message::to(peer), &[0; 100]).and_then(|()| client.flush()),
            &|| client.poll(&mut Events::new()),
            &|| client.stats().map(drop),
        ];
        thread::scope(|scope| {
            for call in calls {
                scope.spawn(move || {
                    loop {
                        match call() {
                            Ok(()) | Err(Error::QueueFull { .. }) => thread::yield_now(),
                            Err(error) => break assert!(matches!(error, Error::Closed), "{error}"),
                        }
                    }
                });
            }
            thread::sleep(std::time::Duration::from_micros(round * 100));
            client.close();
        });
    }
}

#[test]
fn closing_ends_a_wait_whenever_it_began() {
    for round in 0..40 {
        let mut config = Config::default();
        config.threadless = round % 2 == 1;
        let endpoint = Endpoint::new(config).unwrap();
        let start = std::time::Instant::now();
        thread::scope(|scope| {
            scope.spawn(|| endpoint.wait(PATIENCE));
            thread::sleep(std::time::Duration::from_micros(round * 20));
            endpoint.flush().unwrap();
            endpoint.close();
        });
        assert!(start.elapsed() < PATIENCE, "the wait ran to its timeout");
    }
}

#[test]
fn closing_returns_under_full_traffic_and_while_connecting() {
    for is_answered in [true, false] {
        let (server, port) = Node::listening(Config::default(), "127.0.0.1");
        let silent = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
        let port = if is_answered { port } else { silent.local_addr().unwrap().port() };
        // Were closing to wait for any timeout but the linger, it would run out of patience.
        let mut config = patient(WireKind::Native);
        config.disconnect_timeout = PATIENCE;
        let client = Endpoint::new(config).unwrap();
        let peer = client.connect("127.0.0.1", port).unwrap();
        // The server never polls, so this ends with the client's send queue full.
        while client.send(&Message::to(peer), &[0; 60_000]).is_ok() {}
        let start = std::time::Instant::now();
        client.close();
        server.close();
        assert!(start.elapsed() < PATIENCE / 2);
    }
}

#[test]
fn on_the_older_wires_closing_gives_up_on_a_server_that_takes_nothing() {
    let udp = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let tcp = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for (wire, deaf) in
        [(WireKind::AckUdp, udp.local_addr()), (WireKind::CommandTcp, tcp.local_addr())]
    {
        let mut config = patient(wire);
        (config.linger, config.disconnect_timeout) =
            (std::time::Duration::from_millis(5), PATIENCE);
        let mut client = Node::new(config);
        let peer = client.connect("127.0.0.1", deaf.unwrap().port()).unwrap();
        client.expect(EventKind::Connected);
        let message = Message::to(peer).labels(0, 100, 0).delivery(Delivery::ReliableUnordered);
        while client.send(&message, &[0; 1000]).is_ok() {}
        let closing = thread::spawn(move || client.close());
        let start = std::time::Instant::now();
        wait_until(|| closing.is_finished());
        assert!(start.elapsed() < PATIENCE / 2, "{wire}");
    }
}
