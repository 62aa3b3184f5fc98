use super::*;
use crate::base::time::millis;

const COUNT: u32 = 50_000;

/// Sends a numbered 97-byte datagram each millisecond, and returns each arrival's number and delay.
fn run(config: LinkConfig) -> Vec<(u32, Duration)> {
    run_on(Link::new(config, 0, Time::START))
}

fn run_on(mut link: Link) -> Vec<(u32, Duration)> {
    let path = Path::to(([127, 0, 0, 1], 1).into());
    let sent_at = |number: u32| Time::START + millis(number.into());
    for number in 0..COUNT {
        link.send(sent_at(number), &path, &[&number.to_le_bytes()[..], &[0; 93]].concat());
    }
    std::iter::from_fn(|| {
        let now = link.poll_deadline();
        let number = u32::from_le_bytes(link.poll_arrived(now)?.1[..4].try_into().unwrap());
        Some((number, now - sent_at(number)))
    })
    .collect()
}

fn assert_share(count: usize, expected: f64, tolerance: f64) {
    let share = count as f64 / f64::from(COUNT);
    assert!((share - expected).abs() < tolerance, "{share} is not near {expected}");
}

#[test]
fn jitter_stays_in_range_and_keeps_the_order() {
    let arrivals = run(LinkConfig { delay: millis(50), jitter: millis(10), ..Default::default() });
    assert!(arrivals.iter().map(|arrival| arrival.0).eq(0..COUNT));
    assert!(arrivals.iter().all(|(_, delay)| (millis(50)..=millis(60)).contains(delay)));
    assert!(arrivals.iter().any(|(_, delay)| *delay > millis(59)));
}

#[test]
fn loss_and_duplication_have_their_chances() {
    assert_share(run(LinkConfig { loss: 0.1, ..Default::default() }).len(), 0.9, 0.01);
    assert_share(run(LinkConfig { duplicate: 0.2, ..Default::default() }).len(), 1.2, 0.01);
}

#[test]
fn reordered_packets_are_overtaken() {
    let arrivals = run(LinkConfig { reorder: 0.05, ..Default::default() });
    assert_share(arrivals.iter().filter(|(_, delay)| !delay.is_zero()).count(), 0.05, 0.01);
    assert!(!arrivals.is_sorted_by_key(|arrival| arrival.0));
}

#[test]
fn outages_take_their_share_in_bursts() {
    let arrivals = run(LinkConfig { outage: 0.2, outage_length: millis(50), ..Default::default() });
    assert_share(arrivals.len(), 0.8, 0.04);
    let bursts = arrivals.windows(2).filter(|pair| pair[1].0 > pair[0].0 + 1).count();
    assert!((150..250).contains(&bursts), "{bursts} bursts");
}

#[test]
fn a_rate_limit_queues_and_then_drops() {
    let arrivals = run(LinkConfig { bits_per_second: Some(500_000), ..Default::default() });
    assert_share(arrivals.len(), 0.5, 0.01);
    let longest = arrivals.iter().map(|arrival| arrival.1).max().unwrap();
    assert!((millis(100)..=millis(102)).contains(&longest));
}

#[test]
fn a_policer_lets_a_burst_through_and_then_drops_without_delay() {
    let policed =
        LinkConfig { bits_per_second: Some(500_000), policer: Some(12_500), ..Default::default() };
    let arrivals = run(policed);
    assert_share(arrivals.len(), 0.5, 0.01);
    assert!(arrivals.iter().all(|(_, delay)| delay.is_zero()));
    let first_gap = arrivals.iter().zip(0..).position(|(arrival, number)| arrival.0 != number);
    assert_eq!(first_gap, Some(199));
}

#[test]
fn a_policer_needs_a_rate_and_room_for_a_packet() {
    for (bits_per_second, bucket) in [(None, 20_000), (Some(500_000), 20)] {
        let config = LinkConfig { bits_per_second, policer: Some(bucket), ..Default::default() };
        assert!(config.validate().is_err_and(|error| error.to_string().contains("policer")));
    }
}

#[test]
fn a_stall_holds_everything_and_then_lets_go() {
    let arrivals = run(LinkConfig { stall_length: millis(3000), ..Default::default() });
    assert!(arrivals.iter().map(|arrival| arrival.0).eq(0..COUNT));
    let delays = [6999, 7000, 9999, 10_000, 18_000].map(|number| arrivals[number].1);
    assert_eq!(delays, [0, 3000, 1, 0, 2000].map(millis));
}

#[test]
fn a_trace_gives_its_chances_lap_after_lap() {
    let follow = |milliseconds: &[u32], queue_bytes, start| {
        let trace = trace::Trace::new(milliseconds, queue_bytes, millis(start)).unwrap();
        let mut link = Link::new(LinkConfig::default(), 0, Time::START);
        link.trace = Some(trace::Playback::new(trace, Time::START));
        run_on(link)
    };
    let roomy = follow(&[4, 10], 1 << 20, 3);
    let delays = [0, 1, 2, 7, 8, 12].map(|number| roomy[number].1);
    assert_eq!((roomy.len(), delays), (COUNT as usize, [1, 0, 5, 0, 3, 5].map(millis)));

    // Twelve datagrams fit in a chance, and 24 in the queue.
    let narrow = follow(&[48], 3000, 0);
    assert_share(narrow.len(), 0.25, 0.01);
    assert!(narrow.iter().all(|(_, delay)| *delay <= millis(96)));
    assert!(trace::Trace::new(&[2, 1], 0, millis(0)).is_none());
}

#[test]
fn packets_over_the_largest_vanish() {
    assert_eq!(run(LinkConfig { max_packet_size: Some(96), ..Default::default() }), []);
    assert_share(
        run(LinkConfig { max_packet_size: Some(97), ..Default::default() }).len(),
        1.0,
        1e-9,
    );
}

#[test]
fn the_seed_decides_everything() {
    let config = LinkConfig { loss: 0.1, jitter: millis(5), outage: 0.1, ..Default::default() };
    assert_eq!(run(config), run(config));
    assert_ne!(run(config), run(LinkConfig { seed: 1, ..config }));
}
