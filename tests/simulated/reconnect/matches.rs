//! A lockstep client goes on from the last frame that it has.

use hawser::EventKind::{Frame, MatchEnded, MatchStarted, TokenNeeded};
use hawser::lockstep::{self, MatchSettings, Pass};
use hawser::testing::World;
use hawser::{PeerId, TokenRequest};

use super::*;

const ROOM: u64 = 7;

fn seat_token(pair: &mut Pair) -> Vec<u8> {
    let mut request = TokenRequest::new(pair.server.public_key(), 42);
    let settings = with(|settings: &mut MatchSettings| settings.seats = 1);
    request.data = Pass::new(ROOM, Some(0), settings).encode().unwrap();
    pair.world.issue(&request, &token_key())
}

fn playing() -> Pair {
    let (mut world, mut host) = (World::new(0), Config::new(WireKind::Lockstep));
    host.token_key = Some(token_key());
    let client = Node::new(&mut world, patient(WireKind::Lockstep, 10));
    let server = Node::server(&mut world, host);
    let mut pair = Pair { world, client, server, peer: PeerId(0) };
    let token = seat_token(&mut pair);
    pair.peer = pair.client.join_match("127.0.0.1", pair.server.address.port(), &token, 0).unwrap();
    pair.set_link(link(40, 0.05));
    pair.run_until(ms(5000), |pair| pair.client.count(Frame) >= 20);
    pair
}

#[test]
fn a_player_gets_each_frame_once_across_reconnects_and_plays_on() {
    let mut pair = playing();
    for round in 1..=2 {
        (0..3).for_each(|_| pair.client.send_input(pair.peer, &[round as u8]).unwrap());
        pair.run(ms(1000));
        pair.set_link(link(40, 1.0));
        pair.client.send_input(pair.peer, b"unheard").unwrap();
        pair.run_until(ms(11_000), |pair| pair.client.count(TokenNeeded) == round);
        assert!(matches!(pair.client.send_input(pair.peer, b""), Err(Error::NotPlaying(_))));
        pair.set_link(link(40, 0.05));
        let token = seat_token(&mut pair);
        pair.client.renew_token(pair.peer, Some(&token)).unwrap();
        pair.run_until(ms(3000), |pair| pair.client.count(MatchStarted) == round + 1);
        assert_eq!(pair.client.pending_inputs(pair.peer).unwrap(), 0);
    }
    pair.client.send_input(pair.peer, &[3]).unwrap();
    pair.run(ms(2000));
    pair.server.end_match(ROOM).unwrap();
    pair.run_until(ms(2000), |pair| pair.client.count(MatchEnded) == 1);

    let frames: Vec<_> =
        pair.client.all(Frame).map(|seen| lockstep::Frame::parse(&seen.data).unwrap()).collect();
    let last = pair.client.all(MatchEnded).next().unwrap().event.tag;
    assert!(last > 300 && frames.iter().map(|frame| frame.number).eq(1..=last));
    let inputs = frames.iter().flat_map(|frame| frame.inputs()).map(|input| input.data[0]);
    assert_eq!(Vec::from_iter(inputs), [1, 1, 1, 2, 2, 2, 3]);
}

#[test]
fn nobody_comes_back_to_a_match_that_has_ended() {
    let mut pair = playing();
    pair.server.end_match(ROOM).unwrap();
    pair.run_until(ms(2000), |pair| pair.client.count(MatchEnded) == 1);
    pair.set_link(link(40, 1.0));
    pair.run(ms(11_000));
    assert_eq!((pair.client.count(TokenNeeded), pair.client.reasons()), (0, vec![Reason::Timeout]));
}

#[test]
fn a_client_that_has_left_over_a_protocol_error_does_not_come_back() {
    let mut config = patient(WireKind::Lockstep, 10);
    config.reconnect.after_kick = true;
    let mut pair = Pair::dialling(config, Config::default(), link(20, 0.0));
    pair.run(ms(200));
    let player = pair.server.seen[0].event.peer;
    pair.server.send(&Message::to(player).channel(31), &[0xff]).unwrap();
    pair.run(ms(5));
    // It is never confirmed, so the disconnect runs out of time.
    pair.set_link(link(20, 1.0));
    pair.send(1, Delivery::ReliableOrdered);
    pair.run(ms(6000));
    assert_eq!(pair.client.reasons(), [Reason::Undelivered]);
}
