//! The echo server, which runs in a child process so that its CPU and memory are its own.

use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::{Context, Result, ensure};
use clap::{ArgAction, Args, ValueEnum};

use crate::peers::{Endpoint, Peer, Settings};
use crate::procfs;
use crate::scenarios::server_process::{Ready, ServerProcess, die_with_parent, tell_parent};

pub const PROMPT_INTERVAL_MS: u64 = 1;

#[derive(Args)]
pub struct ServerOptions {
    peer: Peer,
    clients: u32,
    interval_ms: u64,
    #[arg(action = ArgAction::Set)]
    threadless: bool,
    parent_pid: u32,
}

pub fn start(
    peer: Peer,
    clients: u32,
    interval_ms: u64,
    threadless: bool,
) -> Result<ServerProcess> {
    let peer = peer.to_possible_value().context("the peer has no name")?;
    ServerProcess::start(&[
        "echo-server",
        peer.get_name(),
        &clients.to_string(),
        &interval_ms.to_string(),
        &threadless.to_string(),
    ])
}

/// Serves until the parent kills this process or dies.
pub fn serve(options: &ServerOptions) -> Result<()> {
    die_with_parent(options.parent_pid)?;

    let transport = options.peer.transport();
    transport.load()?;
    let baseline_resident_bytes = procfs::resident_bytes(process::id())?;
    let settings = Settings { hawser_threadless: options.threadless, ..Settings::default() };
    let (mut endpoint, port) = transport.listen(options.clients, settings)?;
    tell_parent(&Ready { port, baseline_resident_bytes })?;
    echo_every(Duration::from_millis(options.interval_ms), &mut *endpoint)
}

fn echo_every(interval: Duration, endpoint: &mut dyn Endpoint) -> Result<()> {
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
        next_tick = (next_tick + interval).max(now);
        thread::sleep(next_tick - now);
    }
}
