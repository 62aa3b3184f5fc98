//! A visitor is nothing to the game, and costs the host little.

use hawser::lockstep::LobbyAction::{Create, Watch};
use hawser::lockstep::{CHANNEL, LobbyRequest};
use hawser::{CarrierChoice, Config, Delivery, Error, EventKind, Events, Message, PeerId, Reason};

use super::venue::{NO_SECRET, Venue};
use crate::support::*;

fn request() -> Vec<u8> {
    LobbyRequest::new(Watch, "a").encode().unwrap()
}

fn on_udp() -> Config {
    let mut config = Config::default();
    config.carrier = CarrierChoice::Udp;
    config
}

#[test]
fn the_game_hears_nothing_of_visitors_whatever_they_do() {
    let mut venue = Venue::new(config(|config| config.requires_approval = true));
    venue.arena.host.is_polling = false;
    venue.ask(Create, "a", NO_SECRET).unwrap();
    let strays: [fn(PeerId) -> Message; 4] = [
        Message::to,
        |lobby| LobbyRequest::message(lobby, 0).channel(3),
        |lobby| LobbyRequest::message(lobby, 0).channel(CHANNEL),
        |lobby| LobbyRequest::message(lobby, 0).delivery(Delivery::Unreliable),
    ];
    for stray in strays {
        let visitor = venue.visit(Config::default());
        assert_eq!(venue.refusal(&visitor), None);
        visitor.endpoint.send(&stray(visitor.lobby), &request()).unwrap();
        assert_eq!(venue.ending(&visitor).0, Reason::ProtocolError);
    }

    let roamer = venue.visit(on_udp());
    assert_eq!(venue.refusal(&roamer), None);
    venue.arena.world.move_to(roamer.address, ([10, 0, 0, 9], 9).into());
    roamer.send(&request());
    venue.reply(&roamer).unwrap();
    let host = &venue.arena.host.endpoint;
    assert_eq!(host.stats().unwrap().peers, 0);
    for id in (1..10).flat_map(|id| [id, id | 1 << 31]) {
        assert!(matches!(host.send(&Message::to(PeerId(id)), b""), Err(Error::UnknownPeer(_))));
    }

    roamer.endpoint.set_link(Some(link(1, 0, 1.0))).unwrap();
    venue.arena.run_in_steps(ms(15_000), ms(100));
    let mut events = Events::new();
    venue.arena.host.endpoint.poll(&mut events).unwrap();
    assert!(events.is_empty(), "{events:?}");
}

#[test]
fn visitors_are_bounded_and_take_no_players_place() {
    let mut venue = Venue::new(config(|config| config.max_peers = 1));
    let invitation = venue.ask(Create, "a", NO_SECRET).unwrap();
    let mut patient = on_udp();
    patient.connect_timeout = ms(20_000);
    let (crowd, _) = venue.arena.world.add(patient);
    for _ in 0..1030 {
        crowd.connect_to_lobby("127.0.0.1", venue.arena.address.port()).unwrap();
    }
    venue.arena.run_in_steps(ms(6000), ms(500));
    let mut crowd = Node::new(crowd, PeerId(0));
    crowd.poll(ms(0));
    assert_eq!(crowd.peers_with(EventKind::Connected).len(), 1024);
    assert_eq!(crowd.reasons, [Reason::ServerFull; 6]);

    venue.enter(&invitation);
    assert_eq!(venue.arena.host.peers_with(EventKind::Connected), [PeerId(1)]);
    venue.arena.world.close(&crowd.endpoint);
    venue.arena.run_in_steps(ms(1000), ms(100));
    venue.ask(Watch, "a", NO_SECRET).unwrap();
}

#[test]
fn an_address_gets_only_its_share_of_the_lobby() {
    for (setting, share) in [(2, 2), (256, 64)] {
        let mut venue = Venue::new(config(|config| config.max_peers_per_address = setting));
        let first = venue.visit_from([203, 0, 113, 5]);
        for _ in 1..share {
            first.endpoint.connect_to_lobby("127.0.0.1", venue.arena.address.port()).unwrap();
        }
        venue.arena.run_in_steps(ms(3000), ms(500));
        let refusal = |venue: &mut Venue, last| {
            let visitor = venue.visit_from([203, 0, 113, last]);
            venue.refusal(&visitor)
        };
        assert_eq!(refusal(&mut venue, 5), Some(Reason::TooManyFromAddress));
        assert_eq!(refusal(&mut venue, 6), None);
        first.endpoint.disconnect(first.lobby).unwrap();
        venue.arena.run(ms(10));
        assert_eq!(refusal(&mut venue, 5), None);
    }
}

#[test]
fn a_visit_ends_after_half_a_minute_however_busy() {
    let mut venue = Venue::new(config(|_| {}));
    let visitor = venue.visit(Config::default());
    for _ in 0..29 {
        visitor.send(&request());
        venue.arena.run_in_steps(ms(1000), ms(500));
    }
    assert_eq!(venue.ending(&visitor).0, Reason::Idle);
    assert!((ms(30_000)..ms(30_500)).contains(&venue.arena.world.elapsed()));
}

#[test]
fn a_whole_room_can_be_booked_at_once_and_a_flood_is_sent_away() {
    let mut venue = Venue::new(config(|_| {}));
    let (visitor, mut events) = (venue.visit(Config::default()), Events::new());
    (0..64).for_each(|_| visitor.send(&request()));
    venue.arena.run(ms(50));
    visitor.endpoint.poll(&mut events).unwrap();
    assert_eq!(events.iter().filter(|(event, _)| event.kind == EventKind::Message).count(), 64);

    (0..3).for_each(|_| visitor.send(&request()));
    let (reason, text) = venue.ending(&visitor);
    assert!(reason == Reason::Denied && text.contains("too often"), "{text}");
}

#[test]
fn a_visitor_cannot_make_the_host_hold_much() {
    let mut venue = Venue::new(config(|_| {}));
    for (size, reason) in [(1025, Reason::MessageTooLarge), (4 << 20, Reason::MemoryLimit)] {
        let visitor = venue.visit(Config::default());
        visitor.endpoint.set_link(Some(link(1, 20, 0.0))).unwrap();
        visitor.send(&vec![0; size]);
        assert_eq!(venue.ending(&visitor).0, reason);
    }
    let received = venue.arena.host.endpoint.stats().unwrap().bytes_received;
    assert!(received < 300 << 10, "{received}");
}

#[test]
fn a_visitor_does_not_hold_up_the_hosts_closing() {
    let mut venue = Venue::new(config(|_| {}));
    let visitor = venue.visit(on_udp());
    assert_eq!(venue.refusal(&visitor), None);
    venue.arena.world.set_link_to(visitor.address, link(1, 0, 1.0));
    visitor.send(&request());
    venue.arena.run(ms(10));
    let host = &venue.arena.host.endpoint;
    assert!(host.stats().unwrap().send_queue_bytes > 0);

    venue.arena.world.close(host);
    venue.arena.world.advance(ms(5000));
    assert_eq!(host.close().messages, 0);
}
