//! The log, which goes to stderr so that stdout holds only results.

use tracing::Level;

#[derive(clap::Args)]
#[group(id = "logging")]
#[command(next_help_heading = "Logging")]
pub struct Options {
    /// Also log every message
    #[arg(short, long, global = true, conflicts_with = "quiet")]
    verbose: bool,
    /// Log only warnings and errors
    #[arg(short, long, global = true)]
    quiet: bool,
}

impl Options {
    pub fn start(&self) {
        let level = match self {
            Self { verbose: true, .. } => Level::DEBUG,
            Self { quiet: true, .. } => Level::WARN,
            _ => Level::INFO,
        };
        tracing_subscriber::fmt()
            .with_writer(std::io::stderr)
            .with_max_level(level)
            .with_target(false)
            // It would report a closed stderr on stderr, and panic.
            .log_internal_errors(false)
            .init();
    }
}
