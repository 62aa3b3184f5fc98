//! A machine that sleeps, and a game that is only paused.

use std::time::Duration;

use hawser::testing::{Call, Faults};
use hawser::{CarrierChoice, Config, EventKind, Events, Message, Reason, WireKind};

use crate::support::*;

const HOUR: Duration = Duration::from_secs(3600);

/// Only sleep can make its timeout pass during a test. A fault silences only UDP, so there is nothing else.
fn config() -> Config {
    let mut config = patient(WireKind::Native);
    (config.timeout, config.keepalive) = (HOUR / 6, HOUR / 24);
    config.carrier = CarrierChoice::Udp;
    config
}

/// Polls until the connection ends, and says why it did.
fn wait_for_ending(node: &Node) -> Option<Reason> {
    let (mut events, mut reason) = (Events::new(), None);
    wait_until(|| {
        node.poll(&mut events).unwrap();
        let ending = events.iter().find(|(event, _)| event.kind == EventKind::Disconnected);
        ending.inspect(|(event, _)| reason = event.reason).is_some()
    });
    reason
}

#[test]
fn a_resting_thread_notices_a_sleep_that_outlasted_the_timeout() {
    let (client, server, _) = greeted(&config());
    Faults::of(&server).fail(Call::Send, std::io::ErrorKind::NetworkUnreachable);
    // Until the handshake's last timers have run out.
    wait_until(|| {
        let sends = Faults::of(&client).count(Call::Send);
        std::thread::sleep(Duration::from_millis(300));
        Faults::of(&client).count(Call::Send) == sends
    });
    Faults::of(&client).sleep_machine(HOUR);
    assert_eq!(wait_for_ending(&client), Some(Reason::Timeout));
}

#[test]
fn what_arrived_during_a_sleep_does_not_keep_a_dead_connection_alive() {
    let (mut server, port) = Node::listening(config(), "127.0.0.1");
    let mut threadless = config();
    threadless.threadless = true;
    let mut client = Node::new(threadless);
    let (_, back) = greet(&mut client, &mut server, "127.0.0.1", port);

    let faults = Faults::of(&server);
    let sends = faults.count(Call::Send);
    server.send(&Message::to(back), b"still there?").unwrap();
    wait_until(|| faults.count(Call::Send) > sends);
    server.stats().unwrap();
    faults.fail(Call::Send, std::io::ErrorKind::NetworkUnreachable);
    Faults::of(&client).sleep_machine(HOUR);
    assert_eq!(wait_for_ending(&client), Some(Reason::Timeout));
}

#[test]
fn a_sleep_within_the_timeout_moves_the_clock_and_keeps_the_connection() {
    let (client, mut server, (peer, _)) = greeted(&config());
    Faults::of(&client).sleep_machine(HOUR / 60);
    assert!(client.clock().unwrap() > HOUR / 60);
    client.send(&Message::to(peer), b"awake").unwrap();
    assert_eq!(server.expect(EventKind::Message).1, b"awake");
    let mut events = Events::new();
    client.poll(&mut events).unwrap();
    assert!(events.iter().all(|(event, _)| event.kind != EventKind::Disconnected));
}

/// A C# debugger stops the game's threads, and not Hawser's.
#[test]
fn games_that_are_paused_for_longer_than_the_timeout_stay_connected() {
    let mut config = patient(WireKind::Native);
    config.timeout = Duration::from_secs(2);
    let (mut client, mut server, (peer, _)) = greeted(&config);
    std::thread::sleep(config.timeout * 5 / 4);
    echo(&mut client, &mut server, &Message::to(peer));
}
