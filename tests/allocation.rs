//! Once warm, small messages cost no heap allocation, and handshakes that stop halfway cost no
//! memory. This has a process to itself because it replaces the allocator.

use std::sync::Arc;
use std::time::Duration;

use hawser::testing::World;
use hawser::{Config, Delivery, Endpoint, EventKind, Events, Message};

fn server_and_client(world: &mut World) -> (Arc<Endpoint>, Arc<Endpoint>, Message) {
    let ((server, address), (client, _)) =
        (world.add(Config::default()), world.add(Config::default()));
    server.listen("", 0).unwrap();
    let peer = client.connect("127.0.0.1", address.port()).unwrap();
    (server, client, Message::to(peer))
}

#[test]
fn small_messages_allocate_nothing_once_warm() {
    let mut world = World::new(0);
    let (server, client, message) = server_and_client(&mut world);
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
fn unfinished_handshakes_leave_memory_flat() {
    let mut world = World::new(0);
    world.capture();
    let _endpoints = server_and_client(&mut world);
    world.advance(Duration::from_millis(1));
    let hello = world.capture().remove(0);
    let flood = |count: u32| {
        for number in 0..count {
            world.inject(
                (std::net::Ipv4Addr::from(0x7f00_0100 + number), 9).into(),
                hello.to,
                &hello.bytes,
            );
            world.advance(Duration::from_micros(100));
            assert!(!world.capture().is_empty(), "every hello gets a welcome or a cookie");
        }
    };
    flood(1000);
    let kept = allocation_counter::measure(|| flood(100_000)).bytes_current;
    assert!(kept < 4096, "{kept} bytes were kept");
}
