//! The link simulator on a stream.

use super::*;

#[test]
fn the_link_simulator_loses_a_streams_packets_but_has_no_size_limit_for_them() {
    let mut pair = on_a_stream(link(40, 0.0));
    let mut bad = link(40, 0.1);
    bad.max_packet_size = Some(700);
    pair.client.set_link(Some(bad)).unwrap();
    pair.client.send(&pair.message(1), &body(1, 100_000)).unwrap();
    pair.run_until_received(1, ms(10_000));
    assert!(pair.client.stats().unwrap().dropped_by_link > 0);
}

#[test]
fn a_stream_connects_however_long_the_simulated_delay() {
    for rtt in [300, 1100, 1500] {
        let client = choosing(CarrierChoice::WebSocket);
        let mut pair = Pair::dialling(client, Config::default(), link(2, 0.0));
        pair.client.set_link(Some(link(rtt, 0.0))).unwrap();
        connect(&mut pair, ms(5000));
    }
}

#[test]
fn a_delayed_goodbye_is_written_before_its_stream_is_closed() {
    let mut world = World::new(1);
    let mut server = Node::server(&mut world, Config::default());
    let [mut first, mut second] =
        [(); 2].map(|()| Node::new(&mut world, choosing(CarrierChoice::WebSocket)));
    server.set_link(Some(link(100, 0.0))).unwrap();
    for client in [&mut first, &mut second] {
        client.dial(&server, ConnectOptions::default());
        run(&world, &mut [&mut server, client], ms(1000));
    }
    let busy = server.all(EventKind::Connected).last().unwrap().event.peer;
    server.send(&hawser::Message::to(busy), b"last").unwrap();
    world.close(&server);
    run(&world, &mut [&mut first, &mut second], ms(2000));
    assert_eq!([first.reasons(), second.reasons()], [[Reason::PeerShutDown]; 2]);
}
