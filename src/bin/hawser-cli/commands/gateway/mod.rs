//! `gateway`: each native connection becomes one TCP or UDP socket to an unchanged server.

mod connection;
mod datagrams;
mod dial;
mod metrics;
mod options;
mod proxy_header;
mod resolver;
mod stream;
mod switch;
mod target;

use std::time::{Duration, Instant};

use anyhow::Result;
use hawser::ServerAddress;
use tracing::{info, warn};

use crate::output;
use crate::server::{Daemon, Phase};
use metrics::Traffic;
pub use options::Options;
use resolver::Resolver;
use switch::Switch;

pub fn run(options: &Options) -> Result<()> {
    let config = options.config()?;
    let resolver = Resolver::start(&options.to)?;
    options.check_for_loop(&config, &resolver.addresses())?;
    let daemon = Daemon::new(config.clone(), switch::max_sockets(&config) as u64)?;
    let address = daemon.listen(options.hosting.listen)?;
    let mut switch = Switch::new(&daemon.endpoint, &config, options, address, resolver)?;

    let key = daemon.endpoint.public_key();
    let metrics = daemon.serve_metrics(options.hosting.metrics)?;
    let connect = ServerAddress::new(address, Some(key));
    output::announce(format!(
        "listening address={address} public_key={key}{metrics} connect={connect}"
    ))?;

    let outcome = forward(&daemon, &mut switch, options.hosting.drain_timeout);
    switch.abort_all();
    daemon.close();
    outcome
}

fn forward(daemon: &Daemon<Traffic>, switch: &mut Switch, drain_timeout: Duration) -> Result<()> {
    let mut drain_until = None;
    loop {
        switch.turn()?;
        let traffic = switch.traffic();
        *daemon.monitor.tally.lock() = traffic;
        let connections = traffic.connections;
        match (drain_until, daemon.check()?) {
            (_, Phase::Serving) => {}
            (None, _) => {
                switch.refuse_newcomers();
                drain_until = Some(Instant::now() + drain_timeout);
                let timeout_s = drain_timeout.as_secs_f64();
                info!(connections, timeout_s, "draining; a second Ctrl-C or SIGTERM stops at once");
            }
            (Some(_), Phase::Stopping) => {
                warn!(connections, "stopping at once");
                return Ok(());
            }
            (Some(_), Phase::Draining) if connections == 0 => {
                info!("stopping");
                return Ok(());
            }
            (Some(until), Phase::Draining) if Instant::now() >= until => {
                warn!(connections, "the drain timeout has passed; resetting the connections");
                return Ok(());
            }
            (Some(_), Phase::Draining) => {}
        }
    }
}
