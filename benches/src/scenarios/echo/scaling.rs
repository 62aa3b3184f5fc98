//! C3: what Hawser's server spends per echo when the same load comes from ever more connections.

use anyhow::Result;

use super::{FULL, QUICK, server};
use crate::options::Options;
use crate::peers::Peer;
use crate::report::{Figure, Measurement};
use crate::scenarios::crowd::{Crowd, Shape};
use crate::scenarios::load::Load;
use crate::scenarios::warn_of_light_load;
use crate::watchdog;

const CONNECTIONS: [u32; 3] = [100, 1000, 10_000];
const MAX_GROWTH: f64 = 1.3;
const ECHOES_PER_SECOND: u32 = 20_000;

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    if options.peers_among(&[Peer::Hawser]).is_empty() {
        return Ok(Vec::new());
    }
    let figure = |title: String, unit, runs| {
        Figure::new("C3", title, unit, vec![Measurement::new(Peer::Hawser, runs)])
    };
    let (mut figures, mut medians) = (Vec::new(), Vec::new());
    for count in CONNECTIONS {
        let (cpu, kilobytes) =
            watchdog::bounded(&format!("C3 with {count}"), || measure(count, options))?;
        eprintln!("C3 {count} connections: {cpu:.2?} µs");
        medians.push(Measurement::new(Peer::Hawser, cpu.clone()).median);
        figures.push(figure(format!("Server CPU per echo, {count} connections"), "µs", cpu));
        figures.push(figure(
            format!("Server memory per connection, {count} connections"),
            "kB",
            vec![kilobytes],
        ));
    }
    let growth = figure(
        "CPU at 10000 connections ÷ at 1000".to_owned(),
        "ratio",
        vec![medians[2] / medians[1]],
    );
    figures.push(growth.at_most(MAX_GROWTH));
    Ok(figures)
}

/// The microseconds per echo of each run, and the kilobytes per connection after the last.
fn measure(count: u32, options: &Options) -> Result<(Vec<f64>, f64)> {
    let effort = if options.quick { QUICK } else { FULL };
    let server = server::start(Peer::Hawser, count, server::PROMPT_INTERVAL_MS, false)?;
    let shape =
        Shape { connections: count, echoes_per_second: ECHOES_PER_SECOND, is_byte_stream: false };
    let mut crowd = Crowd::join(server.port(), shape)?;
    crowd.run_for(effort.warm_up)?;
    let mut runs = Vec::new();
    for _ in 0..effort.runs {
        let cpu_before = server.cpu_time()?;
        let echoes = crowd.time_echoes(effort.run)?.len() as f64;
        let cpu = server.cpu_time()? - cpu_before;
        warn_of_light_load(echoes / effort.run.as_secs_f64() / f64::from(ECHOES_PER_SECOND));
        runs.push(cpu.as_secs_f64() * 1e6 / echoes);
    }
    let kilobytes = server.memory_growth()? as f64 / 1e3 / f64::from(count);
    crowd.finish().map(|()| (runs, kilobytes))
}
