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
