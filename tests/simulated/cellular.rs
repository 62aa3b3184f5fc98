//! Links as phones have them: the rate keeps changing, and one direction may stall.

use hawser::LinkConfig;
use hawser::testing::Trace;

use crate::bottleneck::Cases;
use crate::support::*;
use crate::traffic::*;

const LENGTH_MS: u32 = 20_000;

/// A drive through cells: the rate wanders between 0.8 and 16 Mbit/s, and packets leave in bunches.
fn drive(seed: u64, silence: std::ops::Range<u32>) -> Trace {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut packets_per_ms, mut owed, mut chances) = (0.5f64, 0.0, Vec::new());
    for now in (1..=LENGTH_MS).filter(|now| !silence.contains(now)) {
        if now % 100 == 0 {
            packets_per_ms = (packets_per_ms * (random.f64() - 0.5).exp()).clamp(0.067, 1.33);
        }
        owed += packets_per_ms;
        if random.u8(..6) == 0 {
            chances.extend(std::iter::repeat_n(now, owed as usize));
            owed = owed.fract();
        }
    }
    Trace::new(&chances, 1_000_000, ms(0)).unwrap()
}

/// The p95 of the server's commands in ms, and the download's share of the link.
fn play(down: &Trace, up: &Trace, snapshots: Option<Stream>, downloads: bool) -> (u64, f64) {
    let pair = Pair::connected(link(40, 0.0));
    pair.world.follow_trace_to(pair.client.address, down.clone());
    pair.world.follow_trace_to(pair.server.address, up.clone());
    let mut traffic = Traffic::new(pair, [snapshots, commands(64)]);
    traffic.downloads = downloads;
    let length = ms(LENGTH_MS.into());
    traffic.run(length);
    assert!(traffic.arrivals[COMMANDS].len() + 30 > traffic.sent[COMMANDS]);
    (traffic.age(COMMANDS, 95), traffic.downloaded as f64 / down.capacity(length) as f64)
}

#[test]
fn commands_barely_wait_for_a_download_or_snapshots_on_a_drive() {
    let mut cases = Cases::default();
    for seed in 0..4 {
        let (silence, least_share) = if seed % 2 == 0 { (0..0, 0.75) } else { (9000..13_000, 0.5) };
        let (down, up) = (drive(seed, 0..0), drive(seed + 100, silence));
        let (alone, _) = play(&down, &up, None, false);
        let (beside_download, share) = play(&down, &up, None, true);
        let (beside_snapshots, _) = play(&down, &up, state(4000, 30), false);
        cases.check(
            beside_download.max(beside_snapshots) <= alone + 150 && share >= least_share,
            format!(
                "{seed}: {alone} ms, {beside_download} ms at {share:.2}, {beside_snapshots} ms"
            ),
        );
    }
    cases.finish();
}

#[test]
fn commands_pass_a_full_window_while_no_ack_comes() {
    for downloads in [true, false] {
        let mut traffic = Traffic::new(Pair::connected(narrow(40, 5000)), [None, commands(64)]);
        traffic.downloads = downloads;
        // A dip in the rate leaves the window small.
        for kilobits in [5000, 30, 5000] {
            traffic.pair.set_link(with(|deep: &mut LinkConfig| {
                (*deep, deep.queue) = (narrow(40, kilobits), ms(1000));
            }));
            traffic.run(ms(if kilobits == 30 { 1500 } else { 5000 }));
        }
        traffic.pair.world.set_link_to(traffic.pair.server.address, link(40, 1.0));
        traffic.measure(ms(4000));
        let (arrived, age) = (traffic.arrivals[COMMANDS].len(), traffic.age(COMMANDS, 95));
        assert!(arrived > 235 && age < 60, "{downloads}: {arrived} arrived, {age} ms");
    }
}

#[test]
fn a_stall_is_forgotten_at_once() {
    let mut cases = Cases::default();
    for stream in [commands(1000), state(1000, 60)] {
        let mut traffic = Traffic::new(Pair::connected(link(40, 0.0)), [None, stream]);
        traffic.pair.set_link(with(|stalling: &mut LinkConfig| {
            *stalling = narrow(40, 100_000);
            (stalling.stall_length, stalling.stall_interval) = (ms(3000), ms(5007));
        }));
        let start = traffic.now_ms();
        traffic.run(ms(12 * 5007 + 2000));
        let lags = (1..=12).map(|stall| {
            let ended = start + stall * 5007;
            let late = traffic.arrivals[COMMANDS].iter().filter(|it| it.age_ms > 40);
            let arrived = late.map(|it| it.sent_at_ms + it.age_ms).filter(|&at| at < ended + 2000);
            arrived.max().unwrap().saturating_sub(ended + 20)
        });
        let lags = Vec::from_iter(lags);
        cases.check(lags.iter().all(|&lag| lag < 300), format!("{stream:?}: {lags:?} ms"));
    }
    cases.finish();
}

#[test]
fn a_download_behind_a_policer_fills_it_with_little_waste() {
    let mut cases = Cases::default();
    for (kilobits, rtt, loss) in
        [(300, 40, 0.0), (1000, 40, 0.0), (10_000, 100, 0.0), (2000, 60, 0.03)]
    {
        let mut policed = narrow(rtt, kilobits);
        (policed.policer, policed.loss) = (Some(20_000), loss);
        let mut traffic = Traffic::new(Pair::connected(policed), [None, None]);
        traffic.downloads = true;
        traffic.run(ms(4000));
        let (downloaded, sent) = (traffic.downloaded, traffic.stats().bytes_sent);
        traffic.run(ms(12_000));
        let downloaded = (traffic.downloaded - downloaded) as f64;
        let share = downloaded / (kilobits * 125 * 12) as f64;
        let excess = (traffic.stats().bytes_sent - sent) as f64 / downloaded;
        cases.check(
            share > 0.8 && excess < 1.25,
            format!("{kilobits} kbit/s, loss {loss}: {share:.2}, sent {excess:.2}"),
        );
    }
    cases.finish();
}
