//! The UDP wires that have no handshake.

use super::*;

#[test]
fn an_ack_client_is_back_only_when_its_server_answers() {
    let mut pair = connected(patient(WireKind::AckUdp, 20));
    let sent_before = pair.client.peer_stats(pair.peer).unwrap().packets_sent;
    pair.stop_server();
    pair.run_until(ms(2000), |pair| pair.client.count(Unavailable) == 1);
    pair.send(1, Delivery::ReliableUnordered);
    pair.run(ms(6000));
    let stats = pair.client.peer_stats(pair.peer).unwrap();
    assert!(stats.peers == 0 && stats.packets_sent > sent_before + 30, "{stats:?}");
    assert_eq!(pair.outages(), [(Unavailable, Some(Reason::Timeout), true)]);

    pair.replace_server(Config::new(WireKind::AckUdp));
    pair.run(ms(5000));
    assert_eq!(pair.outages()[1..], [(Available, None, true)]);
    assert_eq!((pair.server.bodies(), pair.receipts(Delivered)), (vec![&b"ahoy"[..]], vec![1]));
}

#[test]
fn an_ack_client_is_a_new_connection_to_the_server_that_knew_it() {
    let mut pair = connected(patient(WireKind::AckUdp, 20));
    pair.set_link(link(20, 1.0));
    pair.run(ms(3000));
    pair.send(1, Delivery::ReliableUnordered);
    pair.set_link(link(20, 0.0));
    pair.run(ms(5000));
    assert_eq!((pair.client.count(Available), pair.server.count(Connected)), (1, 2));
    assert_eq!((pair.server.bodies().len(), pair.receipts(Delivered)), (1, vec![1]));
}

#[test]
fn an_ack_client_without_heartbeats_takes_its_server_on_trust() {
    let mut config = patient(WireKind::AckUdp, 20);
    config.ack.heartbeats = false;
    let mut pair = connected(config);
    pair.set_link(link(20, 1.0));
    pair.send(1, Delivery::Unreliable);
    pair.run(ms(2000));
    assert_eq!(
        pair.outages(),
        [(Unavailable, Some(Reason::NoAnswer), true), (Available, None, true)]
    );
}

#[test]
fn every_wire_sends_at_once_after_a_first_connect_and_tries_a_name_again() {
    for wire in [WireKind::Native, WireKind::AckUdp, WireKind::CommandUdp, WireKind::Datagram] {
        let mut pair = Pair::dialling(patient(wire, 2), Config::new(wire), link(0, 0.0));
        pair.client.send(&pair.message(0), b"first").unwrap();
        pair.run(ms(2));
        assert_eq!(
            (pair.client.kinds(), pair.server.bodies()),
            (vec![Connected], vec![&b"first"[..]])
        );

        let nowhere = pair.client.connect("nowhere.test", 7777).unwrap();
        let took = pair.run_until(ms(1000), |pair| pair.client.count(Disconnected) == 1);
        let Seen { event, .. } = pair.client.seen.last().unwrap();
        assert_eq!((event.peer, event.reason), (nowhere, Some(Reason::NameNotResolved)));
        assert!(took >= ms(750) * 3 / 4, "{wire} gave up after {took:?}");
    }
}
