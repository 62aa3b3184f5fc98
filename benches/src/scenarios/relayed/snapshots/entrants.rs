//! How each peer sends snapshots.

use crate::options::Options;
use crate::peers::{Peer, SecondChannel, Settings, Variant};
use crate::scenarios::relayed::feed::Frames;

/// Several round trips of S2, so that the window never holds KCP back.
const KCP_WINDOW: u16 = 1024;
/// How many frames may wait for quinn's congestion window before the game skips one.
const QUINN_FRAMES: u16 = 2;

pub fn entrants(options: &Options, peers: &[Peer], frames: Frames) -> Vec<(Peer, Variant)> {
    let of_peer = |peer| variants(peer, frames).into_iter().map(move |variant| (peer, variant));
    options.peers_among(peers).into_iter().flat_map(of_peer).collect()
}

fn variants(peer: Peer, frames: Frames) -> Vec<Variant> {
    let second_channel = Some(SecondChannel::Snapshots);
    let base = Settings { second_channel, renet_at_60_hz: true, ..Settings::default() };
    let variant = |label, settings| Variant { label, settings };
    let window = Some(QUINN_FRAMES * frames.messages);
    match peer {
        Peer::Enet => vec![
            variant("throttle on", Settings { enet_throttle: true, ..base }),
            variant("throttle off", base),
        ],
        Peer::Kcp => vec![variant(
            "(reliable)",
            Settings { window: Some(KCP_WINDOW), kcp_resend: Some(1), ..base },
        )],
        Peer::Quinn => vec![
            variant("Cubic", Settings { window, ..base }),
            variant("BBR", Settings { window, quinn_bbr: true, ..base }),
            variant("BBR, 1 MB buffer", Settings { quinn_bbr: true, ..base }),
        ],
        _ => vec![variant("", base)],
    }
}
