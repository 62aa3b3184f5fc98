//! `serve`: a dedicated server for lockstep matches. The rooms run on the library's I/O thread, so
//! nothing here delays a tick.

mod drain;
mod http;
mod journal;
mod metrics;
mod monitor;
mod options;
mod pulse;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use hawser::{Endpoint, Events};
use tracing::{info, warn};

use crate::args::address::Remote;
use crate::output;
use crate::server::{self, RefusalLog};
use crate::stop::Stop;
use drain::Drain;
use journal::Journal;
use monitor::Monitor;
pub use options::Options;

pub fn run(options: &Options) -> Result<()> {
    let config = options.config()?;
    let endpoint = Arc::new(Endpoint::new(config.clone())?);
    let stop = Stop::on_signals()?;
    let monitor = Arc::new(Monitor::new(Arc::clone(&endpoint)));
    server::reserve_descriptors(&config, http::MAX_CLIENTS as u64);
    let mut journal = Journal::new(&endpoint, &monitor, options.replays.is_some());
    let mut refusals = RefusalLog::new();
    let outcome = open(options, &endpoint, &monitor)
        .and_then(|()| host(options, &endpoint, &monitor, &stop, &mut journal, &mut refusals));
    monitor.pulse.stop();
    // This ends any match that is left, and completes its replay.
    server::close(&endpoint, &stop, refusals);
    journal.finish();
    outcome
}

fn open(options: &Options, endpoint: &Endpoint, monitor: &Arc<Monitor>) -> Result<()> {
    if let Some(folder) = &options.replays {
        record(endpoint, folder)?;
    }
    let address = endpoint.listen(&options.listen.ip().to_string(), options.listen.port())?;
    let mut line = format!("listening address={address}");
    if let Some(lobby) = options.lobby() {
        line += &format!(" lobby={}", open_lobby(options, endpoint, lobby)?);
    }
    line += &format!(" public_key={}", endpoint.public_key());
    if let Some(address) = options.metrics {
        let monitor = Arc::clone(monitor);
        let address = http::serve(address, move |path| monitor.answer(path))
            .with_context(|| format!("cannot serve metrics on {address}"))?;
        line += &format!(" metrics={address}");
    }
    let own = Remote { host: address.ip().to_string(), port: address.port(), key: None };
    let public = options.public_address.as_ref().unwrap_or(&own);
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
    let public = options.public_address.as_ref();
    let (public_host, public_port) = public.map_or(("", 0), |public| (&public.host, public.port));
    let address = endpoint
        .open_lobby(&lobby.ip().to_string(), lobby.port(), public_host, public_port)
        .context("cannot open the lobby as --lobby asks")?;
    if !lobby.ip().to_canonical().is_loopback() {
        warn!(%address, "the lobby gives a seat to anyone who asks");
    } else if !options.listen.ip().is_loopback() {
        info!(%address, "only this machine can reach the lobby; --lobby 0.0.0.0:0 changes that");
    }
    Ok(address)
}

fn host(
    options: &Options,
    endpoint: &Endpoint,
    monitor: &Monitor,
    stop: &Stop,
    journal: &mut Journal,
    refusals: &mut RefusalLog,
) -> Result<()> {
    let mut events = Events::new();
    let mut drain: Option<Drain> = None;
    let mut interrupts = 0;
    loop {
        endpoint.wait(Stop::CHECK_INTERVAL);
        endpoint.poll(&mut events)?;
        for (event, data) in events.iter() {
            journal.note(event, data);
        }
        refusals.check(endpoint)?;
        monitor.pulse.beat(endpoint)?;
        // SIGHUP does not count: a terminal that closes can send two, and systemd one with SIGTERM.
        interrupts += u32::from(stop.take_interrupt());
        match (&mut drain, stop.is_requested()) {
            (None, false) => {}
            (None, true) => {
                monitor.tally.lock().is_draining = true;
                drain = Some(Drain::start(endpoint, options.drain_timeout)?);
            }
            (Some(_), _) if interrupts > 1 => {
                warn!(matches = journal.running_matches().count(), "stopping at once");
                return Ok(());
            }
            (Some(drain), _) => {
                if drain.advance(endpoint, journal)? {
                    info!("stopping");
                    return Ok(());
                }
            }
        }
    }
}
