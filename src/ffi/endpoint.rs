//! Making, opening and destroying endpoints.

use std::ffi::c_char;

use super::args::{self, Out};
use super::config::HawserConfig;
use super::constants::*;
use super::guard::guard;
use super::handles;
use crate::Endpoint;

/// Makes an endpoint, which can then listen, connect or both. It starts one thread unless
/// `config->threadless` is set. `*out` is zero after a failure.
///
/// Fails with `HAWSER_ERR_INVALID_ARGUMENT` if a setting is out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_create(
    config: *const HawserConfig,
    out: *mut HawserHandle,
) -> HawserStatus {
    guard(|| {
        // SAFETY: the header's pointer rules.
        let out = unsafe { Out::new("out", out) }?;
        out.set(0);
        // SAFETY: the header's pointer rules.
        let config = unsafe { HawserConfig::read(config) }?;
        out.set(handles::insert(Endpoint::new(config)?)?);
        Ok(())
    })
}

/// Accepts connections on a local address. Call it again to listen on several.
///
/// `host` is an IP address, never a name: "127.0.0.1" or "::1" for this machine alone, "0.0.0.0"
/// for all of IPv4, and "::", "" or NULL for IPv4 and IPv6. Port 0 picks a free port.
/// `bound_port` receives the port and may be NULL.
///
/// Fails with `HAWSER_ERR_IO` if the port is in use or the address is not this machine's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_listen(
    h: HawserHandle,
    host: *const c_char,
    port: u16,
    bound_port: *mut u16,
) -> HawserStatus {
    guard(|| {
        let endpoint = handles::get(h)?;
        // SAFETY: the header's pointer rules.
        let (host, out) = unsafe { (args::text("host", host)?, Out::new("", bound_port).ok()) };
        let address = endpoint.listen(host.unwrap_or_default(), port)?;
        if let Some(out) = out {
            out.set(address.port());
        }
        Ok(())
    })
}

/// Changes the player's id, for a game that learns it by logging in. On the ack wire it applies to
/// the messages sent from now on; on the native wire, to later connects.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_set_uuid(h: HawserHandle, uuid: u32) -> HawserStatus {
    guard(|| Ok(handles::get(h)?.set_uuid(uuid)?))
}

/// Starts (1) or stops (0) the ack wire's heartbeats. Other wires ignore it.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_set_heartbeats(h: HawserHandle, on: u32) -> HawserStatus {
    guard(|| Ok(handles::get(h)?.set_heartbeats(args::flag("on", on)?)?))
}

/// Says whether the machine has a network (1) or not (0). A client of the datagram wire reports
/// `HAWSER_EVENT_UNAVAILABLE` at once when it has none, and pings at once when it is back. Other
/// wires ignore it.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_set_reachable(h: HawserHandle, reachable: u32) -> HawserStatus {
    guard(|| Ok(handles::get(h)?.set_reachable(args::flag("reachable", reachable)?)?))
}

/// Says that the machine may be on another network, as after a resume or a switch from Wi-Fi.
///
/// Connections to servers get new sockets and measure their paths afresh, a server that can no
/// longer be reached is looked up again, and a TCP client that is waiting to retry does so at once.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_network_changed(h: HawserHandle) -> HawserStatus {
    guard(|| Ok(handles::get(h)?.network_changed()?))
}

/// Tells the peers, stops the thread and frees the port and the handle.
///
/// Reliable messages that were accepted get up to `linger_ms` to arrive, and the call waits for
/// them. With none pending it returns at once. Events that were not polled are discarded.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_destroy(h: HawserHandle) -> HawserStatus {
    guard(|| {
        handles::remove(h)?.close();
        Ok(())
    })
}

/// Destroys every endpoint in the process. They linger side by side, not one after another.
/// The library can be used again afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_destroy_all() -> HawserStatus {
    guard(|| {
        let endpoints = handles::remove_all();
        Endpoint::close_all(endpoints.iter().map(|endpoint| &**endpoint));
        Ok(())
    })
}
