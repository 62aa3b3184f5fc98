//! The parts of making keys and tokens that need the machine's randomness or clock.

use std::time::{Duration, SystemTime};

use ring::rand::{SecureRandom, SystemRandom};

use crate::base::error::Error;
use crate::base::key::{Entropy, KEY_SIZE, SecretKey};
use crate::native::token::TokenRequest;

pub struct SystemEntropy(SystemRandom);

impl SystemEntropy {
    /// Fails on a system that has no randomness to give.
    pub fn new() -> Result<Self, Error> {
        let random = SystemRandom::new();
        let refusal = |_| Error::io("get random bytes")(std::io::Error::last_os_error());
        random.fill(&mut [0]).map_err(refusal)?;
        Ok(Self(random))
    }
}

impl Entropy for SystemEntropy {
    fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill(bytes).expect("the system has stopped giving random bytes");
    }

    fn split(&mut self) -> Box<dyn Entropy> {
        Box::new(Self(self.0.clone()))
    }
}

pub fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl SecretKey {
    /// A new random key.
    pub fn generate() -> Result<Self, Error> {
        let mut bytes = [0; KEY_SIZE];
        SystemEntropy::new()?.fill(&mut bytes);
        Ok(Self::from_bytes(bytes))
    }
}

impl TokenRequest {
    /// Makes the token, sealed with the key that the server has as its `token_key`. Hand it to the
    /// player over a secure channel.
    pub fn issue(&self, token_key: &SecretKey) -> Result<Vec<u8>, Error> {
        self.seal(token_key, unix_time(), &mut SystemEntropy::new()?)
    }
}
