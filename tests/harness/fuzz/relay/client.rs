//! A relay that says anything at all to a host or a guest, and peers that do so through it.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::time::Duration;

use super::{MAX_CONNECTS, MAX_STEPS};
use crate::WireKind;
use crate::native::codec::address_bytes;
use crate::services::relay::schema::Notice;
use crate::testing::fuzz::puppet::{self, Puppet};
use crate::testing::fuzz::rig::{self, Datagram, REACHABLE, Rig, Tunnel};
use crate::testing::fuzz::script::Script;

const CODE: &str = "BCDFGH";
/// Only the first two could be a player's.
const OFFERED: [&str; 8] = [
    "192.0.2.50:5000",
    "[2001:db8::50]:5000",
    "127.0.0.1:5000",
    "[::1]:5000",
    "255.255.255.255:5000",
    "[ff02::1]:5000",
    "0.0.0.0:5000",
    "192.0.2.50:53",
];
/// A header, a challenge, as much padding and a tag.
const MAX_PROBE_SIZE: usize = 7 + 9 + 9 + 16;

struct Scene {
    rig: Rig,
    is_host: bool,
    peers: Vec<Puppet>,
    /// Where a peer has answered a challenge, which makes that a direct path.
    proven: HashSet<SocketAddr>,
    connects: usize,
}

pub fn run(mut script: Script<'_>, is_host: bool) {
    let mut config = rig::config(WireKind::Native, &mut script);
    config.allow_direct_paths = !script.one_in(4);
    let is_abrupt = script.one_in(4);
    let (peers, proven, connects) = Default::default();
    let mut scene = Scene { rig: Rig::new(config), is_host, peers, proven, connects };
    scene.go_to_relay(&mut script);
    script.steps(MAX_STEPS, |script| scene.step(script));
    scene.rig.finish(is_abrupt);
}

fn offered(script: &mut Script<'_>) -> [u8; 18] {
    address_bytes(script.pick(&OFFERED).parse().expect("it is an address"))
}

impl Scene {
    fn step(&mut self, script: &mut Script<'_>) {
        let Self { rig, peers, .. } = self;
        match (script.below(32), script.recent(peers)) {
            (0..4, _) => return self.pass_time(script.span()),
            (4..8, _) => rig.play(script),
            (8..11, _) => self.as_relay(|leg, rig| leg.acknowledge(rig, script)),
            (11, _) => self.as_relay(|leg, rig| leg.babble(rig, script)),
            (12..14, _) => self.notify(script),
            (14, _) => self.as_relay(|leg, rig| {
                let Datagram { remote, bytes } = leg.wrap([script.bytes(), &script.filler(1500)]);
                rig.deliver(remote, bytes);
            }),
            (15, _) => rig.deliver_again(script),
            (16..21, Some(peer)) => {
                let addresses = Vec::from_iter((0..script.below(7)).flat_map(|_| offered(script)));
                peer.offer(rig, script, &addresses);
            }
            (21..25, Some(peer)) => peer.acknowledge(rig, script),
            (25..28, Some(peer)) => peer.babble(rig, script),
            // As if by a direct path.
            (28, Some(peer)) => {
                let tunnel = rig.tunnel.take();
                peer.acknowledge(rig, script);
                rig.tunnel = tunnel;
            }
            (29, _) => self.answer_leg(script),
            (31, _) => self.go_to_relay(script),
            _ => self.meet_peer(script),
        }
        self.pass_time(Duration::ZERO);
    }

    fn as_relay(&mut self, act: impl FnOnce(&mut Puppet, &mut Rig)) {
        if let Some(mut tunnel) = self.rig.tunnel.take() {
            act(&mut tunnel.leg, &mut self.rig);
            self.rig.tunnel = Some(tunnel);
        }
    }

    fn may_connect(&mut self) -> bool {
        self.connects += 1;
        self.connects <= MAX_CONNECTS
    }

    fn go_to_relay(&mut self, script: &mut Script<'_>) {
        if !self.may_connect() {
            return;
        }
        let (Rig { endpoint, audit, .. }, relay) = (&mut self.rig, script.pick(&REACHABLE));
        match self.is_host {
            true => endpoint.listen_on_relay(&relay.to_string(), 0, None).expect("it may host"),
            false => audit.present.extend(endpoint.connect(&format!("{CODE}@{relay}"), 0)),
        }
        self.answer_leg(script);
        self.meet_peer(script);
    }

    fn answer_leg(&mut self, script: &mut Script<'_>) {
        let earlier = self.rig.tunnel.take();
        let leg = puppet::answer(&mut self.rig, script);
        self.rig.tunnel =
            leg.map(|leg| Box::new(Tunnel { leg, has_labels: self.is_host })).or(earlier);
        self.notify(script);
    }

    fn notify(&mut self, script: &mut Script<'_>) {
        let code = if script.one_in(8) { script.text() } else { CODE.to_owned() };
        let notice = Notice {
            code: code.into(),
            ticket: script.filler(100),
            host_key: script.garble(puppet::identity().public_key().0.to_vec()),
            address: offered(script).to_vec(),
            max_rate: script.near32(1 << 20),
        };
        let notice = script.encode(&notice);
        self.as_relay(|leg, rig| leg.tell(rig, script, &notice));
    }

    fn meet_peer(&mut self, script: &mut Script<'_>) {
        if self.may_connect() {
            self.peers.extend(match self.is_host {
                true => puppet::call(&mut self.rig, script, Vec::new(), Vec::new()),
                false => puppet::answer(&mut self.rig, script),
            });
        }
    }

    fn pass_time(&mut self, span: Duration) {
        self.rig.run(span);
        self.peers.iter_mut().for_each(|peer| peer.listen(&self.rig));
        self.proven.extend(self.peers.iter().map(|peer| peer.address));
        let is_players = |to: SocketAddr| OFFERED[..2].iter().any(|it| it.parse() == Ok(to));
        for Datagram { remote, bytes } in &self.rig.sent {
            // A damaged offer names some other address.
            if OFFERED.iter().any(|it| it.parse() == Ok(*remote)) {
                assert!(self.rig.config.allow_direct_paths, "a probe that was not allowed");
                assert!(is_players(*remote), "a probe to {remote}");
                let is_probe = bytes.len() <= MAX_PROBE_SIZE;
                assert!(is_probe || self.proven.contains(remote), "more than a probe");
            }
        }
    }
}

#[test]
fn a_host_gives_up_on_a_relay_that_lets_it_in_and_gives_no_code() {
    use crate::base::time::millis;
    use crate::{Config, EventKind, Events, Reason};

    let (script, mut events) = (&mut Script::new(&[]), Events::new());
    let config = rig::config(WireKind::Native, script);
    let mut rig = Rig::new(Config { connect_timeout: millis(2000), ..config });
    rig.endpoint.listen_on_relay(&REACHABLE[0].to_string(), 0, None).unwrap();
    let mut leg = puppet::answer(&mut rig, script).unwrap();
    let tenths_waited = (1..100).find(|_| {
        rig.run(millis(100));
        leg.listen(&rig);
        leg.acknowledge(&mut rig, script);
        rig.endpoint.poll(&mut events).unwrap();
        !events.is_empty()
    });
    let (event, _) = events.iter().next().unwrap();
    assert_eq!((event.kind, event.reason), (EventKind::RelayLost, Some(Reason::RelayUnreachable)));
    assert_eq!(tenths_waited, Some(40));
}
