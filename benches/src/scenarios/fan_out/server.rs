//! The snapshot server, which runs in a child process so that its CPU is its own.

use std::time::Duration;
use std::{process, thread};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::{CLIENTS, Mode, SNAPSHOT_SIZE, settings, ticks};
use crate::peers::{Connection, Endpoint, Peer, Settings};
use crate::scenarios::server_process::{Ready, ServerProcess, die_with_parent, tell_parent};
use crate::{payload, procfs};

const JOIN_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Args)]
pub struct ServerOptions {
    peer: Peer,
    mode: Mode,
    parent_pid: u32,
}

pub fn start(peer: Peer, mode: Mode) -> Result<ServerProcess> {
    let names = peer.to_possible_value().zip(mode.to_possible_value());
    let (peer, mode) = names.context("the peer or the mode has no name")?;
    ServerProcess::start(&["snapshot-server", peer.get_name(), mode.get_name()])
}

/// Serves until the parent kills this process or dies.
pub fn serve(&ServerOptions { peer, mode, parent_pid }: &ServerOptions) -> Result<()> {
    die_with_parent(parent_pid)?;
    let baseline_resident_bytes = procfs::resident_bytes(process::id())?;
    let settings = Settings { hawser_threadless: mode == Mode::Threadless, ..settings() };
    let (mut endpoint, port) = peer.transport().listen(CLIENTS, settings)?;
    tell_parent(&Ready { port, baseline_resident_bytes })?;

    let (connections, streams) = await_clients(&mut *endpoint)?;
    let mut snapshot = [0; SNAPSHOT_SIZE];
    loop {
        let tick = ticks::next()?;
        thread::sleep(ticks::start_of(tick).saturating_sub(ticks::now()?));
        endpoint.poll(&mut |_, _| anyhow::bail!("a client sent a second message"))?;
        if mode == Mode::Broadcast {
            payload::write(streams[0], tick, &mut snapshot);
            endpoint.broadcast_snapshot(&connections, &snapshot)?;
        } else {
            for (&connection, &stream) in connections.iter().zip(&streams) {
                payload::write(stream, tick, &mut snapshot);
                // A snapshot that is refused shows as one that did not arrive.
                endpoint.send_on_second_channel(connection, &snapshot)?;
            }
        }
        endpoint.flush()?;
    }
}

/// Each client sends one message, which names the stream that it wants.
fn await_clients(endpoint: &mut dyn Endpoint) -> Result<(Vec<Connection>, Vec<u32>)> {
    let mut clients = Vec::new();
    while clients.len() < CLIENTS as usize {
        endpoint.poll(&mut |connection, hello| {
            clients.push((connection, payload::stream_of(hello).context("a hello is too short")?));
            Ok(())
        })?;
        endpoint.flush()?;
        thread::sleep(JOIN_INTERVAL);
    }
    Ok(clients.into_iter().unzip())
}
