//! Keys, and the source of randomness that protocol code is given.

use std::fmt;
use std::str::FromStr;

use curve25519_dalek::MontgomeryPoint;
use zeroize::Zeroizing;

use super::error::Error;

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

    /// The secret itself as 64 hexadecimal digits, which [`str::parse`] reads back.
    pub fn export_text(&self) -> String {
        hex::encode(self.as_bytes())
    }

    /// What clients pin when this is a server's identity.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(MontgomeryPoint::mul_base_clamped(*self.0).to_bytes())
    }

    /// Both kinds of key look alike as text, and with a public one anybody could make tokens.
    pub(crate) fn check_token_key(&self, server_key: PublicKey) -> Result<(), Error> {
        let problem = "the token key is the server's public key, so anyone could make tokens; \
                       generate a second secret for them";
        (*self.0 != server_key.0)
            .then_some(())
            .ok_or_else(|| Error::InvalidArgument(problem.to_owned()))
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretKey(..)")
    }
}

impl FromStr for SecretKey {
    type Err = Error;

    /// Reads 64 hexadecimal digits of either case, ignoring spaces and invisible marks.
    fn from_str(text: &str) -> Result<Self, Error> {
        parse_key(text).map(Self)
    }
}

/// A server's X25519 public key. It is no secret, and displays as 64 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(pub [u8; KEY_SIZE]);

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl FromStr for PublicKey {
    type Err = Error;

    /// Reads 64 hexadecimal digits of either case, ignoring spaces and invisible marks.
    fn from_str(text: &str) -> Result<Self, Error> {
        parse_key(text).map(|bytes| Self(*bytes))
    }
}

/// Its errors quote no digits, because the key may be a secret.
fn parse_key(text: &str) -> Result<Zeroizing<[u8; KEY_SIZE]>, Error> {
    let mut digits = Zeroizing::new(text.to_owned());
    digits.retain(|character| !is_invisible(character));
    let mut bytes = Zeroizing::new([0; KEY_SIZE]);
    let problem = if let Some(stray) = digits.chars().find(|digit| !digit.is_ascii_hexdigit()) {
        format!("a key has only the digits 0-9 and a-f, but this one contains {stray:?}")
    } else if hex::decode_to_slice(&*digits, &mut *bytes).is_err() {
        format!("a key has {} hexadecimal digits, but this one has {}", 2 * KEY_SIZE, digits.len())
    } else if *bytes == [0; KEY_SIZE] {
        // The C ABI reads all zeros as "no key".
        "the key is all zeros, so it was never set".to_owned()
    } else {
        return Ok(bytes);
    };
    Err(Error::InvalidArgument(problem))
}

/// What editors and chat programs add to pasted text: spaces, soft hyphens, zero-width and
/// direction marks, and byte order marks.
pub fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || matches!(
            character,
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
        )
}

/// The operating system's randomness in production, a seeded stream in tests.
pub trait Entropy: Send {
    fn fill(&mut self, bytes: &mut [u8]);

    /// A second source, independent of this one.
    fn split(&mut self) -> Box<dyn Entropy>;
}

impl dyn Entropy + '_ {
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

    #[test]
    fn keys_are_lower_case_hex_in_byte_order() {
        let bytes = std::array::from_fn(|index| index as u8);
        assert_eq!(PublicKey(bytes).to_string(), TEXT);
        assert_eq!(SecretKey::from_bytes(bytes).export_text(), TEXT);
        assert_eq!(TEXT.parse::<PublicKey>().unwrap(), PublicKey(bytes));
        assert_eq!(TEXT.parse::<SecretKey>().unwrap().as_bytes(), &bytes);
    }

    #[test]
    fn a_pasted_key_is_read() {
        let pasted =
            format!("\u{feff} {}\r\n\t{}\u{200b}\n", TEXT[..31].to_uppercase(), &TEXT[31..]);
        assert_eq!(pasted.parse::<PublicKey>().unwrap().to_string(), TEXT);
    }

    #[test]
    fn a_bad_key_is_explained_and_not_quoted() {
        for (text, cause) in [
            ("", "has 0"),
            (&TEXT[1..], "has 63"),
            (&TEXT.repeat(2), "has 128"),
            (&format!("0x{TEXT}"), "contains 'x'"),
            (&"0".repeat(64), "all zeros"),
        ] {
            let message = text.parse::<SecretKey>().unwrap_err().to_string();
            assert!(message.contains(cause) && !message.contains("0a0b"), "{message}");
        }
    }
}
