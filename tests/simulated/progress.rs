//! The progress of a large reliable message, at both ends.

use hawser::Delivery::{ReliableOrdered, ReliableUnordered, Unreliable};
use hawser::{Config, Error, EventKind, PeerId, Progress, WireKind};

use crate::support::*;

const CHANNEL: u8 = 3;

/// What the sender and the receiver see.
fn both(pair: &Pair, channel: u8) -> [Option<Progress>; 2] {
    [
        pair.client.send_progress(pair.peer, channel),
        pair.server.receive_progress(pair.peer, channel),
    ]
    .map(Result::unwrap)
}

#[test]
fn both_ends_follow_each_large_message_from_start_to_end() {
    const SIZES: [u32; 2] = [300_000, 200_000];
    for delivery in [ReliableOrdered, ReliableUnordered] {
        let mut lossy = narrow(40, 4000);
        (lossy.loss, lossy.reorder) = (0.03, 0.03);
        let mut pair = Pair::connected(lossy);
        let message = pair.message(0).channel(CHANNEL).delivery(delivery);
        for (tag, size) in (0..).zip(SIZES) {
            pair.client.send(&message, &[0; 2000]).unwrap();
            pair.client.send(&message.labels(5, 6, tag), &body(tag, size as usize)).unwrap();
        }
        let mut histories = [Vec::new(), Vec::new()];
        pair.run(ms(1));
        pair.run_until(ms(20_000), |pair| {
            assert_eq!(both(pair, CHANNEL + 1), [None; 2]);
            let ends = both(pair, CHANNEL);
            for (history, it) in histories.iter_mut().zip(ends) {
                let Some(it) = it else { continue };
                let expected = (5, 6, SIZES[it.tag as usize], delivery);
                assert_eq!((it.service, it.msg_id, it.total, it.delivery), expected);
                assert!(it.done < it.total);
                history.push((it.tag, it.done));
            }
            if let [Some(sender), Some(receiver)] = ends {
                assert!((sender.tag, sender.done) <= (receiver.tag, receiver.done));
            }
            ends[0].is_none()
        });
        assert_eq!((pair.server.count(EventKind::Message), both(&pair, CHANNEL)), (4, [None; 2]));
        for history in histories {
            assert!(history.is_sorted(), "{delivery:?}");
            for (tag, size) in (0..).zip(SIZES) {
                let has_quarter =
                    |quarter| history.iter().any(|it| (it.0, it.1 * 4 / size) == (tag, quarter));
                assert!((1..4).all(has_quarter), "{delivery:?}, message {tag}");
            }
        }
    }
}

#[test]
fn the_ends_agree_to_the_byte_once_all_that_was_sent_is_confirmed() {
    let mut pair = Pair::connected(link(20, 0.0));
    pair.client.set_max_send_rate(pair.peer, 2000).unwrap();
    pair.client.send(&pair.message(9), &body(0, 100_000)).unwrap();
    pair.run(ms(300));
    let [sender, receiver] = both(&pair, 0);
    assert_eq!(sender, receiver);
    assert!(sender.is_some_and(|it| it.tag == 9 && (1100..1200).contains(&it.done)), "{sender:?}");
}

#[test]
fn a_message_of_the_least_size_has_one() {
    let mut pair = Pair::connected(narrow(20, 1000));
    pair.client.send(&pair.message(0), &body(0, Progress::MIN_SIZE as usize)).unwrap();
    pair.run_until(ms(1000), |pair| both(pair, 0).iter().all(Option::is_some));
}

#[test]
fn small_and_unreliable_messages_have_none() {
    for (delivery, size) in [(ReliableOrdered, Progress::MIN_SIZE - 1), (Unreliable, 10_000)] {
        let mut pair = Pair::connected(narrow(20, 1000));
        pair.client.send(&pair.message(0).delivery(delivery), &body(0, size as usize)).unwrap();
        pair.run_until(ms(1000), |pair| {
            assert_eq!(both(pair, 0), [None; 2]);
            pair.server.count(EventKind::Message) == 1
        });
    }
}

#[test]
fn a_question_with_no_answer_is_refused() {
    let pair = Pair::connected(link(20, 0.0));
    assert!(matches!(pair.client.send_progress(PeerId(9), 0), Err(Error::UnknownPeer(_))));
    assert!(matches!(pair.client.receive_progress(pair.peer, 32), Err(Error::InvalidArgument(_))));
    let pair = Pair::configured(&Config::new(WireKind::AckUdp), link(20, 0.0));
    assert!(matches!(pair.client.send_progress(pair.peer, 0), Err(Error::Unsupported(_))));
}
