//! Keys, and the source of randomness that protocol code is given.

use std::fmt;

use curve25519_dalek::MontgomeryPoint;
use zeroize::Zeroizing;

/// The size of every key, in bytes.
pub const KEY_SIZE: usize = 32;

/// A server's identity, or the secret that a backend and its servers share for tokens.
#[derive(Clone)]
pub struct SecretKey(Zeroizing<[u8; KEY_SIZE]>);

impl SecretKey {
    /// A key that was stored with [`SecretKey::as_bytes`].
    pub fn from_bytes(bytes: [u8; KEY_SIZE]) -> Self {
        Self(Zeroizing::new(bytes))
    }

    /// The secret itself, for storing.
    pub fn as_bytes(&self) -> &[u8; KEY_SIZE] {
        &self.0
    }

    /// What clients pin when this is a server's identity.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(MontgomeryPoint::mul_base_clamped(*self.0).to_bytes())
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretKey(..)")
    }
}

/// A server's X25519 public key. It is no secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(pub [u8; KEY_SIZE]);

/// The operating system's randomness in production, a seeded stream in tests.
pub trait Entropy: Send {
    fn fill(&mut self, bytes: &mut [u8]);
}

impl dyn Entropy + '_ {
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }
}
