//! Runs the runtime's threads under loom.

use anyhow::Result;
use xshell::cmd;

use crate::tools::system;
use crate::workspace::Workspace;

const LIBRARY: [&str; 4] = ["--package", "hawser", "--no-default-features", "--lib"];

pub fn run(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    sh.set_var("RUSTFLAGS", "--cfg hawser_loom");
    // Other flags would have the everyday build start afresh.
    sh.set_var("CARGO_TARGET_DIR", workspace.target.join("loom"));
    // The library's other tests cannot run on loom's locks. A deadlock can abort the process, so
    // the scenarios run one at a time, and the last one named is the one that failed.
    cmd!(sh, "cargo test {LIBRARY...} interleavings -- --test-threads 1 --nocapture").run()?;
    // The everyday checks do not see this code.
    system::CLIPPY.require(&sh)?;
    Ok(cmd!(sh, "cargo clippy {LIBRARY...} --profile test -- -D warnings").run()?)
}
