//! The project's commands, run as `cargo xtask`.

mod bench;
mod bindings;
mod browser;
mod c;
mod cli;
mod csharp;
mod exports;
mod firewall;
mod fuzz;
mod library;
mod logged;
mod loom;
mod package;
mod platforms;
mod python;
mod rust;
mod soak;
mod steps;
mod tools;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser};

use steps::Step;
use workspace::Workspace;

/// Builds, tests and shows Hawser. Each command sets up the tools that it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Run the steps named, or all of them. The benchmark's own tests are not among them
    Test {
        steps: Vec<Step>,
        /// Instead, run the shipped binaries: natively, under Wine, qemu and Mono's full AOT, and in Chromium
        #[arg(long, conflicts_with = "steps")]
        platforms: bool,
    },
    /// Run the browser's part of `test --platforms` alone
    Browser(browser::Options),
    /// Run a demo: `link` (the default) over a simulated bad link, `gateway` with an unchanged TCP
    /// game, `swap` beside old clients, `lockstep` with ten players on the dedicated server,
    /// `rollback` with two players who predict,
    /// `party` with guests who join by a code, or `browser` with a page in Chromium beside a UDP client
    Demo(Forwarded),
    /// Measure Hawser beside other libraries
    Bench(Forwarded),
    /// Run the fuzz targets under libFuzzer
    Fuzz(fuzz::Options),
    /// Run clients of every wire through faults on loopback, and account for every message
    Soak(soak::Options),
    /// Time the fallback to WebSocket, the relay and hole punching, behind real firewalls and NATs
    Firewall(firewall::Options),
    /// Check the hand-over and the wake-ups between threads with loom
    Loom,
    /// Write the Unity package, the C SDK and the static server for Linux to dist/
    Package(package::Options),
    /// Build the container image with buildah, and run its servers. It uses sudo unless you are root
    Image,
    /// Write the C header, the C# imports, proto/generated, and the package's notices and .meta files
    Generate,
}

/// Arguments for the program that a command runs, `--help` included.
#[derive(Args)]
#[command(disable_help_flag = true)]
struct Forwarded {
    /// Passed to the program
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<String>,
}

fn main() -> ExitCode {
    forget_own_package();
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<()> {
    let workspace = Workspace::locate()?;
    match command {
        Command::Test { platforms: true, .. } => platforms::test(&workspace),
        Command::Test { steps, .. } => steps::run(&workspace, &steps),
        Command::Browser(options) => browser::test(&workspace, &options),
        Command::Demo(Forwarded { args }) => match args.first() {
            Some(name) if name.eq_ignore_ascii_case("browser") => {
                browser::demo(&workspace, &browser::DemoOptions::parse_from(args))
            }
            _ => csharp::demo(&workspace, &args),
        },
        Command::Bench(Forwarded { args }) => bench::run(&workspace, &args),
        Command::Fuzz(options) => fuzz::run(&workspace, &options),
        Command::Soak(options) => soak::run(&workspace, &options),
        Command::Firewall(options) => firewall::run(&workspace, &options),
        Command::Loom => loom::run(&workspace),
        Command::Package(options) => package::run(&workspace, &options),
        Command::Image => package::test_image(&workspace),
        Command::Generate => {
            bindings::generate(&workspace).and_then(|()| package::generate(&workspace))
        }
    }
}

/// `cargo run` describes this package in the environment. ring's build script watches those
/// variables, so passing them on would rebuild what a plain `cargo build` has already built.
fn forget_own_package() {
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            // SAFETY: no other thread has been started.
            unsafe { std::env::remove_var(&name) };
        }
    }
}
