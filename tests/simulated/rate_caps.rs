//! The caps on the sending rate, for each peer and for the endpoint.

use std::time::Duration;

use hawser::testing::World;
use hawser::{
    Config, ConnectOptions, Delivery, Endpoint, Error, EventKind, LinkConfig, Message, PeerId,
    WireKind,
};

use crate::support::*;
use crate::traffic::{STATE, Traffic, state};

const RTT_MS: u64 = 40;
const FIRST: PeerId = PeerId(1);
const SECOND: PeerId = PeerId(2);

/// A server with caps, and its clients in the order of their ids.
struct Crowd {
    world: World,
    server: Node,
    clients: Vec<Node>,
}

impl Crowd {
    fn new(count: usize, each: u32, total: u32) -> Self {
        let mut world = World::new(1);
        let caps = |it: &mut Config| (it.max_send_rate, it.max_total_send_rate) = (each, total);
        let server = Node::server(&mut world, with(caps));
        world.set_link_to(server.address, link(RTT_MS, 0.0));
        let join = |_| {
            let client = Node::new(&mut world, Config::default());
            world.set_link_to(client.address, link(RTT_MS, 0.0));
            client.dial(&server, ConnectOptions::default());
            world.advance(ms(1));
            client
        };
        let clients = (0..count).map(join).collect();
        let mut crowd = Self { world, server, clients };
        crowd.run(ms(300));
        assert_eq!(crowd.server.count(EventKind::Connected), count);
        crowd
    }

    fn set_downlinks(&self, link: LinkConfig) {
        self.clients.iter().for_each(|client| self.world.set_link_to(client.address, link));
    }

    fn run(&mut self, span: Duration) {
        self.world.advance(span);
        self.clients.iter_mut().chain([&mut self.server]).for_each(Node::collect);
    }

    fn peers(&self) -> impl Iterator<Item = PeerId> + use<> {
        (1..=self.clients.len() as u32).map(PeerId)
    }

    fn download(&self, peer: PeerId, size: usize) {
        self.server.send(&Message::to(peer).channel(1), &vec![7; size]).unwrap();
    }

    /// The bytes a second that each peer is sent over the next seconds.
    fn rates(&mut self, seconds: u64) -> Vec<u64> {
        let sent = |it: &Self, peer| it.server.peer_stats(peer).unwrap().bytes_sent;
        let before: Vec<_> = self.peers().map(|peer| sent(self, peer)).collect();
        self.run(ms(seconds * 1000));
        self.peers()
            .zip(before)
            .map(|(peer, before)| (sent(self, peer) - before) / seconds)
            .collect()
    }

    /// Sends the first peer a message every 20 ms, and returns the sorted ages of those that arrive.
    fn ages(&mut self, delivery: Delivery, size: usize, count: u32) -> Vec<u32> {
        let mut ages = Vec::new();
        for now in (0..count * 20).step_by(5) {
            if now % 20 == 0 {
                let message = Message::to(FIRST).delivery(delivery).labels(0, 0, now);
                self.server.send(&message, &vec![1; size]).unwrap();
            }
            self.clients[0].seen.clear();
            self.run(ms(5));
            let fresh = self.clients[0].all(EventKind::Message).filter(|it| it.event.channel == 0);
            ages.extend(fresh.map(|seen| now + 5 - seen.event.tag));
        }
        ages.sort_unstable();
        ages
    }
}

#[track_caller]
fn assert_near(rate: u64, expected: u64) {
    assert!(rate.abs_diff(expected) <= expected / 25, "{rate} is not near {expected}");
}

#[test]
fn each_peer_gets_its_cap_and_no_more_resends_included() {
    for (cap, loss) in [(10_000, 0.0), (100_000, 0.05), (700_000, 0.0)] {
        let mut crowd = Crowd::new(2, cap, 0);
        crowd.set_downlinks(link(RTT_MS, loss));
        crowd.peers().for_each(|peer| crowd.download(peer, 4 << 20));
        crowd.run(ms(500));
        crowd.rates(5).into_iter().for_each(|rate| assert_near(rate, cap.into()));
        let bandwidth = crowd.server.peer_stats(FIRST).unwrap().bandwidth;
        assert!((cap / 2..=cap).contains(&(bandwidth as u32)), "{bandwidth} of {cap}");
    }
}

