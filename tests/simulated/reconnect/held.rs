//! What the game has sent while its client had no connection.

use super::*;

#[test]
fn an_unreliable_message_that_has_expired_is_not_sent_on_the_next_connection() {
    let mut pair = backing_off(|_| {});
    for (number, wait) in [(1, 50), (2, 400), (3, 1700)] {
        pair.send(number, Delivery::Unreliable);
        pair.run(ms(wait));
    }
    pair.replace_server(Config::default());
    pair.client.network_changed().unwrap();
    pair.run(ms(500));
    assert_eq!((pair.server.tags(), pair.receipts(Lost)), (vec![3], vec![1, 2]));
    assert_eq!(pair.client.stats().unwrap().dropped_expired, 2);
}

/// A client that is back, with message 1 waiting for its greeting.
fn awaiting_greeting() -> Pair {
    let mut pair = backing_off(|_| {});
    pair.client.set_greeting(true).unwrap();
    pair.send(1, Delivery::ReliableOrdered);
    pair.replace_server(Config::default());
    pair.client.network_changed().unwrap();
    pair.run(ms(1000));
    assert_eq!((pair.client.count(Available), pair.server.tags()), (1, vec![]));
    pair
}

#[test]
fn a_greeting_goes_first_and_the_rest_keep_their_order() {
    let mut pair = awaiting_greeting();
    pair.send(2, Delivery::ReliableOrdered);
    pair.client.send(&pair.message(9).greeting(), b"").unwrap();
    pair.send(3, Delivery::ReliableOrdered);
    [false, true].into_iter().for_each(|is_on| pair.client.set_greeting(is_on).unwrap());
    pair.send(4, Delivery::ReliableOrdered);
    pair.run(ms(200));
    assert_eq!(pair.server.tags(), [9, 1, 2, 3, 4]);
}

#[test]
fn a_disconnect_does_not_wait_for_a_greeting() {
    let mut pair = awaiting_greeting();
    pair.client.disconnect(pair.peer).unwrap();
    pair.run(ms(200));
    assert_eq!((pair.server.tags(), pair.client.reasons()), (vec![1], vec![Reason::Closed]));
}

#[test]
fn a_greeting_that_comes_too_late_is_not_kept_for_the_next_connection() {
    let mut pair = awaiting_greeting();
    pair.stop_server();
    pair.client.send(&pair.message(9).greeting().receipt(9), b"").unwrap();
    pair.run(ms(1));
    assert_eq!(pair.receipts(Lost), [9]);
}
