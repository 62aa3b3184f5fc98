//! Runs the benchmark on the library as it is shipped.

use anyhow::Result;
use xshell::cmd;

use crate::library::Library;
use crate::tools::system;
use crate::workspace::Workspace;

pub fn run(workspace: &Workspace, args: &[String]) -> Result<()> {
    let sh = workspace.shell()?;
    system::ENET.require(&sh)?;
    sh.set_var("HAWSER_LIBRARY", Library::build(workspace)?.shared());
    // The benchmark builds the crate with other features, which would replace that library.
    sh.set_var("CARGO_TARGET_DIR", workspace.target.join("bench"));
    Ok(cmd!(sh, "cargo run --release --package hawser-bench -- {args...}").run()?)
}
