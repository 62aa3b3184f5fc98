//! What moves the native wire's packets where UDP cannot, as pure protocol code.

mod websocket;

use websocket::WebSockets;
#[cfg(feature = "testing")]
pub use websocket::upgrade::read_request;

use crate::base::carrier::StreamCarrier;
use crate::base::config::{CarrierChoice, Config};
use crate::base::error::Error;
use crate::base::key::Entropy;

/// The stream carrier of an endpoint with these settings, if it has one.
pub fn make(
    config: &Config,
    entropy: &mut dyn Entropy,
) -> Result<Option<Box<dyn StreamCarrier>>, Error> {
    if !config.wire.is_native() || config.carrier == CarrierChoice::Udp {
        return Ok(None);
    }
    Ok(Some(Box::new(WebSockets::new(config, entropy.split())?)))
}
