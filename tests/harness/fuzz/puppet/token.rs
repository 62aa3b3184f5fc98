//! Tokens from a backend that has the key and may claim anything.

use crate::SecretKey;
use crate::native::crypto::{Key, counter_nonce};
use crate::native::token::Claims;
use crate::testing::fuzz::rig::Rig;
use crate::testing::fuzz::script::Script;

pub fn token_key() -> SecretKey {
    SecretKey::from_bytes([2; 32])
}

/// The part of a token that a server is shown.
pub fn token(rig: &Rig, script: &mut Script<'_>, player_id: u64, data: Vec<u8>) -> Vec<u8> {
    let claims = Claims {
        player_id: script.near(player_id),
        expires_at: script.near(rig.unix_seconds() + 10),
        server_key: script.garble(rig.endpoint.public_key().0.to_vec()),
        server_id: script.near(0u8),
        data,
    };
    let id = counter_nonce(if script.one_in(8) { 0 } else { rig.history.len() as u64 });
    let sealed = Key::chacha(token_key().as_bytes()).seal(id, b"HWT\x01", &script.encode(&claims));
    [&id[..], &sealed].concat()
}
