//! Once warm, messages cost no heap allocation.

use std::time::Duration;

use hawser::testing::World;
use hawser::{Config, Delivery, EventKind, Events, LinkConfig, Message, Redundancy};

use crate::support::count;

#[test]
fn small_messages_allocate_nothing_once_warm() {
    let mut world = World::new(0);
    let ((server, address), (client, _)) =
        (world.add(Config::default()), world.add(Config::default()));
    server.listen("", 0).unwrap();
    let message = Message::to(client.connect("127.0.0.1", address.port()).unwrap());
    let modes =
        [Delivery::ReliableOrdered, Delivery::ReliableUnordered, Delivery::UnreliableSequenced];
    let (mut events, mut echoes) = (Events::new(), 0);
    let mut play = |frames| {
        for _ in 0..frames {
            modes.iter().for_each(|&mode| {
                client.send(&message.delivery(mode).receipt(1), &[0; 64]).unwrap()
            });
            world.advance(Duration::from_millis(8));
            server.poll(&mut events).unwrap();
            for (event, data) in events.iter().filter(|(event, _)| event.kind == EventKind::Message)
            {
                server.send(&event.reply(), data).unwrap();
            }
            world.advance(Duration::from_millis(8));
            client.poll(&mut events).unwrap();
            echoes += events.iter().filter(|(event, _)| event.kind == EventKind::Message).count();
        }
    };
    play(10_000);
    let allocations = allocation_counter::measure(|| play(10_000));
    assert_eq!((allocations.count_total, echoes), (0, 60_000));
}

#[test]
fn messages_of_several_packets_and_their_repair_allocate_nothing_once_warm() {
    let (mut world, mut config) = (World::new(0), Config::default());
    config.redundancy = Redundancy::Always;
    let ((server, address), (client, _)) = (world.add(config.clone()), world.add(config));
    server.listen("", 0).unwrap();
    let message = Message::to(client.connect("127.0.0.1", address.port()).unwrap());
    let message = message.delivery(Delivery::UnreliableSequenced).receipt(1);
    let mut events = Events::new();
    let mut play = |frames| {
        let arrivals = (0..frames).map(|_| {
            client.send(&message, &[0; 15_000]).unwrap();
            world.advance(Duration::from_millis(16));
            client.poll(&mut events).unwrap();
            count(&server, &mut events, EventKind::Message)
        });
        arrivals.sum::<usize>()
    };
    let mut measure = |frames| {
        play(frames);
        let mut arrived = 0;
        (allocation_counter::measure(|| arrived = play(frames)).count_total, arrived)
    };
    assert_eq!(measure(300), (0, 300));

    // One message in eight needs its repair. Only one that is lost for good takes a buffer away.
    let mut link = LinkConfig::default();
    link.loss = 0.01;
    world.set_link_to(address, link);
    let (allocations, arrived) = measure(1000);
    assert!(allocations < 40 && arrived > 980, "{allocations} for {arrived}");
}
