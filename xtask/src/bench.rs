//! Runs the benchmark on the library and the command line as they are shipped.

use anyhow::Result;
use xshell::cmd;

use crate::csharp;
use crate::library::Library;
use crate::tools::system;
use crate::workspace::Workspace;

pub fn run(workspace: &Workspace, args: &[String]) -> Result<()> {
    let sh = workspace.shell()?;
    system::ENET.require(&sh)?;
    let library = Library::build(workspace)?;
    library.add_to_loader_path(&sh)?;
    sh.set_var("HAWSER_LIBRARY", library.shared());
    let (mono, demo) = csharp::build_demo_for_mono(workspace)?;
    sh.set_var("HAWSER_MONO", mono);
    sh.set_var("HAWSER_DEMO", demo);
    // Keeps the benchmark's build beside its results.
    let target = workspace.target.join("bench");
    sh.set_var("CARGO_TARGET_DIR", &target);
    // There it cannot replace the library, which has other features.
    cmd!(sh, "cargo build --release --package hawser --bin hawser-cli").run()?;
    sh.set_var("HAWSER_CLI", target.join("release/hawser-cli"));
    Ok(cmd!(
        sh,
        "cargo run --profile peers --package hawser-bench --features all-peers -- {args...}"
    )
    .run()?)
}
