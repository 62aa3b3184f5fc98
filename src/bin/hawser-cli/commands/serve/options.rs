//! The flags of `serve`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use hawser::{Config, LockstepConfig, WireKind};

use super::memory;
use crate::args::address::{self, Remote};
use crate::args::duration::{self, HOUR};
use crate::args::hosting::Hosting;
use crate::args::size;
use crate::args::status::Publishing;

const EXAMPLES: &str = "\
Prints one line once it is ready:
  listening address=127.0.0.1:7777 lobby=127.0.0.1:7777 public_key=KEY connect=127.0.0.1:7777#KEY
Ctrl-C, SIGTERM or SIGHUP lets the running matches finish. A second Ctrl-C or SIGTERM stops at once.

Examples:
  hawser-cli serve                                  A lobby and rooms, for this machine only
  hawser-cli serve -l 0.0.0.0:7777 --lobby 0.0.0.0:7777 --replays replays    For a LAN
  hawser-cli serve -l 0.0.0.0:7777 --key-file server.key --token-key-file token.key --metrics 9100
  hawser-cli serve -l 0.0.0.0:7777 --token-key-file token.key --agones      In a fleet";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("status", |arg| arg.env("HAWSER_STATUS")))]
#[command(mut_arg("status_to", |arg| arg.env("HAWSER_STATUS_TO")))]
pub struct Options {
    /// Who may ask the lobby for a seat: 127.0.0.1:PORT for this machine, 0.0.0.0:PORT for anyone.
    /// PORT is that of --listen, or 0 [default: this machine, or no lobby with --token-key-file]
    #[arg(long, env = "HAWSER_LOBBY", value_name = "ADDRESS", value_parser = address::parse_local)]
    lobby: Option<SocketAddr>,
    /// Where the lobby sends players [default: where they reached it]. A ws:// or wss:// URL is for
    /// those who came by a URL, and any other address for the rest
    #[arg(long, env = "HAWSER_PUBLIC_ADDRESS", value_name = "ADDRESS")]
    #[arg(value_parser = address::parse_without_code)]
    pub public_address: Option<Remote>,
    /// Record every match into this folder
    #[arg(long, env = "HAWSER_REPLAYS", value_name = "FOLDER")]
    pub replays: Option<PathBuf>,
    /// How long spectators wait for frames and room messages, up to 1h
    #[arg(long, env = "HAWSER_SPECTATOR_DELAY", value_name = "TIME", default_value = "0s")]
    #[arg(value_parser = duration::within(Duration::ZERO..=HOUR))]
    pub spectator_delay: Duration,
    /// Under Agones, how long an allocated room is kept for its first player. Make it longer than
    /// the lifetime of your tokens
    #[arg(long, env = "HAWSER_ALLOCATION_TIMEOUT", value_name = "TIME", default_value = "2m")]
    #[arg(value_parser = duration::within(Duration::from_secs(1)..=HOUR))]
    pub allocation_timeout: Duration,
    #[command(flatten)]
    pub hosting: Hosting,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    pub publishing: Publishing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct Limits {
    /// The most rooms at once
    #[arg(long, env = "HAWSER_MAX_ROOMS", value_name = "NUMBER")]
    #[arg(default_value_t = LockstepConfig::default().max_rooms)]
    max_rooms: u32,
    /// The most spectators in one room
    #[arg(long, env = "HAWSER_MAX_SPECTATORS", value_name = "NUMBER")]
    #[arg(default_value_t = LockstepConfig::default().max_spectators)]
    max_spectators: u32,
    /// A match ends when its frames take this much memory
    #[arg(long, env = "HAWSER_MAX_HISTORY_SIZE", value_name = "SIZE")]
    #[arg(default_value_t = LockstepConfig::default().max_history_size)]
    #[arg(value_parser = size::parse::<u32>)]
    max_history_size: u32,
    /// The most memory that the frames of all matches may take together [default: a quarter of the
    /// machine's or the container's]
    #[arg(long, env = "HAWSER_MAX_TOTAL_HISTORY_SIZE", value_name = "SIZE")]
    #[arg(value_parser = size::parse::<u64>)]
    max_total_history_size: Option<u64>,
    /// A room is freed this long after its last player has left, or its match has ended
    #[arg(long, env = "HAWSER_EMPTY_TIMEOUT", value_name = "TIME", default_value = "30s")]
    #[arg(value_parser = duration::within(Duration::from_millis(10)..=HOUR))]
    empty_timeout: Duration,
    /// The most bytes a second of old frames for one client that is behind
    #[arg(long, env = "HAWSER_CATCH_UP_RATE", value_name = "SIZE")]
    #[arg(default_value_t = LockstepConfig::default().catch_up_rate)]
    #[arg(value_parser = size::parse::<u32>)]
    catch_up_rate: u32,
}

impl Options {
    /// Without a backend's token key, a lobby is the only way in.
    pub fn lobby(&self) -> Option<SocketAddr> {
        let on_loopback = (Ipv4Addr::LOCALHOST, 0).into();
        self.lobby.or((!self.hosting.has_token_key()).then_some(on_loopback))
    }

    pub fn config(&self) -> Result<Config> {
        ensure!(
            self.public_address.is_none() || self.lobby().is_some(),
            "--public-address is what a lobby gives out; with --token-key-file, add --lobby"
        );
        let Self { hosting, limits, .. } = self;
        let mut config = hosting.config(WireKind::Lockstep)?;
        ensure!(
            !hosting.agones || hosting.has_token_key() || self.lobby.is_some(),
            "no player could get a seat on this server of a fleet; add --token-key-file, or --lobby"
        );
        ensure!(
            self.public_address.is_some()
                || !config.trusted_proxies.is_empty()
                || !address::is_loopback(self.hosting.listen)
                || self.lobby().is_none_or(address::is_loopback),
            "the lobby shares the address of --listen, and no other machine can reach {}; \
             give --listen an address that they can reach, or add --public-address or --trusted-proxy",
            self.hosting.listen.ip()
        );
        self.public_address.iter().try_for_each(|address| address.check_own_key(&config))?;
        config.lockstep.max_rooms = limits.max_rooms;
        config.lockstep.max_spectators = limits.max_spectators;
        config.lockstep.max_history_size = limits.max_history_size;
        config.lockstep.max_total_history_size =
            limits.max_total_history_size.unwrap_or_else(history_share);
        config.lockstep.empty_timeout = limits.empty_timeout;
        config.lockstep.catch_up_rate = limits.catch_up_rate;
        config.lockstep.spectator_delay = self.spectator_delay;
        Ok(config)
    }
}

/// A fixed limit would end healthy matches on a large machine, and protect no small one. The buffers
/// of histories can reserve twice their size.
fn history_share() -> u64 {
    let LockstepConfig { max_history_size, max_total_history_size, .. } = LockstepConfig::default();
    let share = |memory: u64| (memory / 4).clamp(max_history_size.into(), 1 << 40);
    memory::limit().map_or(max_total_history_size, share)
}
