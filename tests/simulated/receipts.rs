//! A receipt comes exactly once, also when the connection does not last.

use hawser::{Config, Delivery, EventKind};

use crate::support::*;

#[test]
fn a_connection_that_dies_reports_every_open_receipt_as_lost_first() {
    let mut pair = Pair::connected(link(50, 1.0));
    let modes = [Delivery::ReliableOrdered, Delivery::ReliableUnordered, Delivery::Unreliable];
    for receipt in 1..=30 {
        let message = pair.message(0).delivery(modes[receipt as usize % 3]).receipt(receipt);
        pair.client.send(&message, &[0; 20_000]).unwrap();
    }
    pair.run(ms(11_000));
    let mut lost: Vec<_> =
        pair.client.all(EventKind::Lost).map(|seen| seen.event.receipt).collect();
    lost.sort_unstable();
    assert_eq!(lost, Vec::from_iter(1..=30));
    assert_eq!(pair.client.seen.last().unwrap().event.kind, EventKind::Disconnected);
}

#[test]
fn a_connect_that_fails_reports_its_receipts() {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(50, 1.0));
    pair.client.send(&pair.message(0).labels(1, 2, 3).receipt(9), b"early").unwrap();
    pair.run(ms(6000));
    let lost: Vec<_> = pair
        .client
        .all(EventKind::Lost)
        .map(|seen| (seen.event.msg_id, seen.event.receipt))
        .collect();
    assert_eq!(lost, [(2, 9)]);
}

#[test]
fn receipts_that_are_never_polled_fill_the_queue() {
    let pair =
        Pair::configured(&with(|config: &mut Config| config.send_queue_size = 3200), link(2, 0.0));
    let accepted = (0..1000).take_while(|_| {
        pair.world.advance(ms(5));
        pair.client.send(&pair.message(0).receipt(1), &[]).is_ok()
    });
    assert!((90..120).contains(&accepted.count()));
}
