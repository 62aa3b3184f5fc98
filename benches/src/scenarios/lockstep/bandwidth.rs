//! F2: the bytes that one player receives on a clean link.

use std::time::Instant;

use anyhow::Result;

use super::bots::Bots;
use super::host::Counters;
use super::shape::{PacketCount, SEATS, inputs_per_second};
use super::{Effort, host};
use crate::options::Options;
use crate::peers::Peer;
use crate::report::{Figure, Measurement};
use crate::scenarios::flow::HEADER_SIZE;
use crate::scenarios::load::Load;
use crate::scenarios::warn_of_light_load;
use crate::watchdog;

const ROUND_TRIP_MS: u32 = 40;
const MAX_BYTES_PER_SECOND: f64 = 4500.0;

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    if options.peers_among(&[Peer::Hawser]).is_empty() {
        return Ok(Vec::new());
    }
    let (effort, mut rates) = (Effort::chosen(options), Vec::new());
    for run in 1..=effort.runs {
        let rate = watchdog::bounded("F2", || measure(&effort))?;
        eprintln!("F2 {run}/{} {:8} {rate:.0} B/s", effort.runs, Peer::Hawser);
        rates.push(rate);
    }
    let title = format!("Bytes to one player, {ROUND_TRIP_MS} ms round trip");
    let figure = Figure::new("F2", title, "B/s", vec![Measurement::new(Peer::Hawser, rates)]);
    Ok(vec![figure.at_most(MAX_BYTES_PER_SECOND)])
}

fn measure(effort: &Effort) -> Result<f64> {
    let (mut host, keys) = host::start()?;
    let mut bots = Bots::join(host.port(), &keys, 1, ROUND_TRIP_MS / 2)?;
    bots.run_for(effort.warm_up)?;

    let (before, start, traffic_before) =
        (host.ask::<Counters>()?, Instant::now(), received(&bots)?);
    bots.run_for(effort.run)?;
    let (traffic, seconds) =
        (received(&bots)?.since(traffic_before), start.elapsed().as_secs_f64());
    let inputs = host.ask::<Counters>()?.inputs - before.inputs;
    bots.finish()?;

    warn_of_light_load(inputs as f64 / seconds / inputs_per_second(1));
    let bytes = traffic.bytes + traffic.packets * HEADER_SIZE as u64;
    Ok(bytes as f64 / seconds / f64::from(SEATS))
}

fn received(bots: &Bots) -> Result<PacketCount> {
    let mut traffic = PacketCount::default();
    for stats in bots.stats()? {
        traffic.add(stats.packets_received, stats.bytes_received);
    }
    Ok(traffic)
}
