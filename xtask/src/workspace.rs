//! Where the sources are and where builds go.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use xshell::{Shell, cmd};

/// The part of `cargo metadata` that the tasks use.
#[derive(Deserialize)]
pub struct Workspace {
    #[serde(rename = "workspace_root")]
    pub root: PathBuf,
    #[serde(rename = "target_directory")]
    pub target: PathBuf,
}

impl Workspace {
    pub fn locate() -> Result<Self> {
        let sh = Shell::new()?;
        let metadata = cmd!(sh, "cargo metadata --no-deps --format-version 1").read()?;
        Ok(serde_json::from_str(&metadata)?)
    }

    /// A shell in the workspace's root.
    pub fn shell(&self) -> Result<Shell> {
        let sh = Shell::new()?;
        sh.change_dir(&self.root);
        // The user's value may be relative to the folder that they ran us from.
        sh.set_var("CARGO_TARGET_DIR", &self.target);
        Ok(sh)
    }
}
