//! Messages cross real sockets, with threads and without.

use std::thread;
use std::time::Duration;

use hawser::{Config, Endpoint, Error, EventKind, Events, Message, PeerId};

use crate::support::*;

fn send_patiently(endpoint: &Endpoint, message: &Message, data: &[u8]) {
    while let Err(error) = endpoint.send(message, data) {
        assert!(matches!(error, Error::QueueFull { .. }), "{error}");
        thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn several_threads_send_at_once_without_loss_or_disorder() {
    let mut config = Config::default();
    (config.send_queue_size, config.receive_queue_size) = (200_000, 200_000);
    let (mut server, port) = Node::listening(config.clone(), "127.0.0.1");
    let mut client = Node::new(config);
    let (peer, _) = greet(&mut client, &mut server, "127.0.0.1", port);
    let body = |tag: u32| vec![tag as u8; tag as usize % 1500];

    thread::scope(|scope| {
        for sender in 0..4 {
            let client = &*client;
            let message = move |tag| Message::to(peer).labels(sender, 0, tag);
            scope.spawn(move || {
                (0..10_000).for_each(|tag| send_patiently(client, &message(tag), &body(tag)))
            });
        }
        let mut next = [0; 4];
        for _ in 0..40_000 {
            let (event, data) = server.expect(EventKind::Message);
            assert_eq!(event.tag, next[usize::from(event.service)]);
            assert_eq!(data, body(event.tag));
            next[usize::from(event.service)] += 1;
        }
    });
}

#[test]
fn threadless_endpoints_work_only_inside_their_calls() {
    let mut config = Config::default();
    config.threadless = true;
    let (mut client, (mut server, port)) =
        (Node::new(config), Node::listening(Config::default(), "127.0.0.1"));
    let peer = client.connect("127.0.0.1", port).unwrap();
    client.send(&Message::to(peer), b"ahoy").unwrap();
    thread::sleep(Duration::from_millis(20));
    assert_eq!(server.stats().unwrap().packets_received, 0);

    client.expect(EventKind::Connected);
    server.expect(EventKind::Connected);
    assert_eq!(server.expect(EventKind::Message).1, b"ahoy");
}

#[test]
fn one_call_reaches_hundreds_of_peers_and_names_those_it_cannot() {
    let (mut server, port) = Node::listening(Config::default(), "127.0.0.1");
    let mut config = Config::default();
    config.connect_timeout = PATIENCE;
    let mut clients = Node::new(config);
    (0..300).for_each(|_| _ = clients.connect("127.0.0.1", port).unwrap());
    let peers: Vec<_> = (0..300).map(|_| server.expect(EventKind::Connected).0.peer).collect();
    (0..300).for_each(|_| _ = clients.expect(EventKind::Connected));

    let refused = server
        .send_many(&Message::default(), [PeerId(9999)].into_iter().chain(peers), b"all")
        .unwrap();
    assert!(matches!(refused[..], [(PeerId(9999), Error::UnknownPeer(_))]));
    let mut reached: Vec<_> =
        (0..300).map(|_| clients.expect(EventKind::Message).0.peer.0).collect();
    reached.sort_unstable();
    assert_eq!(reached, Vec::from_iter(1..=300));
    let mut events = Events::new();
    clients.poll(&mut events).unwrap();
    assert!(events.is_empty());
}
