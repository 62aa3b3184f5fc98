//! `serve`: a dedicated server for lockstep matches. The rooms run on the library's I/O thread, so
//! nothing here delays a tick.

mod agones;
mod drain;
mod journal;
mod memory;
mod metrics;
mod options;

use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result};
use hawser::{Endpoint, Events, LockstepConfig};
use tracing::{info, warn};

use crate::args::address::{Remote, is_loopback};
use crate::output;
use crate::server::{Daemon, Phase};
use crate::stop::Stop;
use agones::{Reporter, Sidecar};
use drain::Drain;
use journal::Journal;
use metrics::Counts;
pub use options::Options;

pub fn run(options: &Options) -> Result<()> {
    let config = options.config()?;
    let sidecar = Sidecar::find(options.hosting.agones)?;
    let daemon = Daemon::new(config.clone(), 0)?;
    open(options, &daemon)?;
    let LockstepConfig { max_rooms, max_total_history_size, .. } = config.lockstep;
    info!(max_rooms, max_total_history_size, "serving");
    let report = |sidecar| Reporter::start(sidecar, &daemon, max_rooms, options.allocation_timeout);
    let reporter = sidecar.map(report).transpose()?;

    let mut journal = Journal::new(&daemon.endpoint, &daemon.monitor, options.replays.is_some());
    let outcome = host(options, &daemon, &mut journal);
    reporter.iter().for_each(Reporter::stop);
    // This ends any match that is left, and completes its replay.
    daemon.close();
    journal.finish();
    // A server that has failed says nothing, so that Agones marks it as unhealthy.
    outcome.map(|()| reporter.into_iter().for_each(Reporter::shut_down))
}

fn open(options: &Options, daemon: &Daemon<Counts>) -> Result<()> {
    let endpoint = &*daemon.endpoint;
    if let Some(folder) = &options.replays {
        record(endpoint, folder)?;
    }
    options.publishing.apply(endpoint)?;
    let address = daemon.listen(options.hosting.listen)?;
    let mut line = format!("listening address={address}");
    if let Some(lobby) = options.lobby() {
        line += &format!(" lobby={}", open_lobby(options, endpoint, lobby)?);
    }
    line += &format!(" public_key={}", endpoint.public_key());
    line += &daemon.serve_metrics(options.hosting.metrics)?;
    let public = options.public_address.clone().unwrap_or(address.into());
    output::announce(format!("{line} connect={public}#{}", endpoint.public_key()))
}

fn record(endpoint: &Endpoint, folder: &Path) -> Result<()> {
    endpoint.record_matches(folder)?;
    // Better now than at the first match.
    tempfile::tempfile_in(folder)
        .map(drop)
        .with_context(|| format!("cannot record into {}", folder.display()))
}

fn open_lobby(options: &Options, endpoint: &Endpoint, lobby: SocketAddr) -> Result<SocketAddr> {
    let public = options.public_address.as_ref().map(Remote::to_string).unwrap_or_default();
    let address = endpoint
        .open_lobby(&lobby.ip().to_string(), lobby.port(), &public, 0)
        .context("cannot open the lobby as --lobby asks")?;
    if !is_loopback(lobby) {
        warn!(%address, "the lobby gives a seat to anyone who asks");
    } else if !is_loopback(options.hosting.listen) {
        info!(%address, "only this machine can reach the lobby; --lobby 0.0.0.0:0 changes that");
    }
    Ok(address)
}

fn host(options: &Options, daemon: &Daemon<Counts>, journal: &mut Journal) -> Result<()> {
    let endpoint = &*daemon.endpoint;
    let mut events = Events::new();
    let mut drain: Option<Drain> = None;
    loop {
        endpoint.wait(Stop::CHECK_INTERVAL);
        endpoint.poll(&mut events)?;
        for (event, data) in events.iter() {
            journal.note(event, data);
        }
        match (&mut drain, daemon.check()?) {
            (_, Phase::Serving) => {}
            (None, _) => {
                let timeout = options.hosting.drain_timeout;
                drain = Some(Drain::start(endpoint, timeout, options.spectator_delay)?);
            }
            (Some(_), Phase::Stopping) => {
                warn!(matches = journal.running_matches().count(), "stopping at once");
                return Ok(());
            }
            (Some(drain), Phase::Draining) => {
                if drain.advance(endpoint, journal)? {
                    info!("stopping");
                    return Ok(());
                }
            }
        }
    }
}
