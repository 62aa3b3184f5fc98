//! H1: a game's round trips on a lossy link, through the gateway and without it.

use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::network::{self, Network, SERVER};
use super::start_gateway;
use crate::interference::Interference;
use crate::options::Options;
use crate::peers::tcp::{self, EchoServer};
use crate::peers::{Client, Peer, connect_natively, sockets};
use crate::report::{Better, Figure, Measurement};
use crate::scenarios::flow::{self, Flow};
use crate::scenarios::loss::Loss;
use crate::scenarios::relayed::DELAY;
use crate::scenarios::relayed::latency::{DRAIN_LIMIT, Effort, FULL, QUICK, TRAFFIC, WARM_UP};
use crate::scenarios::server_process::ServerProcess;
use crate::watchdog;

const LOSS: Loss = Loss::Percent(5);
/// On each route. One player's p99 rests on too few messages.
const PLAYERS: u32 = 4;
const POLL_INTERVAL: Duration = Duration::from_micros(500);
/// Each percentile, with the gateway's target in ms.
const TARGETS: [(usize, f64); 3] = [(50, 105.0), (95, 122.0), (99, 140.0)];

#[derive(Clone, Copy)]
enum Route {
    Gateway,
    NativeWire,
    Tcp,
}

impl Route {
    /// A target applies to Hawser's first measurement.
    const ALL: [Self; 3] = [Self::Gateway, Self::NativeWire, Self::Tcp];

    fn peer(self) -> Peer {
        match self {
            Self::Gateway | Self::NativeWire => Peer::Hawser,
            Self::Tcp => Peer::Tcp,
        }
    }

    fn label(self) -> Result<String> {
        Ok(match self {
            Self::Gateway => "through the gateway".to_owned(),
            Self::NativeWire => "on the native wire alone".to_owned(),
            Self::Tcp => format!("with {} and no Nagle", tcp::congestion_control()?),
        })
    }
}

/// The round trips of one route in one run, in the order of [`TARGETS`].
type Percentiles = [f64; 3];

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    let mut routes = Route::ALL.to_vec();
    routes.retain(|route| !options.peers_among(&[route.peer()]).is_empty());
    if routes.is_empty() {
        return Ok(Vec::new());
    }
    if let Err(cause) = network::check_allowed() {
        let note = format!(
            "**H1 was skipped.** It needs network namespaces, `/dev/net/tun` and `ip` ({cause:#}). \
             Run the benchmark as root, or under `unshare --map-root-user`."
        );
        eprintln!("{note}");
        let mut figures = figures(&[], &[])?;
        figures[0].notes.push(note);
        return Ok(figures);
    }

    let Effort { run, seeds } = if options.quick { QUICK } else { FULL };
    let mut runs = Vec::new();
    for seed in 1..=seeds {
        eprintln!("H1 {seed}/{seeds}: {PLAYERS} players on each route for {:?}", WARM_UP + run);
        let interference = Interference::watch()?;
        let work = |network: &Network| measure(network, &routes, WARM_UP..WARM_UP + run, seed);
        let measured = watchdog::bounded("H1", || network::with(LOSS.link(DELAY, seed), work))?;
        for (route, percentiles) in routes.iter().zip(&measured) {
            eprintln!("H1 {}: {percentiles:.1?} ms", route.peer().name_with(&route.label()?));
        }
        eprintln!("H1 had {:.2} cores used by other programs", interference.cores()?);
        runs.push(measured);
    }
    figures(&routes, &runs)
}

fn figures(routes: &[Route], runs: &[Vec<Percentiles>]) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    for (quantity, (percent, target)) in TARGETS.into_iter().enumerate() {
        let mut measurements = Vec::new();
        for (index, route) in routes.iter().enumerate() {
            let values = runs.iter().map(|run| run[index][quantity]).collect();
            measurements.push(Measurement::new(route.peer(), values).with_tuning(route.label()?));
        }
        let title = format!("{} Hz, {LOSS}: round trip p{percent}", TRAFFIC.rate_hz);
        figures.push(
            Figure::new("H1", title, "ms", measurements).ranked(Better::Lower).at_most(target),
        );
    }
    Ok(figures)
}

/// All the routes share the link at the same time. It has no rate limit, so they do not compete.
fn measure(
    network: &Network,
    routes: &[Route],
    timed: Range<Duration>,
    seed: u64,
) -> Result<Vec<Percentiles>> {
    network.server.enter();
    let server = EchoServer::start(SERVER)?;
    let (_gateway, gateway) = start_gateway(server.address)?;
    let (_native_server, native_server) = ServerProcess::start_cli(&["echo"], SERVER)?;

    network.client.enter();
    let (mut clients, mut flows) = (Vec::new(), Vec::new());
    for route in routes {
        for player in 0..PLAYERS {
            clients.push(match route {
                Route::Gateway => sockets::connect(server.address, &gateway, TRAFFIC.message_size),
                Route::NativeWire => connect_natively(&native_server),
                Route::Tcp => tcp::connect(server.address, TRAFFIC.message_size),
            }?);
            flows.push(Flow::new(player, TRAFFIC, timed.clone(), seed));
        }
    }
    play(&mut clients, &mut flows, timed.end + DRAIN_LIMIT)?;
    let percentiles = |flows| TARGETS.map(|(percent, _)| flow::latency_ms(flows, percent));
    Ok(flows.chunks(PLAYERS as usize).map(percentiles).collect())
}

/// Fails unless every timed message comes back within `limit`.
fn play(clients: &mut [Client], flows: &mut [Flow], limit: Duration) -> Result<()> {
    let start = Instant::now();
    while !flows.iter().all(|flow| flow.is_complete(start.elapsed())) {
        ensure!(start.elapsed() < limit, "some echoes did not come back");
        for ((endpoint, connection), flow) in clients.iter_mut().zip(&mut *flows) {
            endpoint.poll(&mut |_, echo| flow.receive(start.elapsed(), echo))?;
            flow.send_due(start.elapsed(), |message| endpoint.send(*connection, message))?;
            endpoint.flush()?;
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}
