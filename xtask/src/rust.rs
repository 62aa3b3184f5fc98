//! The checks and tests of the Rust code.

use anyhow::Result;
use xshell::cmd;

use crate::tools::system;
use crate::workspace::Workspace;

pub fn check_format(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    system::RUSTFMT.require(&sh)?;
    cmd!(sh, "cargo fmt --all --check").run()?;
    Ok(cmd!(sh, "cargo fmt --manifest-path tests/fuzz/Cargo.toml --check").run()?)
}

pub fn lint(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    system::CLIPPY.require(&sh)?;
    cmd!(sh, "cargo clippy --workspace --all-targets -- -D warnings").run()?;
    // Test targets switch on the `testing` feature, so the library as shipped is checked apart. Its
    // own profile shares the build scripts and macros of its build.
    let shipped = ["--release", "--package", "hawser", "--lib", "--no-default-features"];
    Ok(cmd!(sh, "cargo clippy {shipped...} -- -D warnings").run()?)
}

pub fn check_docs(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    Ok(cmd!(sh, "cargo doc --package hawser --no-deps").env("RUSTDOCFLAGS", "-D warnings").run()?)
}

pub fn build_tests(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    Ok(cmd!(sh, "cargo test --package hawser --no-run").run()?)
}

pub fn test(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    Ok(cmd!(sh, "cargo test --package hawser --no-fail-fast").run()?)
}
