//! The flags of `serve`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use hawser::{Config, LockstepConfig, WireKind};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::args::address::{self, Remote};
use crate::args::carrier::ServerCarriers;
use crate::args::duration::{self, HOUR};
use crate::args::size;
use crate::args::wire::Wire;
use crate::keys;

const EXAMPLES: &str = "\
Prints one line once it is ready:
  listening address=127.0.0.1:7777 lobby=127.0.0.1:7777 public_key=KEY connect=127.0.0.1:7777#KEY
Ctrl-C, SIGTERM or SIGHUP lets the running matches finish. A second Ctrl-C or SIGTERM stops at once.

Examples:
  hawser-cli serve                                  A lobby and rooms, for this machine only
  hawser-cli serve -l 0.0.0.0:7777 --lobby 0.0.0.0:7777 --replays replays    For a LAN
  hawser-cli serve -l 0.0.0.0:7777 --key-file server.key --token-key-file token.key --metrics 9100";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("carrier", |arg| arg.env("HAWSER_CARRIER")))]
#[command(mut_arg("allow_origin", |arg| arg.env("HAWSER_ALLOW_ORIGIN")))]
pub struct Options {
    /// Where players connect, over UDP and TCP: PORT, IP:PORT or [IPV6]:PORT. Port 0 picks a free one
    #[arg(short, long, env = "HAWSER_LISTEN", value_name = "ADDRESS")]
    #[arg(default_value = "127.0.0.1:7777", value_parser = address::parse_local)]
    pub listen: SocketAddr,
    /// Who may ask the lobby for a seat: 127.0.0.1:PORT for this machine, 0.0.0.0:PORT for anyone.
    /// PORT is that of --listen, or 0 [default: this machine, or no lobby with --token-key-file]
    #[arg(long, env = "HAWSER_LOBBY", value_name = "ADDRESS", value_parser = address::parse_local)]
    lobby: Option<SocketAddr>,
    /// Where the lobby sends players [default: where they reached it]
    #[arg(long, env = "HAWSER_PUBLIC_ADDRESS", value_name = "ADDRESS")]
    #[arg(value_parser = address::parse_remote)]
    pub public_address: Option<Remote>,
    /// Record every match into this folder
    #[arg(long, env = "HAWSER_REPLAYS", value_name = "FOLDER")]
    pub replays: Option<PathBuf>,
    /// Serve /metrics, /healthz and /readyz here, over HTTP
    #[arg(long, env = "HAWSER_METRICS", value_name = "ADDRESS")]
    #[arg(value_parser = address::parse_local)]
    pub metrics: Option<SocketAddr>,
    /// How long running matches may go on after a signal
    #[arg(long, env = "HAWSER_DRAIN_TIMEOUT", value_name = "TIME", default_value = "30m")]
    #[arg(value_parser = duration::within(Duration::ZERO..=7 * 24 * HOUR))]
    pub drain_timeout: Duration,
    #[command(flatten)]
    carriers: ServerCarriers,
    #[command(flatten)]
    keys: Keys,
    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Keys")]
struct Keys {
    /// The server's secret key, from keygen. Without it the server has a new key at each start
    #[arg(long, env = "HAWSER_KEY_FILE", value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// The key with which the game's backend makes tokens. It needs --key-file
    #[arg(long, env = "HAWSER_TOKEN_KEY_FILE", value_name = "FILE")]
    token_key_file: Option<PathBuf>,
    /// The number that tokens must name, to tell apart servers that share their keys
    #[arg(long, env = "HAWSER_SERVER_ID", value_name = "NUMBER", default_value_t = 0)]
    server_id: u64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct Limits {
    /// The most connections at once
    #[arg(long, env = "HAWSER_MAX_PEERS", value_name = "NUMBER")]
    #[arg(default_value_t = Config::new(WireKind::Lockstep).max_peers)]
    max_peers: u32,
    /// The most connections from one IPv4 address or IPv6 /64, or 0 for no limit. Those from
    /// 127.0.0.1 and ::1 are not counted
    #[arg(long, env = "HAWSER_MAX_PEERS_PER_ADDRESS", value_name = "NUMBER")]
    #[arg(default_value_t = Config::new(WireKind::Lockstep).max_peers_per_address)]
    max_peers_per_address: u32,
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
    /// How much all connections may have queued together
    #[arg(long, env = "HAWSER_MEMORY_LIMIT", value_name = "SIZE")]
    #[arg(default_value_t = Config::new(WireKind::Lockstep).memory_limit)]
    #[arg(value_parser = size::parse::<u64>)]
    memory_limit: u64,
}

impl Options {
    /// Without a backend's token key, a lobby is the only way in.
    pub fn lobby(&self) -> Option<SocketAddr> {
        let on_loopback = (Ipv4Addr::LOCALHOST, 0).into();
        self.lobby.or(self.keys.token_key_file.is_none().then_some(on_loopback))
    }

    pub fn config(&self) -> Result<Config> {
        ensure!(
            self.public_address.is_none() || self.lobby().is_some(),
            "--public-address is what a lobby gives out; with --token-key-file, add --lobby"
        );
        let is_local = |address: SocketAddr| address.ip().to_canonical().is_loopback();
        ensure!(
            self.public_address.is_some()
                || !is_local(self.listen)
                || self.lobby().is_none_or(is_local),
            "the lobby shares the address of --listen, and no other machine can reach {}; \
             give --listen an address that they can reach, or add --public-address",
            self.listen.ip()
        );
        let Self { keys, limits, .. } = self;
        let mut config = Config::new(WireKind::Lockstep);
        keys::load(&mut config, keys.key_file.as_deref(), keys.token_key_file.as_deref())?;
        if let Some(key) = self.public_address.as_ref().and_then(|address| address.key) {
            let own = config.secret_key.as_ref().map(|own| own.public_key());
            ensure!(own == Some(key), "the key in --public-address is not this server's");
        }
        self.carriers.check(Wire::Native)?;
        self.carriers.apply(&mut config);
        config.server_id = keys.server_id;
        config.max_peers = limits.max_peers;
        config.max_peers_per_address = limits.max_peers_per_address;
        config.memory_limit = limits.memory_limit;
        config.lockstep.max_rooms = limits.max_rooms;
        config.lockstep.max_spectators = limits.max_spectators;
        config.lockstep.max_history_size = limits.max_history_size;
        config.lockstep.max_total_history_size =
            limits.max_total_history_size.unwrap_or_else(history_share);
        config.lockstep.empty_timeout = limits.empty_timeout;
        config.lockstep.catch_up_rate = limits.catch_up_rate;
        Ok(config)
    }
}

/// A fixed limit would end healthy matches on a large machine, and protect no small one. The buffers
/// of histories can reserve twice their size.
fn history_share() -> u64 {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(memory);
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    (total / 4).clamp(LockstepConfig::default().max_history_size.into(), 1 << 40)
}
