//! Hosts and guests that say anything at all to a relay.

use std::time::Duration;

use prost::Message as _;

use super::{MAX_CONNECTS, MAX_STEPS};
use crate::base::time::millis;
use crate::native::handshake::schema::Join;
use crate::services::relay::schema::{Notice, Request, Ruling};
use crate::services::relay::{MAX_MESSAGE_SIZE, SERVICE};
use crate::testing::fuzz::puppet::{self, Puppet};
use crate::testing::fuzz::rig::{self, Datagram, Rig};
use crate::testing::fuzz::script::Script;
use crate::{RelayConfig, WireKind};

struct Client {
    puppet: Puppet,
    /// Its code is that of its room, as far as it knows.
    request: Request,
    /// The circuit that a host has last heard from.
    circuit: u16,
}

struct Scene {
    rig: Rig,
    clients: Vec<Client>,
    /// What would bring each host back.
    rooms: Vec<Request>,
    guest_tickets: Vec<Vec<u8>>,
}

pub fn run(mut script: Script<'_>) {
    let mut config = rig::config(WireKind::Native, &mut script);
    (config.requires_approval, config.token_key) = (false, Some(puppet::token_key()));
    (config.max_reliable_size, config.max_unreliable_size) = (MAX_MESSAGE_SIZE, MAX_MESSAGE_SIZE);
    let limits = RelayConfig {
        is_open: !script.one_in(4),
        max_rooms: script.pick(&[4, 2, 1]),
        max_rooms_per_address: script.pick(&[0, 2, 1]),
        max_guests: script.pick(&[4, 2, 1]),
        max_rate: script.pick(&[1 << 20, 16 << 10]),
    };
    let (clients, rooms, guest_tickets) = Default::default();
    let mut scene = Scene { rig: Rig::relay(config, limits), clients, rooms, guest_tickets };
    scene.rig.listen();
    (0..4).for_each(|_| scene.connect(&mut script));
    script.steps(MAX_STEPS, |script| {
        scene.step(script);
        let stats = scene.rig.endpoint.relay_stats().expect("it is a relay");
        assert!(stats.rooms <= limits.max_rooms.into());
        assert!(stats.guests <= stats.rooms * u64::from(2 * limits.max_guests + 8));
    });

    // Every client falls silent, and then every room's hold ends.
    (0..100).for_each(|_| scene.rig.run(millis(1000)));
    let stats = scene.rig.endpoint.relay_stats().expect("it is a relay");
    assert_eq!((stats.rooms, stats.guests), (0, 0), "a room or a guest was never forgotten");
    scene.rig.finish(false);
}

impl Scene {
    fn step(&mut self, script: &mut Script<'_>) {
        let Self { rig, clients, .. } = self;
        let Some(Client { puppet, request, circuit }) = script.recent(clients) else {
            return self.connect(script);
        };
        let circuit = script.near32((*circuit).into());
        match script.below(32) {
            0..4 => return self.pass_time(script.span()),
            4..8 => puppet.acknowledge(rig, script),
            8..22 => {
                let number = (circuit as u16).to_le_bytes();
                let label = if request.host_key.is_empty() { &[][..] } else { &number };
                let packet = [script.filler(1500), request.code.clone()].concat();
                let mut sent = [label, &packet].concat();
                if let (Ok(length), true) = (u8::try_from(packet.len()), script.one_in(4)) {
                    let entry = [&[length][..], &sent].concat();
                    sent = [vec![0; 2], entry.repeat(1 + script.below(3))].concat();
                }
                let Datagram { remote, bytes } = puppet.wrap([&[], &script.garble(sent)]);
                rig.deliver(remote, bytes);
            }
            22 | 24 => {
                let is_kept = script.one_in(2);
                let ruling = script.encode(&Ruling { circuit, is_kept });
                puppet.tell(rig, script, &ruling);
            }
            23 if script.one_in(8) => rig.endpoint.refuse_new_rooms().expect("it is a relay"),
            23 | 25 => rig.play(script),
            26 => puppet.babble(rig, script),
            27 => rig.deliver_again(script),
            _ => self.connect(script),
        }
        self.pass_time(Duration::ZERO);
    }

    fn connect(&mut self, script: &mut Script<'_>) {
        if self.clients.len() == MAX_CONNECTS {
            return;
        }
        let host_key = vec![script.below(4) as u8; script.near(32u8).min(40) as usize];
        let mut request = match (script.below(8), script.recent(&mut self.rooms)) {
            (0..5, Some(room)) => {
                let ticket = script.recent(&mut self.guest_tickets).cloned().unwrap_or_default();
                let (code, ticket) = (script.garble(room.code.clone()), script.garble(ticket));
                Request { code, ticket, ..Request::default() }
            }
            (5, Some(room)) => {
                Request { ticket: script.garble(room.ticket.clone()), ..room.clone() }
            }
            _ => Request { host_key, ..Request::default() },
        };
        let player = script.below(3) as u64;
        let token = script.one_in(2).then(|| puppet::token(&self.rig, script, player, Vec::new()));
        let (service, payload) = (script.near32(SERVICE), script.encode(&request));
        // It goes by what it has really asked for, and a host waits to be told its code.
        request = Request::decode(&payload[..]).unwrap_or_default();
        request.code.truncate(if request.host_key.is_empty() { usize::MAX } else { 0 });
        let join = Join { service, payload, token: token.unwrap_or_default(), ..Join::default() };
        let puppet = puppet::join(&mut self.rig, script, join);
        self.clients.extend(puppet.map(|puppet| Client { puppet, request, circuit: 0 }));
        self.listen();
    }

    fn pass_time(&mut self, span: Duration) {
        self.rig.run(span);
        self.listen();
    }

    fn listen(&mut self) {
        for Client { puppet, request, circuit } in &mut self.clients {
            puppet.listen(&self.rig);
            let notices = puppet.notices.drain(..).filter_map(|it| Notice::decode(&it[..]).ok());
            for Notice { code, ticket, .. } in notices.filter(|notice| !notice.ticket.is_empty()) {
                if code.is_empty() {
                    self.guest_tickets.push(ticket);
                } else {
                    (request.code, request.ticket) = (code, ticket);
                    self.rooms.push(request.clone());
                }
            }
            for packet in puppet.relayed.drain(..) {
                *circuit = packet.first_chunk().map_or(0, |&number| u16::from_le_bytes(number));
                let room = self.rooms.iter().find(|room| packet.ends_with(&room.code));
                let is_elsewhere = room.is_some_and(|room| room.code != request.code);
                let knows_room = self.rooms.iter().any(|room| room.code == request.code);
                assert!(!(is_elsewhere && knows_room), "a packet has left its room");
            }
        }
    }
}
