//! Hawser's command line. It uses only the library's public API.

mod args;
mod commands;
mod escape;
mod logging;
mod names;
mod output;
mod secret_file;
mod stop;
mod token_text;

use std::process::ExitCode;

use clap::Parser;

const EXAMPLES: &str = "\
Examples:
  hawser-cli echo                  Serve the native wire on 127.0.0.1:7777
  hawser-cli ping localhost:7777   Measure the round trip to it
  hawser-cli serve                 Host lockstep matches, with a lobby
  hawser-cli help token            Show how to admit players by token";

/// Servers, measurements, replays, keys and tokens for games that use Hawser
#[derive(Parser)]
#[command(name = "hawser-cli", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    logging: logging::Options,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    cli.logging.start();
    match cli.command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            logging::report_failure(&error);
            ExitCode::FAILURE
        }
    }
}
