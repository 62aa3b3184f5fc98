//! A peer that has the keys can send any frames at all. They may cost it the connection, and
//! nothing else.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::base::config::Config;
use crate::base::datagrams::{Datagrams, Path};
use crate::base::message::Delivery;
use crate::base::peer::PeerInfo;
use crate::base::time::millis;
use crate::native::crypto::Secret;
use crate::native::handshake::Limits;
use crate::native::packet::{AckHold, Packet};
use crate::native::session::Terms;

const WINDOW: u32 = 4096;

fn session(sends_with: u8) -> Session {
    let terms = Terms {
        remote_id: 0,
        send_secret: &Secret::new([sends_with; 32]),
        receive_secret: &Secret::new([1 - sends_with; 32]),
        use_aes: false,
        limits: Limits {
            receive_window: WINDOW,
            max_packet_size: Config::MIN_PACKET_SIZE,
            ..Limits::default()
        },
        rtt_guess: millis(10),
        may_repeat: true,
    };
    Session::new(Time::START, Path::to(([127, 0, 0, 1], 1).into()), &terms)
}

/// Gives a busy connection each payload in a well-sealed packet, and returns what it reported.
fn feed(payloads: &[Vec<u8>]) -> Events {
    let mut cx = Context::new(
        Config { receive_queue_size: WINDOW, ..Config::default() },
        Default::default(),
    );
    let admission = Admission {
        local_id: 0,
        remote_id: 0,
        refusal_key: Secret::new([0; 32]).handshake_key(),
        session: session(0),
        info: PeerInfo::default(),
        payload: Vec::new(),
        service: 0,
        sole_player: None,
    };
    let (mut connection, mut peer) =
        (Connection::accept(&mut cx, PeerId(1), admission), session(1));
    for (index, payload) in payloads.iter().enumerate() {
        let modes = [Delivery::ReliableOrdered, Delivery::ReliableUnordered, Delivery::Unreliable];
        connection.send(
            &mut cx,
            &Message::default().delivery(modes[index % 3]).receipt(1),
            Body::Copied(&[0; 700]),
        );
        let mut datagrams = Datagrams::default();
        peer.send(cx.now, &mut datagrams, &mut Stats::default(), &mut Vec::new(), |draft| {
            draft.writer.bytes(payload);
            draft.want_ack(AckHold::None);
        });
        let mut datagram = datagrams.iter().next().unwrap().1.to_vec();
        let Some(Packet::Data(header)) = Packet::parse(&datagram) else {
            panic!("not a data packet")
        };
        let path = Path::to(([127, 0, 0, 1], 1 + index as u16 / 4).into());
        let entropy = &mut fastrand::Rng::with_seed(0);
        connection.handle_data(&mut cx, entropy, &path, &header, &mut datagram);
        connection.poll_transmit(&mut cx, &mut Vec::new());
        assert!(connection.incoming.held_bytes() < 200 * 508 * (index + 1));
        cx.now += millis(7);
    }
    connection.close(&mut cx, Reason::Closed.into());
    let count = |kinds: &[EventKind]| {
        cx.events.iter().filter(|(event, _)| kinds.contains(&event.kind)).count()
    };
    assert_eq!(count(&[EventKind::Disconnected]), 1);
    assert_eq!(count(&[EventKind::Delivered, EventKind::Lost]), payloads.len());
    cx.events
}

/// A frame that usually parses, with small numbers so that frames meet, and now and then a huge one.
fn frames() -> impl Strategy<Value = Vec<u8>> {
    let number = prop_oneof![30 => (0..24u8).prop_map(|small| vec![small]), 1 => Just(vec![255, 255, 255, 127])];
    (0..12usize, vec(number, 3), vec(0..12u8, 0..8)).prop_map(|(kind, numbers, bytes)| {
        let counted = [&[bytes.len() as u8][..], &bytes].concat();
        let record = [&[8 + bytes.len() as u8][..], &bytes].concat();
        let (a, b, c) = (&numbers[0][..], &numbers[1][..], &numbers[2][..]);
        match kind {
            0 => [&[1], a, &[b[0] % 3, 0]].concat(),
            1 => [&[5, 0], a, &[0]].concat(),
            2 => [&[3], a].concat(),
            3 | 4 => [&[0x20], a, &counted].concat(),
            5 => [&[0x60], a, &[record.len() as u8], &record].concat(),
            6 | 7 => [&[0x80], a, &[40], c, &counted].concat(),
            8 => [&[0xc0][..], &record].concat(),
            9 | 10 => [&[0xe0], a, &[40], c, &counted].concat(),
            _ => [&[0xe0], a, b, &[0], &counted].concat(),
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn plausible_nonsense_is_survived(payloads in vec(frames(), 1..30)) {
        feed(&payloads);
    }

    #[test]
    fn arbitrary_bytes_are_survived(payloads in vec(vec(any::<u8>(), 0..485), 1..3)) {
        feed(&payloads);
    }
}

#[test]
fn the_longest_close_can_be_answered_in_the_smallest_packet() {
    for (filler, reason) in [(b'x', Reason::ClosedByPeer), (0xff, Reason::ProtocolError)] {
        let events = feed(&[[&[4, 1, 0, 0x80, 2][..], &[filler; 256]].concat()]);
        assert_eq!(events.iter().find_map(|(event, _)| event.reason), Some(reason));
    }
}
