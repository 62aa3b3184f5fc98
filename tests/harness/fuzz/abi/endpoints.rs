//! The endpoints of one run, and the only ways between them.
//!
//! A port that an endpoint has freed could go to any other program. So endpoints send datagrams
//! only to *fronts*, sockets that stay bound for the whole run and forward to those still alive.

use std::ffi::CStr;
use std::net::{Ipv4Addr, UdpSocket};

use super::memory::{Buffer, MAX_STRUCT_SIZE, struct_size, tamper};
use super::{TOKEN_KEY, check};
use crate::ffi::*;
use crate::testing::fuzz::script::Script;

/// The only host that a call is ever given to listen on or to dial.
pub const LOOPBACK: &CStr = c"127.0.0.1";
const MAX_ENDPOINTS: usize = 8;

pub struct Known {
    pub handle: HawserHandle,
    pub is_live: bool,
    is_tcp: bool,
    port: u16,
    front: UdpSocket,
}

#[derive(Default)]
pub struct Endpoints(pub Vec<Known>);

impl Endpoints {
    pub fn create(&mut self, script: &mut Script<'_>, wire: u32) {
        if self.0.len() == MAX_ENDPOINTS {
            return;
        }
        let config = config(script, wire);
        let given = Buffer::holding(script, config, config.size.max(8));
        let out = Buffer::array::<HawserHandle>(script, 1);
        let status = check(unsafe { hawser_create(given.pointer(), out.pointer()) });
        let handle = out.get(0);
        assert_eq!(status == HAWSER_OK, handle != 0);
        if status == HAWSER_OK {
            assert!(self.0.iter().all(|known| known.handle != handle), "a handle came twice");
            // One that listens dials from the same port, so its datagrams can be told by that.
            let mut port = 0;
            assert_eq!(
                unsafe { hawser_listen(handle, LOOPBACK.as_ptr(), 0, &mut port) },
                HAWSER_OK
            );
            let front =
                UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback has a free port");
            front.set_nonblocking(true).expect("a new socket takes options");
            let is_tcp = matches!(config.wire, HAWSER_WIRE_COMMAND_TCP | HAWSER_WIRE_STREAM);
            self.0.push(Known { handle, is_live: true, is_tcp, port, front });
        }
    }

    /// Usually a handle that was given out, though it may be stale by now.
    pub fn pick(&mut self, script: &mut Script<'_>) -> HawserHandle {
        let handle = script.recent(&mut self.0).map_or(0, |known| known.handle);
        script.near(handle)
    }

    pub fn live(&mut self, handle: HawserHandle) -> Option<&mut Known> {
        self.0.iter_mut().find(|known| known.is_live && known.handle == handle)
    }

    /// The port at which `caller` may dial `callee`. Over TCP it must do so at once.
    pub fn port(&mut self, caller: HawserHandle, callee: HawserHandle) -> Option<u16> {
        let is_over_tcp = self.live(caller).is_some_and(|caller| caller.is_tcp);
        let callee = self.live(callee)?;
        match (is_over_tcp, callee.is_tcp) {
            (true, true) => Some(callee.port),
            (true, false) => None,
            (false, _) => callee.front.local_addr().ok().map(|front| front.port()),
        }
    }

    /// Forwards what has reached the fronts, as if it came from its sender's front.
    pub fn forward(&self) {
        let mut buffer = [0; 2048];
        let on_udp = || self.0.iter().filter(|known| known.is_live && !known.is_tcp);
        for receiver in on_udp() {
            while let Ok((size, source)) = receiver.front.recv_from(&mut buffer) {
                if let Some(sender) = on_udp().find(|known| known.port == source.port()) {
                    // A failure is only a lost datagram.
                    _ = sender.front.send_to(&buffer[..size], (Ipv4Addr::LOCALHOST, receiver.port));
                }
            }
        }
    }

    pub fn destroy_all(&mut self) {
        check(hawser_destroy_all());
        self.0.iter_mut().for_each(|known| known.is_live = false);
    }
}

impl Drop for Endpoints {
    fn drop(&mut self) {
        self.destroy_all();
    }
}

fn config(script: &mut Script<'_>, wire: u32) -> HawserConfig {
    let attempt = Buffer::sized::<HawserConfig>(script);
    check(unsafe { hawser_config_init(attempt.pointer(), attempt.size, script.near32(wire)) });

    let defaults = Buffer::exact(&[0; size_of::<HawserConfig>()]);
    assert_eq!(unsafe { hawser_config_init(defaults.pointer(), defaults.size, wire) }, HAWSER_OK);
    let token_key = if wire == HAWSER_WIRE_LOCKSTEP { TOKEN_KEY } else { [0; 32] };
    let size = struct_size::<HawserConfig>(script);
    let requires_approval = script.one_in(4).into();
    let mut config = HawserConfig { size, token_key, requires_approval, ..defaults.get(0) };
    if wire == HAWSER_WIRE_STREAM {
        (config.framing, config.half_open) = (script.below(3) as u32, script.below(2) as u16);
        (config.length_width, config.length_strip) = (script.near32(2), script.near32(2));
        (config.magic_size, config.delimiter_size) = (script.near32(0), script.near32(1));
    }
    let config = tamper(script, config);
    // A front has no TCP port, and that of its number may be somebody else's.
    let is_native = matches!(config.wire, HAWSER_WIRE_NATIVE | HAWSER_WIRE_LOCKSTEP);
    let carrier = if is_native { HAWSER_CARRIER_CHOICE_UDP as _ } else { config.carrier };
    // No thread, no waiting, and no later dial to a port that may be free by then.
    HawserConfig {
        size: config.size % MAX_STRUCT_SIZE,
        threadless: config.threadless.max(1),
        linger_ms: 0,
        carrier,
        reconnect_attempts: 0,
        ..config
    }
}
