//! Runs a program beside others, without mixing their output.

use std::fs::File;
use std::io;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::workspace::Workspace;

/// Its output goes into a log, and is shown in one piece at the end.
pub fn run(workspace: &Workspace, name: &str, command: &mut Command) -> Result<()> {
    let path = workspace.target.join(format!("test-{name}.log"));
    eprintln!("Running {name}, into {}", path.display());
    let log = File::create(&path)?;
    let status = command.stdout(log.try_clone()?).stderr(log).status()?;
    io::copy(&mut File::open(&path)?, &mut io::stderr().lock())?;
    ensure!(status.success(), "{name} ended with {status}");
    Ok(())
}
