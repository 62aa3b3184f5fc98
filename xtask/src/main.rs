//! The project's commands, run as `cargo xtask`.

mod bindings;
mod workspace;

use anyhow::Result;
use clap::Parser;

use workspace::Workspace;

/// Builds, tests and shows Hawser. Each command sets up the tools that it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Write the C header and the C# imports from src/ffi
    Generate,
}

fn main() -> Result<()> {
    let command = Command::parse();
    let workspace = Workspace::locate()?;
    match command {
        Command::Generate => bindings::generate(&workspace),
    }
}
