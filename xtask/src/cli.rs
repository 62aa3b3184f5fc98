//! The command line, for programs that start it.

use std::env::consts;
use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use crate::workspace::Workspace;

/// Builds `hawser-cli` and returns its path.
pub fn build(workspace: &Workspace) -> Result<PathBuf> {
    let sh = workspace.shell()?;
    // A release build would replace the plugin, which has other features. Naming a test selects
    // the features of `cargo test`, so the two share one build.
    cmd!(sh, "cargo build --package hawser --bin hawser-cli --test cli").run()?;
    Ok(workspace.target.join(format!("debug/hawser-cli{}", consts::EXE_SUFFIX)))
}