#[test]
fn one_peers_cap_can_be_lowered_raised_and_lifted() {
    let mut crowd = Crowd::new(2, 50_000, 0);
    crowd.peers().for_each(|peer| crowd.download(peer, 4 << 20));
    for cap in [400_000, 20_000, 100_000] {
        crowd.server.set_max_send_rate(FIRST, cap).unwrap();
        crowd.run(ms(1000));
        let rates = crowd.rates(2);
        assert_near(rates[0], cap.into());
        assert_near(rates[1], 50_000);
    }
    crowd.server.set_max_send_rate(FIRST, 0).unwrap();
    crowd.run(ms(3000));
    assert_eq!(crowd.clients[0].count(EventKind::Message), 1);
}

#[test]
fn setting_a_cap_in_every_frame_does_not_loosen_it() {
    let mut crowd = Crowd::new(1, 0, 0);
    crowd.server.set_max_send_rate(FIRST, 20_000).unwrap();
    crowd.download(FIRST, 1 << 20);
    for frame in 0..500 {
        crowd.server.set_max_send_rate(FIRST, 20_000 + frame % 2).unwrap();
        crowd.run(ms(10));
    }
    assert_near(crowd.server.stats().unwrap().bytes_sent / 5, 20_000);
}

#[test]
fn peers_share_the_total_equally_and_take_what_others_leave() {
    let mut crowd = Crowd::new(6, 0, 300_000);
    crowd.server.set_max_send_rate(SECOND, 20_000).unwrap();
    crowd.peers().skip(1).for_each(|peer| crowd.download(peer, 2 << 20));
    crowd.run(ms(1000));
    let rates = crowd.rates(4);
    assert!(rates[0] < 100, "the first has nothing to get: {rates:?}");
    assert_near(rates[1], 20_000);
    rates[2..].iter().for_each(|&rate| assert_near(rate, 70_000));

    let bandwidth = |peer| crowd.server.peer_stats(PeerId(peer)).unwrap().bandwidth;
    assert!(bandwidth(1) <= 50_000 && bandwidth(2) <= 20_000);
    assert!((50_000..=75_000).contains(&bandwidth(3)), "{}", bandwidth(3));
    assert!(crowd.server.stats().unwrap().bandwidth <= 300_000);

    // One that has been quiet has saved nothing up, and one that leaves holds nobody back.
    crowd.download(FIRST, 2 << 20);
    crowd.server.kick(crowd.peers().last().unwrap(), 0, "").unwrap();
    crowd.clients.pop();
    crowd.run(ms(500));
    let rates = crowd.rates(4);
    [0, 2, 3, 4].into_iter().for_each(|index| assert_near(rates[index], 70_000));
}

#[test]
fn small_messages_wait_for_no_other_peers_transfer() {
    let mut crowd = Crowd::new(30, 0, 300_000);
    crowd.peers().skip(1).for_each(|peer| crowd.download(peer, 200_000));
    crowd.run(ms(1000));
    let ages = crowd.ages(Delivery::ReliableOrdered, 64, 100);
    assert!(ages.len() >= 98 && ages[ages.len() - 1] <= 30, "{ages:?}");
}

#[test]
fn small_messages_pass_their_own_peers_transfer() {
    // At these rates one packet of a transfer takes 120 ms.
    for (count, each, total) in [(1, 10_000, 0), (1, 0, 10_000), (20, 0, 200_000)] {
        let mut crowd = Crowd::new(count, each, total);
        crowd.peers().for_each(|peer| crowd.download(peer, 1 << 20));
        crowd.run(ms(1000));
        let sent = |crowd: &Crowd| crowd.server.peer_stats(FIRST).unwrap().bytes_sent;
        let before = sent(&crowd);
        let ages = crowd.ages(Delivery::ReliableOrdered, 32, 500);
        assert!(ages.len() >= 498 && ages[ages.len() - 1] <= 35, "{ages:?}");
        assert_near((sent(&crowd) - before) / 10, 10_000);
    }
}

#[test]
fn small_messages_that_want_the_whole_cap_leave_a_transfer_its_part() {
    for (each, total) in [(5000, 0), (0, 5000)] {
        let mut crowd = Crowd::new(1, each, total);
        crowd.download(FIRST, 1 << 20);
        crowd.ages(Delivery::Unreliable, 100, 1000);
        let done = crowd.server.send_progress(FIRST, 1).unwrap().unwrap().done;
        assert!(done > 20 * 5000 / 5, "{done}");
    }
}

#[test]
fn state_that_does_not_fit_the_cap_stays_fresh() {
    for (each, total) in [(75_000, 0), (0, 75_000)] {
        for (delivery, size) in
            [(Delivery::UnreliableSequenced, 3000), (Delivery::Unreliable, 6000)]
        {
            let mut crowd = Crowd::new(1, each, total);
            let ages = crowd.ages(delivery, size, 250);
            let fitting = 5 * 75_000 / size;
            assert!(ages.len() > fitting * 9 / 10, "{} of {fitting}", ages.len());
            assert!(ages[ages.len() / 2] <= 200, "{ages:?}");
            assert!(crowd.server.stats().unwrap().dropped_expired as usize > 240 - fitting);
        }
    }
}

