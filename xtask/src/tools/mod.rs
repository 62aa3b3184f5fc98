//! Finds the programs that the tasks need, and installs those that are missing.

mod conda;
pub mod dotnet;
pub mod mono;
pub mod protobuf;
pub mod system;

use std::ffi::OsStr;

use xshell::Shell;

/// What a program prints, or `None` if it is missing or fails.
fn output_of(sh: &Shell, program: impl AsRef<OsStr>, args: &[&str]) -> Option<String> {
    sh.cmd(program.as_ref()).args(args).quiet().ignore_stderr().read().ok()
}
