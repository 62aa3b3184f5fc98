//! Once warm, small messages cost no heap allocation.

use std::time::Duration;

use hawser::testing::World;
use hawser::{Config, Delivery, EventKind, Events, Message};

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
