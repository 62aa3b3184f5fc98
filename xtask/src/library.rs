//! The native library, built as it is shipped.

use std::env::consts;
use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools;
use crate::workspace::Workspace;

const LOADER_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// For Linux, where the busy servers run. Level 3 is larger, and hardly faster.
pub const BUILD_FOR_SPEED: &[&str] = &["-Copt-level=2"];
/// For players' devices. It saves about a seventh, as most of the code is rarely run. The paths that each
/// message and packet take say `#[inline(always)]` where a profile shows that it pays.
pub const BUILD_FOR_SIZE: &[&str] =
    &["-Copt-level=s", "-Cllvm-args=-inline-threshold=40", "-Cllvm-args=-inlinehint-threshold=150"];

pub struct Library {
    pub folder: PathBuf,
}

impl Library {
    pub fn build(workspace: &Workspace) -> Result<Self> {
        let sh = workspace.shell()?;
        // With an rlib among its outputs, the library would get no link-time optimisation.
        let kinds = "--crate-type=cdylib,staticlib";
        cmd!(sh, "cargo rustc --release --package hawser --lib --no-default-features {kinds}")
            .arg("--")
            .args(if cfg!(target_os = "linux") { BUILD_FOR_SPEED } else { BUILD_FOR_SIZE })
            .run()?;
        Ok(Self { folder: workspace.target.join("release") })
    }

    pub fn shared(&self) -> PathBuf {
        self.folder.join(format!("{}hawser{}", consts::DLL_PREFIX, consts::DLL_SUFFIX))
    }

    pub fn archive(&self) -> PathBuf {
        self.folder.join("libhawser.a")
    }

    /// Makes the programs that `sh` starts load this build before any other.
    pub fn add_to_loader_path(&self, sh: &Shell) -> Result<()> {
        tools::prepend_to(sh, LOADER_PATH, &self.folder)
    }
}