#[test]
fn copies_take_only_what_the_cap_has_to_spare() {
    let mut crowd = Crowd::new(1, 7000, 0);
    crowd.set_downlinks(link(RTT_MS, 0.05));
    let ages = crowd.ages(Delivery::ReliableOrdered, 64, 500);
    assert!(ages[ages.len() / 2] <= 30, "{ages:?}");
}

#[test]
fn frames_below_the_cap_do_not_wait() {
    for (each, total) in [(200_000, 0), (0, 200_000)] {
        let mut crowd = Crowd::new(1, each, total);
        let ages = crowd.ages(Delivery::UnreliableSequenced, 3000, 100);
        assert!(ages.len() == 100 && ages[90] == 20, "{ages:?}");
    }
}

#[test]
fn the_lowest_cap_holds_back_no_ack_ping_or_handshake() {
    let mut crowd = Crowd::new(20, 1000, 1000);
    crowd.peers().for_each(|peer| crowd.download(peer, 100_000));
    crowd.run(ms(30_000));
    crowd.clients[0].send(&Message::to(FIRST), &vec![1; 1 << 20]).unwrap();
    let mut late = Node::new(&mut crowd.world, Config::default());
    late.dial(&crowd.server, ConnectOptions::default());
    crowd.run(ms(2000));
    late.collect();
    assert_eq!(crowd.server.count(EventKind::Message), 1);
    for client in crowd.clients.iter().chain([&late]) {
        assert_eq!(client.kinds(), [EventKind::Connected]);
    }
}

#[test]
fn a_closing_endpoint_delivers_what_the_cap_has_held() {
    let mut crowd = Crowd::new(3, 0, 1000);
    crowd.peers().for_each(|peer| crowd.download(peer, 20_000));
    crowd.run(ms(100));
    crowd.world.close(&crowd.server);
    crowd.run(ms(1000));
    assert!(crowd.clients.iter().all(|client| client.count(EventKind::Message) == 1));
}

#[test]
fn a_clients_cap_outlasts_a_reconnect() {
    let client =
        with(|it: &mut Config| (it.reconnect.attempts, it.reconnect.after_kick) = (3, true));
    let mut pair = Pair::dialling(client, Config::default(), link(RTT_MS, 0.0));
    pair.client.set_max_send_rate(pair.peer, 50_000).unwrap();
    pair.run(ms(300));
    pair.server.kick(FIRST, 0, "").unwrap();
    pair.run_until(ms(5000), |pair| pair.server.count(EventKind::Connected) == 2);
    pair.client.send(&pair.message(0), &[0; 100_000]).unwrap();
    let took = pair.run_until_received(1, ms(3000));
    assert!(took > ms(1900), "{took:?}");
}

#[test]
fn a_cap_that_cannot_be_kept_is_refused() {
    let refusal = |wire, each, total| {
        let mut config = Config::new(wire);
        (config.max_send_rate, config.max_total_send_rate) = (each, total);
        Endpoint::new(config).err().unwrap().to_string()
    };
    assert!(refusal(WireKind::Native, 64, 0).contains("64 bytes a second, but must be at least"));
    assert!(refusal(WireKind::AckUdp, 5000, 0).contains("the ack wire does not pace"));
    assert!(refusal(WireKind::Stream, 0, 5000).contains("cannot keep to max_total_send_rate"));

    let crowd = Crowd::new(1, 0, 0);
    assert!(matches!(crowd.server.set_max_send_rate(FIRST, 999), Err(Error::InvalidArgument(_))));
    assert!(matches!(crowd.server.set_max_send_rate(SECOND, 5000), Err(Error::UnknownPeer(_))));
}

#[test]
fn steady_state_under_a_cap_comes_steadily() {
    let config = with(|config: &mut Config| config.max_send_rate = 4000);
    let pair = Pair::configured(&config, link(40, 0.0));
    let mut traffic = Traffic::new(pair, [state(100, 60), None]);
    traffic.run(ms(5000));
    traffic.measure(ms(5000));
    let times = Vec::from_iter(traffic.arrivals[STATE].iter().map(|it| it.sent_at_ms + it.age_ms));
    assert!(times.len() > 120 && times.windows(2).all(|two| two[1] - two[0] < 60), "{times:?}");
}
