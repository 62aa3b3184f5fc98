//! Flow control and half-close for one peer.

use super::args::{Out, flag};
use super::constants::*;
use super::guard::with_endpoint;
use crate::PeerId;

/// Holds back (1) a peer whose messages the game cannot use yet, or lets it go on (0).
///
/// A paused peer's messages go on counting against `receive_queue_size` after they have been polled,
/// so about that much more may arrive. Then its reliable messages wait, and its unreliable ones are
/// dropped.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_set_paused(
    h: HawserHandle,
    peer: HawserPeer,
    paused: u32,
) -> HawserStatus {
    with_endpoint(h, |endpoint| match flag("paused", paused)? {
        true => Ok(endpoint.pause(PeerId(peer))?),
        false => Ok(endpoint.resume(PeerId(peer))?),
    })
}

/// Sets `*is_drained` to 1 if at most `size` bytes wait for a peer, unsent or unacknowledged. Otherwise
/// it is 0, and one `HAWSER_EVENT_DRAINED` follows when they have shrunk to the latest such `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_watch_queue(
    h: HawserHandle,
    peer: HawserPeer,
    size: u32,
    is_drained: *mut u32,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        // SAFETY: the header's pointer rules.
        let out = unsafe { Out::new("is_drained", is_drained) }?;
        out.set(endpoint.watch_queue(PeerId(peer), size as usize)?.into());
        Ok(())
    })
}

/// Ends sending on the stream wire, after what is queued, and goes on receiving. Later sends find
/// no such peer. `HAWSER_EVENT_DISCONNECTED` comes when the peer has ended its side too, and no
/// reconnect follows.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_finish(h: HawserHandle, peer: HawserPeer) -> HawserStatus {
    with_endpoint(h, |endpoint| Ok(endpoint.finish(PeerId(peer))?))
}
