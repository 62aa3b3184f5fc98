//! C calls in any order, with stale handles, null pointers and odd sizes.
//!
//! Every unsafe block here is sound for one reason: its pointers are null, or those of a
//! [`Buffer`] or a local that is as large as the call is told.
#![allow(clippy::undocumented_unsafe_blocks)]

mod endpoints;
mod lockstep;
mod memory;
mod peers;
mod sockets;
mod values;

use std::collections::HashSet;

use endpoints::Endpoints;
use memory::Buffer;
use tempfile::TempDir;

use super::script::Script;
use crate::ffi::*;

const MAX_STEPS: usize = 150;
const TOKEN_KEY: [u8; 32] = [2; 32];
const WIRES: [u32; 9] = [
    HAWSER_WIRE_NATIVE,
    HAWSER_WIRE_LOCKSTEP,
    HAWSER_WIRE_LOCKSTEP,
    HAWSER_WIRE_LOCKSTEP,
    HAWSER_WIRE_ACK_UDP,
    HAWSER_WIRE_COMMAND_TCP,
    HAWSER_WIRE_COMMAND_UDP,
    HAWSER_WIRE_DATAGRAM,
    HAWSER_WIRE_STREAM,
];

#[derive(Default)]
struct Caller {
    endpoints: Endpoints,
    departed: HashSet<(HawserHandle, HawserPeer)>,
    /// The payloads of events, each with its kind.
    payloads: Vec<(u32, Vec<u8>)>,
    /// For replays. It comes after the endpoints, so that it is removed once they are done with it.
    folder: Option<TempDir>,
}

pub fn run(mut script: Script<'_>) {
    let (mut caller, usual_wire) = (Caller::default(), script.pick(&WIRES));
    caller.endpoints.create(&mut script, usual_wire);
    caller.endpoints.create(&mut script, usual_wire);
    script.steps(MAX_STEPS, |script| match script.below(64) {
        0 | 1 => {
            let wire = if script.one_in(2) { script.pick(&WIRES) } else { usual_wire };
            caller.endpoints.create(script, wire);
        }
        2 if script.one_in(8) => caller.endpoints.destroy_all(),
        3 if script.one_in(2) => sockets::run(script),
        2..8 => values::call(script),
        8..12 => values::read_payload(script, &mut caller.payloads),
        12..24 => caller.exchange(),
        _ => caller.call_with_handle(script),
    });
}

impl Caller {
    /// Lets the endpoints talk for long enough to finish a handshake.
    fn exchange(&mut self) {
        for _ in 0..5 {
            for known in self.endpoints.0.iter().filter(|known| known.is_live) {
                // Unlike a flush, a poll always reads. With no room, it leaves the payloads.
                let (mut event, mut count) = (HawserEvent::default(), 0);
                let no_buffer = std::ptr::null_mut();
                check(unsafe {
                    hawser_poll_received(known.handle, &mut event, 1, no_buffer, 0, &mut count)
                });
            }
            self.endpoints.forward();
        }
    }

    fn call_with_handle(&mut self, script: &mut Script<'_>) {
        let handle = self.endpoints.pick(script);
        let was_live = self.endpoints.live(handle).is_some();
        let peer = script.pick(&[1, 1, 2, 3, 0]);
        let peer = script.near32(peer);
        let status = match script.below(32) {
            0..8 => Some(self.poll(script, handle)),
            8..12 => self.connect(script, handle),
            12..17 => Some(peers::send(script, handle, peer)),
            17..23 => Some(peers::manage(script, handle, peer)),
            23 if script.one_in(4) => {
                self.endpoints.live(handle).into_iter().for_each(|known| known.is_live = false);
                if script.one_in(2) {
                    let out = Buffer::sized::<crate::Abandoned>(script);
                    check(unsafe { hawser_close(handle, out.pointer(), out.size) });
                }
                Some(hawser_destroy(handle))
            }
            _ => self.call_lockstep(script, handle, peer),
        };
        if let Some(status) = status.map(check) {
            assert_eq!(status != HAWSER_ERR_INVALID_HANDLE, was_live, "a handle was misjudged");
        }
    }

    fn poll(&mut self, script: &mut Script<'_>, handle: HawserHandle) -> HawserStatus {
        let (max_events, size) = (script.pick(&[16, 16, 1, 0]), script.pick(&[2048, 2048, 40, 0]));
        let events = Buffer::array::<HawserEvent>(script, max_events);
        let (data, count) = (Buffer::array::<u8>(script, size), Buffer::array::<u32>(script, 1));
        let status = unsafe {
            let (events, count) = (events.pointer(), count.pointer());
            hawser_poll_received(handle, events, max_events, data.pointer(), size, count)
        };
        let data = data.bytes();
        for event in (0..count.get::<u32>(0) as usize).map(|index| events.get::<HawserEvent>(index))
        {
            let payload = &data[event.offset as usize..][..event.length as usize];
            self.payloads.push((event.kind, payload.to_vec()));
            if event.kind == HAWSER_EVENT_DISCONNECTED {
                assert!(self.departed.insert((handle, event.peer)), "a second Disconnected");
            }
        }
        status
    }
}

/// No call panics, and after a failure the last error can be read.
fn check(status: HawserStatus) -> HawserStatus {
    assert!(status <= HAWSER_OK && status != HAWSER_ERR_PANIC, "status {status}");
    assert!(status == HAWSER_OK || unsafe { hawser_last_error(std::ptr::null_mut(), 0) } > 0);
    status
}
