//! H2: what the gateway spends on many players that each send a little.

use std::net::Ipv4Addr;
use std::time::Instant;

use anyhow::{Context, Result};

use super::start_gateway;
use crate::interference::Interference;
use crate::options::Options;
use crate::peers::Peer;
use crate::peers::tcp::EchoServer;
use crate::report::{Figure, Measurement};
use crate::scenarios::crowd::{Crowd, Shape};
use crate::scenarios::echo::{Effort, FULL, QUICK, raise_descriptor_limit};
use crate::scenarios::load::Load;
use crate::statistics::percentile;
use crate::watchdog;

const CONNECTIONS: u32 = 2000;
const SEND_RATE_HZ: u32 = 30;
const SHAPE: Shape = Shape {
    connections: CONNECTIONS,
    echoes_per_second: CONNECTIONS * SEND_RATE_HZ,
    is_byte_stream: true,
};
const REQUIRED_LOAD_SHARE: f64 = 0.99;
const MAX_CORES: f64 = 1.0;
const MAX_KILOBYTES: f64 = 30.0;

#[derive(Default)]
struct Sample {
    cores: f64,
    echoes_per_second: f64,
    round_trip_p50_ms: f64,
    round_trip_p99_ms: f64,
    kilobytes_per_connection: f64,
}

impl Sample {
    /// Once a player's messages overlap they share packets and writes, which is a lighter load.
    fn cores_at_full_load(&self) -> f64 {
        let keeps_up = self.echoes_per_second
            >= REQUIRED_LOAD_SHARE * f64::from(SHAPE.echoes_per_second)
            && self.round_trip_p99_ms < 1e3 / f64::from(SEND_RATE_HZ);
        if keeps_up { self.cores } else { f64::INFINITY }
    }
}

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    if options.peers_among(&[Peer::Hawser]).is_empty() {
        return Ok(Vec::new());
    }
    let (effort, mut samples) = (if options.quick { QUICK } else { FULL }, Vec::new());
    raise_descriptor_limit()?;
    for run in 1..=effort.runs {
        let interference = Interference::watch()?;
        let sample = watchdog::bounded("H2", || measure(&effort))?;
        let Sample { cores, echoes_per_second, .. } = sample;
        eprintln!("H2 {run}/{}: {cores:.2} cores at {echoes_per_second:.0} echoes/s", effort.runs);
        eprintln!("H2 had {:.2} cores used by other programs", interference.cores()?);
        samples.push(sample);
    }
    Ok(figures(&samples))
}

fn measure(effort: &Effort) -> Result<Sample> {
    let server = EchoServer::start(Ipv4Addr::LOCALHOST.into())?;
    let (gateway, _) = start_gateway(server.address)?;
    let mut crowd = Crowd::join(gateway.port(), SHAPE)?;
    crowd.run_for(effort.warm_up)?;

    let (start, cpu_before) = (Instant::now(), gateway.cpu_time()?);
    let round_trips_ms = crowd.time_echoes(effort.run)?;
    let (cpu, elapsed) = (gateway.cpu_time()? - cpu_before, start.elapsed());
    let memory = gateway.memory_growth()?;
    crowd.finish()?;

    let round_trip = |percent| percentile(&round_trips_ms, percent).context("no echo came back");
    Ok(Sample {
        cores: cpu.div_duration_f64(elapsed),
        echoes_per_second: round_trips_ms.len() as f64 / elapsed.as_secs_f64(),
        round_trip_p50_ms: round_trip(50)?,
        round_trip_p99_ms: round_trip(99)?,
        kilobytes_per_connection: memory as f64 / 1e3 / f64::from(CONNECTIONS),
    })
}

fn figures(samples: &[Sample]) -> Vec<Figure> {
    let measurement = |value: fn(&Sample) -> f64| {
        Measurement::new(Peer::Hawser, samples.iter().map(value).collect())
    };
    let figure = |title: &str, unit, measurement| {
        Figure::new("H2", title.to_owned(), unit, vec![measurement])
    };
    let cpu_title = format!("Gateway CPU, {CONNECTIONS} connections at {SEND_RATE_HZ} Hz");
    let cpu = measurement(Sample::cores_at_full_load).if_infinite("falls behind");
    let cpu_per_echo = measurement(|sample| sample.cores * 1e6 / sample.echoes_per_second);
    let memory = measurement(|sample| sample.kilobytes_per_connection);
    vec![
        figure(&cpu_title, "cores", cpu).at_most(MAX_CORES),
        figure("Gateway CPU per echo", "µs", cpu_per_echo),
        figure("Load reached", "echoes/s", measurement(|sample| sample.echoes_per_second)),
        figure("Round trip p50", "ms", measurement(|sample| sample.round_trip_p50_ms)),
        figure("Round trip p99", "ms", measurement(|sample| sample.round_trip_p99_ms)),
        figure("Gateway memory per connection", "kB", memory).at_most(MAX_KILOBYTES),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cpu_target_holds_only_at_full_load() {
        let held = |cores, echoes_per_second, round_trip_p99_ms| {
            let sample =
                Sample { cores, echoes_per_second, round_trip_p99_ms, ..Sample::default() };
            figures(&[sample]).remove(0).target.unwrap().held
        };
        assert_eq!(held(0.9, 60_000.0, 5.0), Some(true));
        assert_eq!(held(1.1, 60_000.0, 5.0), Some(false));
        assert_eq!(held(0.9, 58_000.0, 5.0), Some(false));
        assert_eq!(held(0.9, 60_000.0, 40.0), Some(false));
    }
}
