//! What a player asks of its room.

use crate::ffi::args;
use crate::ffi::constants::*;
use crate::ffi::guard::with_endpoint;
use crate::{Endpoint, Error, PeerId};

/// Says whether this player is ready, before the start: 1 or 0. A change of the room's data makes
/// everyone unready.
///
/// This call and the five that follow work from `HAWSER_EVENT_CONNECTED` on. Together they allow 10
/// calls a second, after a burst of 32, and then fail with `HAWSER_ERR_QUEUE_FULL`. They fail with
/// `HAWSER_ERR_NOT_PLAYING` for a spectator and at the wrong stage of the match, with
/// `HAWSER_ERR_TOO_LARGE`, and with `HAWSER_ERR_UNSUPPORTED` in a match on a host before 0.2.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_set_ready(
    h: HawserHandle,
    peer: HawserPeer,
    is_ready: u32,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        Ok(endpoint.set_ready(PeerId(peer), args::flag("is_ready", is_ready)?)?)
    })
}

/// Replaces the game's data for this player's seat, before the start, unless its pass has set that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_set_seat_data(
    h: HawserHandle,
    peer: HawserPeer,
    data: *const u8,
    length: u32,
) -> HawserStatus {
    // SAFETY: the header's pointer rules.
    unsafe { with_data(h, data, length, &|it, data| it.set_seat_data(PeerId(peer), data)) }
}

/// Replaces the game's data for the room, before the start. Only the roster's `leader` may.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_set_room_data(
    h: HawserHandle,
    peer: HawserPeer,
    data: *const u8,
    length: u32,
) -> HawserStatus {
    // SAFETY: the header's pointer rules.
    unsafe { with_data(h, data, length, &|it, data| it.set_room_data(PeerId(peer), data)) }
}

/// Sends a reliable message to everyone in the room, this player and the spectators too, as a
/// `HAWSER_EVENT_ROOM_MESSAGE`. It is in no frame, so it must not affect the game's state. Delayed
/// spectators get it late, or not at all if the host holds too many for them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_send_to_room(
    h: HawserHandle,
    peer: HawserPeer,
    data: *const u8,
    length: u32,
) -> HawserStatus {
    // SAFETY: the header's pointer rules.
    unsafe { with_data(h, data, length, &|it, data| it.send_to_room(PeerId(peer), None, data)) }
}

/// Like `hawser_send_to_room`, to those of a set of seats that are connected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_send_to_seats(
    h: HawserHandle,
    peer: HawserPeer,
    seats: u64,
    data: *const u8,
    length: u32,
) -> HawserStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        with_data(h, data, length, &|it, data| it.send_to_room(PeerId(peer), Some(seats), data))
    }
}

/// Reports that the game was decided in `frame`, which the client has had, and how. The match ends
/// once most of the players who are present have reported the same, or all have reported. A later
/// report replaces this one. One may be lost with its connection, so after a reconnect or a rejoin
/// make it again at `HAWSER_EVENT_MATCH_STARTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_report_result(
    h: HawserHandle,
    peer: HawserPeer,
    frame: u32,
    data: *const u8,
    length: u32,
) -> HawserStatus {
    // SAFETY: the header's pointer rules.
    unsafe { with_data(h, data, length, &|it, data| it.report_result(PeerId(peer), frame, data)) }
}

type Call<'a> = dyn Fn(&Endpoint, &[u8]) -> Result<(), Error> + 'a;

unsafe fn with_data(
    h: HawserHandle,
    data: *const u8,
    length: u32,
    call: &Call<'_>,
) -> HawserStatus {
    // SAFETY: the caller's.
    with_endpoint(h, |endpoint| Ok(call(endpoint, unsafe { args::bytes("data", data, length) }?)?))
}
