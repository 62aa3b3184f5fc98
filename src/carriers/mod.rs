//! What moves the native wire's packets where UDP cannot, as pure protocol code.

use crate::base::carrier::StreamCarrier;
use crate::base::config::Config;
use crate::base::error::Error;
use crate::base::key::Entropy;

/// The stream carrier of an endpoint with these settings, if it has one.
pub fn make(
    _config: &Config,
    _entropy: &mut dyn Entropy,
) -> Result<Option<Box<dyn StreamCarrier>>, Error> {
    Ok(None)
}
