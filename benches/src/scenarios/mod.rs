//! What is measured. Each scenario runs its peers in turn and returns figures for the report.

pub mod echo;
mod stream;
mod throughput;

use anyhow::Result;
use clap::ValueEnum;

use crate::options::Options;
use crate::report::Figure;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Scenario {
    /// One connection, 32-byte reliable messages
    B1,
    /// One connection, 1,000-byte reliable messages
    B2,
    /// A server's CPU per echo, with its memory per connection (C2)
    #[value(alias = "c2")]
    C1,
}

impl Scenario {
    pub fn run(self, options: &Options) -> Result<Vec<Figure>> {
        match self {
            Self::B1 => throughput::SMALL_MESSAGES.run(options),
            Self::B2 => throughput::LARGE_MESSAGES.run(options),
            Self::C1 => echo::run(options),
        }
    }
}
