//! The stream wire's settings, what it refuses to send, and its half-close while reconnecting.

use hawser::ByteOrder::BigEndian;
use hawser::EventKind::{self, Connected, Disconnected, PeerFinished};
use hawser::testing::World;
use hawser::{Config, ConnectOptions, Endpoint, Framing, LengthField, Message, Reason, WireKind};

use crate::support::*;

fn stream(framing: Framing) -> Config {
    let mut config = Config::new(WireKind::Stream);
    config.framing = framing;
    config
}

fn length(width: u32, edit: impl FnOnce(&mut LengthField)) -> Framing {
    let mut field = LengthField::new(width, BigEndian);
    edit(&mut field);
    Framing::LengthField(field)
}

fn lines() -> Config {
    stream(Framing::Delimiter(b"\n".into()))
}

#[test]
fn a_framing_that_cannot_work_is_refused_by_name() {
    let mut native = Config::default();
    native.half_open = true;
    for (config, text) in [
        (stream(length(0, |_| {})), "length_width is 0"),
        (stream(length(5, |_| {})), "length_width is 5"),
        (stream(length(2, |it| it.offset = u32::MAX)), "length_offset"),
        (stream(length(2, |it| it.strip = 1)), "all of the length or none"),
        (stream(length(2, |it| it.strip = 7)), "strip less"),
        (stream(length(2, |it| it.magic = vec![1])), "the magic number must"),
        (stream(length(1, |it| it.adjustment = -256)), "length_adjustment"),
        (stream(Framing::Delimiter(vec![])), "delimiter_size is 0"),
        (stream(Framing::Delimiter(vec![1; 9])), "delimiter_size is 9"),
        (native, "for the stream wire"),
    ] {
        let error = Endpoint::new(config).map(drop).unwrap_err().to_string();
        assert!(error.contains(text), "{error}");
    }
}

#[test]
fn a_send_that_would_not_arrive_as_it_is_fails_at_once() {
    let type_byte = || length(3, |it| (it.offset, it.strip) = (1, 4));
    for (framing, (service, msg_id, tag), body, text) in [
        (Framing::Delimiter(b"\r\n".into()), (0, 0, 0), &b"a\r\nb"[..], "holds the delimiter"),
        (Framing::Delimiter(b";;".into()), (0, 0, 0), b"a;", "holds the delimiter"),
        (Framing::None, (0, 0, 0), b"", "needs 1 or more"),
        (Framing::None, (0, 1, 0), b"a", "no label"),
        (length(1, |_| {}), (0, 0, 0), &[0; 256], "over the limit of 255"),
        (length(1, |it| it.adjustment = -1), (0, 0, 0), &[0; 255], "over the limit of 254"),
        (length(1, |it| it.adjustment = 2), (0, 0, 0), b"a", "needs 2 or more"),
        (length(2, |it| it.strip = 0), (0, 0, 0), b"a", "needs 2 or more"),
        (type_byte(), (0, 256, 0), b"a", "a msg_id below 256"),
        (type_byte(), (1, 1, 0), b"a", "a msg_id below 256"),
        (type_byte(), (0, 1, 1), b"a", "a msg_id below 256"),
        (length(2, |it| it.strip = 6), (0, 1, 1), b"a", "only a tag"),
    ] {
        let pair = Pair::configured(&stream(framing), link(0, 0.0));
        let message = Message::to(pair.peer).labels(service, msg_id, tag);
        let error = pair.client.send(&message, body).unwrap_err().to_string();
        assert!(error.contains(text), "{error}");
    }
}

#[test]
fn only_the_stream_wire_has_a_half_close() {
    for wire in [WireKind::Native, WireKind::CommandTcp] {
        let pair = Pair::configured(&Config::new(wire), link(0, 0.0));
        assert!(pair.client.finish(pair.peer).unwrap_err().to_string().contains("no half-close"));
    }
}

#[test]
fn a_half_close_asked_for_while_connecting_follows_the_messages_and_is_final() {
    for attempts in [0, 5] {
        let mut config = lines();
        (config.half_open, config.reconnect.attempts) = (true, attempts);
        let mut pair = Pair::dialling(config.clone(), config, link(20, 0.0));
        pair.client.send(&Message::to(pair.peer), b"question").unwrap();
        pair.client.finish(pair.peer).unwrap();
        pair.world.advance(ms(60_000));
        pair.run(ms(1));
        assert_eq!(pair.server.kinds(), [Connected, EventKind::Message, PeerFinished]);

        pair.server.send(&Message::to(pair.peer), b"answer").unwrap();
        pair.server.finish(pair.peer).unwrap();
        pair.run(ms(1000));
        let kinds = [Connected, EventKind::Message, PeerFinished, Disconnected];
        assert_eq!((pair.client.kinds(), pair.server.kinds()), (kinds.into(), kinds.into()));
        assert_eq!(pair.client.bodies(), [b"answer"]);
        assert_eq!(pair.client.reasons(), [Reason::ClosedByPeer]);
        assert_eq!(pair.world.streams(), (1, 0));
    }
}

#[test]
fn a_client_that_reconnects_sends_what_has_waited_in_whole_frames() {
    let mut config = stream(length(2, |it| it.strip = 4));
    config.reconnect.attempts = 5;
    let mut world = World::new(0);
    let mut client = Node::new(&mut world, config.clone());
    config.requires_approval = true;
    let mut server = Node::server(&mut world, config);
    let peer = client.dial(&server, ConnectOptions::default());
    for number in 0..20 {
        client.send(&Message::to(peer).labels(0, number, 0), &body(number.into(), 10_000)).unwrap();
    }
    // The first connection is never read, and takes thirteen frames and a part with it.
    run(&world, &mut [&mut client, &mut server], ms(50));
    world.reset_streams();
    run(&world, &mut [&mut client, &mut server], ms(500));
    server.accept(server.all(EventKind::ConnectRequest).last().unwrap().event.peer).unwrap();
    run(&world, &mut [&mut client, &mut server], ms(50));
    let received = server.all(EventKind::Message).map(|it| (it.event.msg_id, it.data.clone()));
    assert!(received.eq((13..20).map(|number| (number, body(number.into(), 10_000)))));
}

#[test]
fn a_peer_that_has_ended_its_side_and_never_reads_is_given_up() {
    let mut config = lines();
    config.receive_queue_size = 1024;
    let mut pair = Pair::configured(&config, link(0, 0.0));
    pair.client.pause(pair.peer).unwrap();
    (0..300).for_each(|_| pair.server.send(&Message::to(pair.peer), &[b'a'; 1000]).unwrap());
    pair.client.finish(pair.peer).unwrap();
    pair.run(config.disconnect_timeout + ms(50));
    assert_eq!(pair.server.reasons(), [Reason::Undelivered]);

    pair.client.resume(pair.peer).unwrap();
    pair.run(ms(500));
    assert_eq!(pair.client.reasons(), [Reason::Reset]);
}
