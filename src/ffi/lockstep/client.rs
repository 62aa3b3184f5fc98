//! Playing in a match, or a replay of one.

use std::ffi::c_char;

use crate::PeerId;
use crate::ffi::args::{self, Out};
use crate::ffi::constants::*;
use crate::ffi::guard::with_endpoint;
use crate::lockstep::Replay;

/// Starts to connect to the room that `token` names, on an endpoint of `HAWSER_WIRE_LOCKSTEP`.
///
/// `synced_frame` is the last frame that the game already has, or 0. After `HAWSER_EVENT_CONNECTED`
/// comes `HAWSER_EVENT_MATCH_STARTED`, once the match has, then a `HAWSER_EVENT_FRAME` for each later
/// frame, in order, then `HAWSER_EVENT_MATCH_ENDED`. A refusal, also the room's, is a
/// `HAWSER_EVENT_DISCONNECTED` with no `HAWSER_EVENT_CONNECTED` before it. `host` is as for `hawser_connect`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_join_match(
    h: HawserHandle,
    host: *const c_char,
    port: u16,
    token: *const u8,
    token_length: u32,
    synced_frame: u32,
    out: *mut HawserPeer,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        // SAFETY: the header's pointer rules.
        let (out, host, token) = unsafe {
            (
                Out::new("out", out)?,
                args::required_text("host", host)?,
                args::bytes("token", token, token_length)?,
            )
        };
        out.set(endpoint.join_match(host, port, token, synced_frame)?.0);
        Ok(())
    })
}

/// Checks the contents of a replay file, and plays it as a new peer with the events that a
/// spectator would have had. Its frames come as fast as they are polled. A file that a crash has cut
/// short plays up to its last whole frame.
///
/// Fails with `HAWSER_ERR_INVALID_ARGUMENT` and the cause `HAWSER_CAUSE_NOT_A_REPLAY`,
/// `HAWSER_CAUSE_NEWER_REPLAY` or `HAWSER_CAUSE_DAMAGED_REPLAY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_play_replay(
    h: HawserHandle,
    file: *const u8,
    length: u32,
    out: *mut HawserPeer,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        // SAFETY: the header's pointer rules.
        let (out, file) = unsafe { (Out::new("out", out)?, args::bytes("file", file, length)?) };
        out.set(endpoint.play_replay(Replay::parse(file.to_vec())?)?.0);
        Ok(())
    })
}

/// Sends one input, which comes back to every client in a frame.
///
/// Fails with `HAWSER_ERR_NOT_PLAYING` for a spectator, and before the start and after the end; with
/// `HAWSER_ERR_TOO_LARGE` over the match's `max_input_size`; and with `HAWSER_ERR_QUEUE_FULL` while
/// 256 inputs are pending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_send_input(
    h: HawserHandle,
    peer: HawserPeer,
    data: *const u8,
    length: u32,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        // SAFETY: the header's pointer rules.
        Ok(endpoint.send_input(PeerId(peer), unsafe { args::bytes("data", data, length) }?)?)
    })
}

/// Sends the controls that are being held, as an input that replaces the last such one if that has not
/// left yet. It can be called at any rate: about one state a tick is sent, and the newest always reaches
/// a frame while the match and the connection last. `HAWSER_EVENT_INPUT_DROPPED` neither reports nor
/// counts states.
///
/// Fails as `hawser_send_input` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_send_input_state(
    h: HawserHandle,
    peer: HawserPeer,
    data: *const u8,
    length: u32,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        // SAFETY: the header's pointer rules.
        Ok(endpoint
            .send_input_state(PeerId(peer), unsafe { args::bytes("data", data, length) }?)?)
    })
}

/// Sends an input for a chosen frame, as a client that predicts does. It goes into no frame before
/// that one or an older input's. If it comes late, the match's policy applies.
///
/// If `is_state` is 1, it counts as held state, but leaves at once: send one for each frame.
/// Fails as `hawser_send_input` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_send_input_for(
    h: HawserHandle,
    peer: HawserPeer,
    frame: u32,
    is_state: u32,
    data: *const u8,
    length: u32,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        // SAFETY: the header's pointer rules.
        let data = unsafe { args::bytes("data", data, length) }?;
        Ok(match args::flag("is_state", is_state)? {
            false => endpoint.send_input_for(PeerId(peer), frame, data),
            true => endpoint.send_input_state_for(PeerId(peer), frame, data),
        }?)
    })
}

/// How many ticks into the match an input that is sent now will have reached the host, unless it is
/// lost. It is in time for every frame with a greater number.
///
/// Fails with `HAWSER_ERR_NOT_PLAYING` unless the peer is a seat in a match that is under way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_input_clock(
    h: HawserHandle,
    peer: HawserPeer,
    out: *mut f64,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        // SAFETY: the header's pointer rules.
        let out = unsafe { Out::new("out", out) }?;
        out.set(endpoint.input_clock(PeerId(peer))?);
        Ok(())
    })
}

/// Counts the inputs and states that are not known to be in a frame yet. A round trip and a tick's
/// worth is normal, and more is a backlog. It is 0 unless the client is playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_pending_inputs(
    h: HawserHandle,
    peer: HawserPeer,
    out: *mut u32,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        // SAFETY: the header's pointer rules.
        let out = unsafe { Out::new("out", out) }?;
        out.set(endpoint.pending_inputs(PeerId(peer))?);
        Ok(())
    })
}

/// Reports a checksum of the game's state after a frame, for the server to compare. Every player
/// must pick the same frames. A spectator's, and one that goes back, are ignored.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_report_checksum(
    h: HawserHandle,
    peer: HawserPeer,
    frame: u32,
    checksum: u64,
) -> HawserStatus {
    with_endpoint(h, |endpoint| Ok(endpoint.report_checksum(PeerId(peer), frame, checksum)?))
}
