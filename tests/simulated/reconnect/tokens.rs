//! A token works once, so a client that reconnects asks the game for the next.

use hawser::EventKind::TokenNeeded;
use hawser::testing::World;
use hawser::{ConnectOptions, PeerId, TokenRequest};

use super::*;

fn guarded() -> Config {
    with(|config: &mut Config| config.token_key = Some(token_key()))
}

impl Pair {
    fn token(&mut self) -> Vec<u8> {
        self.world.issue(&TokenRequest::new(self.server.public_key(), 42), &token_key())
    }

    fn renew(&mut self) {
        let token = self.token();
        self.client.renew_token(self.peer, Some(&token)).unwrap();
    }

    fn await_request(&mut self) {
        let before = self.client.count(TokenNeeded);
        self.run_until(ms(20_000), |pair| pair.client.count(TokenNeeded) > before);
    }
}

/// A client that connects with a token and the server's key, after `delay`.
fn dialling(attempts: u32, delay: std::time::Duration) -> Pair {
    let mut world = World::new(0);
    let mut config = patient(WireKind::Native, attempts);
    config.reconnect.after_kick = true;
    let (client, server) = (Node::new(&mut world, config), Node::server(&mut world, guarded()));
    let mut pair = Pair { world, client, server, peer: PeerId(0) };
    let mut options = ConnectOptions::default();
    (options.token, options.server_key) = (Some(pair.token()), Some(pair.server.public_key()));
    options.payload = b"v1".to_vec();
    pair.world.advance(delay);
    pair.peer = pair.client.dial(&pair.server, options);
    pair
}

/// A client that has been put out, and has asked for a token.
fn asking(attempts: u32) -> Pair {
    let mut pair = dialling(attempts, ms(0));
    pair.run(ms(100));
    pair.server.kick(PeerId(1), 0, "").unwrap();
    pair.await_request();
    assert_eq!(pair.client.kinds(), [Connected, Unavailable, TokenNeeded]);
    pair
}

#[test]
fn a_fresh_token_is_used_at_once_with_the_same_payload() {
    let mut pair = asking(3);
    pair.run(ms(3000));
    pair.renew();
    pair.run_until(ms(10), |pair| pair.client.count(Available) == 1);
    let arrivals = pair.server.all(Connected).map(|seen| (seen.event.tag, &seen.data[..]));
    assert_eq!(Vec::from_iter(arrivals), [(42, &b"v1"[..]); 2]);
    assert_eq!(pair.server.refusals().unwrap().len(), 0);
}

#[test]
fn a_fresh_token_may_name_another_key_and_one_that_is_outdated_is_replaced() {
    let mut pair = asking(3);
    pair.renew();
    pair.replace_server(guarded());
    pair.await_request();
    pair.renew();
    pair.run_until(ms(100), |pair| pair.client.count(Available) == 1);
    assert_eq!(
        pair.client.peer_info(pair.peer).unwrap().server_key,
        Some(pair.server.public_key())
    );
}

#[test]
fn a_token_that_no_server_has_seen_serves_until_it_expires() {
    for (outage, requests) in [(20_000, 0), (70_000, 1)] {
        let mut pair = dialling(100, ms(0));
        pair.set_link(link(0, 1.0));
        pair.world.advance(ms(outage));
        pair.set_link(link(0, 0.0));
        pair.run_until(ms(20_000), |pair| !pair.client.seen.is_empty());
        pair.renew();
        pair.run(ms(100));
        assert_eq!((pair.client.count(TokenNeeded), pair.client.count(Connected)), (requests, 1));
    }
}

#[test]
fn a_first_token_that_is_refused_is_the_end() {
    let mut pair = dialling(3, ms(70_000));
    pair.run(ms(100));
    assert_eq!(
        (pair.client.kinds(), pair.client.reasons()),
        (vec![Disconnected], vec![Reason::TokenExpired])
    );
}

#[test]
fn each_request_that_is_not_answered_costs_an_attempt() {
    let mut pair = asking(3);
    pair.run(ms(20_000));
    assert_eq!(
        (pair.client.count(TokenNeeded), pair.client.reasons()),
        (3, vec![Reason::TokenRequired])
    );
    assert_eq!(pair.client.seen.last().unwrap().data, b"No fresh connect token came in time.");
}

#[test]
fn a_late_token_serves_the_next_attempt() {
    let mut pair = asking(3);
    pair.run(ms(5100));
    pair.renew();
    pair.run_until(ms(1000), |pair| pair.client.count(Available) == 1);
    assert_eq!(pair.client.count(TokenNeeded), 1);
}

#[test]
fn with_no_other_token_the_old_ones_refusal_is_final() {
    let mut pair = asking(100);
    pair.client.renew_token(pair.peer, None).unwrap();
    pair.run(ms(100));
    assert_eq!(pair.client.reasons(), [Reason::TokenUsed]);
}

#[test]
fn a_disconnect_does_not_wait_for_a_token() {
    let mut pair = asking(3);
    pair.send(1, Delivery::ReliableOrdered);
    pair.client.disconnect(pair.peer).unwrap();
    pair.run(ms(1));
    assert_eq!((pair.receipts(Lost), pair.client.reasons()), (vec![1], vec![Reason::Undelivered]));
}

#[test]
fn a_wrong_token_or_peer_is_refused_by_the_call() {
    let pair = asking(3);
    let not_a_token = pair.client.renew_token(pair.peer, Some(b"SFdUAQ=="));
    assert!(matches!(not_a_token, Err(Error::InvalidArgument(_))));
    assert!(matches!(pair.client.renew_token(PeerId(99), None), Err(Error::UnknownPeer(_))));
}
