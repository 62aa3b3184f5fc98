//! H: an unchanged TCP server behind `hawser-cli gateway`.

mod capacity;
mod network;
mod round_trip;

use std::net::SocketAddr;

use anyhow::Result;

use super::server_process::ServerProcess;
use crate::options::Options;
use crate::report::Figure;

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    let mut figures = round_trip::run(options)?;
    figures.extend(capacity::run(options)?);
    Ok(figures)
}

/// Starts a gateway on the server's own machine, and returns its `host:port#KEY` too.
fn start_gateway(server: SocketAddr) -> Result<(ServerProcess, String)> {
    ServerProcess::start_cli(&["gateway", "--to", &format!("tcp://{server}")], server.ip())
}
