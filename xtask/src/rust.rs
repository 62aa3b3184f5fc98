//! The checks and tests of the Rust code.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::system;
use crate::workspace::Workspace;

pub fn check_format(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    system::RUSTFMT.require(&sh)?;
    cmd!(sh, "cargo fmt --all --check").run()?;
    Ok(cmd!(sh, "cargo fmt --manifest-path tests/fuzz/Cargo.toml --check").run()?)
}

pub fn lint(workspace: &Workspace) -> Result<()> {
    let sh = lint_shell(workspace)?;
    system::CLIPPY.require(&sh)?;
    cmd!(sh, "cargo clippy --workspace --all-targets -- -D warnings").run()?;
    // Test targets switch on the `testing` feature, so the library as shipped is checked apart.
    let shipped = ["--package", "hawser", "--lib", "--no-default-features"];
    Ok(cmd!(sh, "cargo clippy {shipped...} -- -D warnings").run()?)
}

pub fn check_docs(workspace: &Workspace) -> Result<()> {
    let sh = lint_shell(workspace)?;
    Ok(cmd!(sh, "cargo doc --package hawser --no-deps").env("RUSTDOCFLAGS", "-D warnings").run()?)
}

/// Cargo locks the folder that it builds in, so the tests would wait for lints that shared theirs.
fn lint_shell(workspace: &Workspace) -> Result<Shell> {
    let sh = workspace.shell()?;
    sh.set_var("CARGO_TARGET_DIR", workspace.target.join("lint"));
    Ok(sh)
}

pub fn build_tests(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    Ok(cmd!(sh, "cargo test --package hawser --no-run").run()?)
}

pub fn test(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    Ok(cmd!(sh, "cargo test --package hawser --no-fail-fast").run()?)
}
