//! Starting the echo server and reading its costs from outside.

use std::io::{BufRead, BufReader};
use std::process::{self, Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;

use super::server::Ready;
use crate::peers::Peer;
use crate::procfs;

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        // These fail only if the child has gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct ServerProcess {
    child: KillOnDrop,
    ready: Ready,
}

impl ServerProcess {
    pub fn start(peer: Peer, clients: u32) -> Result<Self> {
        let peer = peer.to_possible_value().context("the peer has no name")?;
        // Unlike the program's path, this link survives a rebuild during the run.
        let mut command = Command::new("/proc/self/exe");
        command.args(["echo-server", peer.get_name()]);
        command.args([clients, process::id()].map(|number| number.to_string()));
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        let mut child = KillOnDrop(command.spawn().context("cannot start the server")?);

        let mut line = String::new();
        let stdout = child.0.stdout.take().context("the server has no output")?;
        BufReader::new(stdout).read_line(&mut line)?;
        let ready = serde_json::from_str(&line).ok().context("the server did not start")?;
        Ok(Self { child, ready })
    }

    pub fn port(&self) -> u16 {
        self.ready.port
    }

    /// User and system time, over all threads.
    pub fn cpu_time(&self) -> Result<Duration> {
        let pid = Pid::from_raw(self.child.0.id().try_into()?);
        Ok(clock_getcpuclockid(pid)?.now()?.into())
    }

    /// Resident bytes gained since just before the endpoint was made.
    pub fn memory_growth(&self) -> Result<u64> {
        let resident = procfs::resident_bytes(self.child.0.id()).context("the server has died")?;
        Ok(resident.saturating_sub(self.ready.baseline_resident_bytes))
    }
}
