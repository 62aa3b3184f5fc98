//! `echo`: a server that sends every message back as it came.

mod replies;

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;
use hawser::{Endpoint, Event, EventKind, Events, ServerAddress};
use tracing::{debug, field, info};

use crate::args::address;
use crate::args::carrier::ServerCarriers;
use crate::args::credentials::ServerCredentials;
use crate::args::wire::{Wire, WireParser};
use crate::logging::untrusted;
use crate::server::{self, RefusalLog};
use crate::stop::Stop;
use crate::{names, output};
use replies::Replies;

/// How often to see whether a full queue has room again.
const RETRY_INTERVAL: Duration = Duration::from_millis(2);

const EXAMPLES: &str = "\
Prints one line once it is ready, and runs until Ctrl-C or SIGTERM:
  listening wire=native address=127.0.0.1:7777 public_key=KEY connect=127.0.0.1:7777#KEY

Examples:
  hawser-cli echo                             The native wire, for this machine only
  hawser-cli echo --wire command-tcp -l 0 -v  A free port, logging every message
  hawser-cli echo --listen 0.0.0.0:7777       Open to other machines";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Where to listen: PORT, IP:PORT or [IPV6]:PORT. Port 0 picks a free one
    #[arg(short, long, value_name = "ADDRESS", default_value = "127.0.0.1:7777")]
    #[arg(value_parser = address::parse_local)]
    listen: SocketAddr,
    /// The protocol to speak
    #[arg(short, long, default_value = "native", value_parser = WireParser)]
    wire: Wire,
    #[command(flatten)]
    credentials: ServerCredentials,
    #[command(flatten)]
    carriers: ServerCarriers,
}

pub fn run(options: &Options) -> Result<()> {
    options.carriers.check(options.wire)?;
    let mut config = options.credentials.config(options.wire)?;
    options.carriers.apply(&mut config);
    config.half_open = options.wire == Wire::Stream;
    let endpoint = Endpoint::new(config.clone())?;
    server::reserve_descriptors(&config, 0);
    let stop = Stop::on_signals()?;
    let address = endpoint.listen(&options.listen.ip().to_string(), options.listen.port())?;
    announce(&endpoint, options.wire, address)?;

    let mut replies = Replies::new(&endpoint);
    let mut refusals = RefusalLog::new();
    let mut events = Events::new();
    while !stop.is_requested() {
        endpoint.wait(if replies.is_holding() { RETRY_INTERVAL } else { Stop::CHECK_INTERVAL });
        endpoint.poll(&mut events)?;
        replies.retry();
        for (event, data) in events.iter() {
            log(&endpoint, event, data);
            match event.kind {
                EventKind::Message => replies.send(event.reply(), data),
                EventKind::PeerFinished => replies.finish(event.peer),
                EventKind::Disconnected => replies.abandon(event.peer),
                _ => {}
            }
        }
        endpoint.flush()?;
        refusals.check(&endpoint)?;
    }
    info!(peers = endpoint.stats()?.peers, "stopping");
    replies.abandon_all();
    server::close(&endpoint, &stop, refusals);
    Ok(())
}

fn announce(endpoint: &Endpoint, wire: Wire, address: SocketAddr) -> Result<()> {
    let mut line = format!("listening wire={wire} address={address}");
    if wire == Wire::Native {
        let key = endpoint.public_key();
        line += &format!(" public_key={key} connect={}", ServerAddress::new(address, Some(key)));
    }
    output::announce(line)
}

fn log(endpoint: &Endpoint, event: &Event, data: &[u8]) {
    let Event { service, msg_id, tag, channel, delivery, .. } = *event;
    let peer = event.peer.0;
    match event.kind {
        EventKind::Connected => {
            let info = endpoint.peer_info(event.peer).unwrap_or_default();
            let address = info.address.map(field::display);
            let payload = (!data.is_empty()).then(|| untrusted(data));
            let carrier = field::display(names::carrier(info.carrier));
            info!(peer, address, player_id = %info.player_id, carrier, payload, "connected");
        }
        EventKind::UdpOnly => server::warn_udp_only(data),
        EventKind::Disconnected => {
            info!(
                peer,
                reason = event.reason.map(field::debug),
                code = tag,
                text = untrusted(data),
                "disconnected"
            );
        }
        EventKind::Message => {
            let (size, body) = (data.len(), untrusted(data));
            debug!(peer, service, msg_id, tag, channel, ?delivery, size, body, "message");
        }
        kind => debug!(peer, ?kind, msg_id, tag, "event"),
    }
}
