//! Mono, the runtime that the Unity Editor is built on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::Shell;

use super::{conda, output_of};
use crate::workspace::Workspace;

const MONO: conda::Tool = conda::Tool {
    name: "mono",
    description: "Mono 6.12 or later",
    package: "mono=6.12.0.199",
    program: "bin/mono",
    is_suitable,
};

/// Mono 6.8, which Debian ships, cannot index a `ReadOnlySpan<T>`.
const OLDEST_VERSION: [u32; 2] = [6, 12];

/// The `mono` program.
pub fn require(workspace: &Workspace) -> Result<PathBuf> {
    MONO.require(workspace, &workspace.shell()?)
}

fn is_suitable(sh: &Shell, mono: &Path) -> bool {
    output_of(sh, mono, &["--version=number"]).is_some_and(|version| {
        version.split('.').map_while(|part| part.parse::<u32>().ok()).ge(OLDEST_VERSION)
    })
}
