//! The echo server, which runs in a child process so that its CPU and memory are its own.

use std::time::{Duration, Instant};
use std::{os, process, thread};

use anyhow::{Result, ensure};
use clap::Args;
use nix::sys::prctl;
use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};

use crate::peers::{Endpoint, Peer, Settings};
use crate::procfs;

const TICK: Duration = Duration::from_millis(1);

#[derive(Args)]
pub struct ServerOptions {
    peer: Peer,
    clients: u32,
    parent_pid: u32,
}

/// The line of JSON that the server prints once it listens.
#[derive(Deserialize, Serialize)]
pub struct Ready {
    pub port: u16,
    /// From before the endpoint was made, so that what a library reserves up front counts too.
    pub baseline_resident_bytes: u64,
}

/// Serves until the parent kills this process or dies.
pub fn serve(options: &ServerOptions) -> Result<()> {
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    ensure!(os::unix::process::parent_id() == options.parent_pid, "the benchmark has gone");

    let transport = options.peer.transport();
    transport.load()?;
    let baseline_resident_bytes = procfs::resident_bytes(process::id())?;
    let (mut endpoint, port) = transport.listen(options.clients, Settings::default())?;
    println!("{}", serde_json::to_string(&Ready { port, baseline_resident_bytes })?);
    echo_every_tick(&mut *endpoint)
}

fn echo_every_tick(endpoint: &mut dyn Endpoint) -> Result<()> {
    let (mut messages, mut bytes) = (Vec::new(), Vec::new());
    let mut next_tick = Instant::now();
    loop {
        endpoint.poll(&mut |connection, message| {
            messages.push((connection, bytes.len()..bytes.len() + message.len()));
            bytes.extend_from_slice(message);
            Ok(())
        })?;
        for (connection, range) in messages.drain(..) {
            ensure!(endpoint.send(connection, &bytes[range])?, "the server had no room to echo");
        }
        bytes.clear();
        endpoint.flush()?;

        let now = Instant::now();
        next_tick = (next_tick + TICK).max(now);
        thread::sleep(next_tick - now);
    }
}
