//! Flow control, the rate cap, progress and half-close for one peer.

use super::args::{self, Out, flag};
use super::constants::*;
use super::guard::with_endpoint;
use crate::{Endpoint, Error, PeerId, Progress};

/// How far a reliable message of 4,096 bytes or more has got. It is all zero if there is none.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct HawserProgress {
    /// The bytes from the body's start that have arrived with no gap, as far as this end knows.
    pub done: u32,
    /// The size of the body.
    pub total: u32,
    /// The message's label.
    pub service: u16,
    /// The message's label.
    pub msg_id: u16,
    /// The message's label.
    pub tag: u32,
    /// The `HAWSER_DELIVERY_` value that it travels with.
    pub delivery: u32,
}

impl From<Progress> for HawserProgress {
    fn from(Progress { done, total, service, msg_id, tag, delivery }: Progress) -> Self {
        Self { done, total, service, msg_id, tag, delivery: delivery as u32 }
    }
}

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

/// Replaces `max_send_rate` for one peer, also after a reconnect. With 0 only
/// `max_total_send_rate` applies to it.
///
/// Fails with `HAWSER_ERR_UNSUPPORTED` on a wire that has no caps.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_set_max_send_rate(
    h: HawserHandle,
    peer: HawserPeer,
    bytes_per_second: u32,
) -> HawserStatus {
    with_endpoint(h, |endpoint| Ok(endpoint.set_max_send_rate(PeerId(peer), bytes_per_second)?))
}

/// Reads how much a peer has confirmed of the oldest large reliable message that is on its way
/// there on a channel. Pass `sizeof(HawserProgress)` as `size`. A message shows from when the I/O
/// thread has taken it. If the channel has one in each reliable mode, this is the ordered one.
///
/// Like `hawser_stats` it may wait for one batch of packets. Fails with `HAWSER_ERR_UNSUPPORTED`
/// on any but the native and the lockstep wire.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_send_progress(
    h: HawserHandle,
    peer: HawserPeer,
    channel: u8,
    out: *mut HawserProgress,
    size: u32,
) -> HawserStatus {
    // SAFETY: the header's pointer rules.
    unsafe { write_progress(h, (PeerId(peer), channel), out, size, Endpoint::send_progress) }
}

/// Like `hawser_send_progress`, for a message from the peer. It shows from when its first packet
/// has come until it is whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_receive_progress(
    h: HawserHandle,
    peer: HawserPeer,
    channel: u8,
    out: *mut HawserProgress,
    size: u32,
) -> HawserStatus {
    // SAFETY: the header's pointer rules.
    unsafe { write_progress(h, (PeerId(peer), channel), out, size, Endpoint::receive_progress) }
}

/// # Safety
/// The header's pointer rules.
unsafe fn write_progress(
    h: HawserHandle,
    (peer, channel): (PeerId, u8),
    out: *mut HawserProgress,
    size: u32,
    read: fn(&Endpoint, PeerId, u8) -> Result<Option<Progress>, Error>,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        let progress = read(endpoint, peer, channel)?.unwrap_or_default();
        // SAFETY: by this function's contract.
        unsafe { args::write_sized("HawserProgress", out, size, &progress.into()) }
    })
}

/// Ends sending on the stream wire, after what is queued, and goes on receiving. Later sends find
/// no such peer. `HAWSER_EVENT_DISCONNECTED` comes when the peer has ended its side too, and no
/// reconnect follows.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_finish(h: HawserHandle, peer: HawserPeer) -> HawserStatus {
    with_endpoint(h, |endpoint| Ok(endpoint.finish(PeerId(peer))?))
}
