//! Keys and connect tokens.

use std::time::Duration;

use super::args::{self, Input, Out};
use super::constants::*;
use super::guard::{Failure, guard, with_endpoint};
use crate::{Error, PublicKey, SecretKey, TokenRequest};

/// What a connect token says.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HawserTokenRequest {
    /// The secret that the server has as its `token_key`.
    pub token_key: [u8; 32],
    /// The server's public key.
    pub server_key: [u8; 32],
    /// The player. A second connection with the same id replaces the first.
    pub player_id: u64,
    /// The server's `server_id`.
    pub server_id: u64,
    /// How long the token can be used to connect, from 1 second to a week.
    pub lifetime_seconds: u32,
    /// Must be zero.
    pub reserved: u32,
}

impl Input for HawserTokenRequest {
    const NAME: &str = "HawserTokenRequest";
    const FIRST_SIZE: u32 = 88;
}

/// Writes `HAWSER_KEY_SIZE` random bytes: a `secret_key` or a `token_key`. Keep both kinds
/// out of the game's client.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_generate_key(secret_key: *mut u8) -> HawserStatus {
    guard(|| {
        // SAFETY: the header's pointer rules.
        let out = unsafe { Out::new("secret_key", secret_key.cast()) }?;
        out.set(*SecretKey::generate()?.as_bytes());
        Ok(())
    })
}

/// Writes the public key that belongs to a server's `secret_key`. Both are `HAWSER_KEY_SIZE` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_public_key(
    secret_key: *const u8,
    public_key: *mut u8,
) -> HawserStatus {
    guard(|| {
        // SAFETY: the header's pointer rules.
        let (secret, out) = unsafe {
            (
                args::read("secret_key", secret_key.cast())?,
                Out::new("public_key", public_key.cast())?,
            )
        };
        out.set(SecretKey::from_bytes(secret).public_key().0);
        Ok(())
    })
}

/// Writes the `HAWSER_KEY_SIZE` bytes that clients can pin to reach this endpoint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_server_key(h: HawserHandle, public_key: *mut u8) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        // SAFETY: the header's pointer rules.
        unsafe { Out::new("public_key", public_key.cast()) }?.set(endpoint.public_key().0);
        Ok(())
    })
}

/// Makes a token that admits one player to one server once. A game's backend calls this, and
/// hands the token to the player over a secure channel. It needs no endpoint.
///
/// Pass `sizeof(HawserTokenRequest)` as `size`. `data` is the game's own, up to
/// `HAWSER_MAX_TOKEN_DATA_SIZE` bytes; the server can read it and the player cannot. A `token` buffer
/// of `HAWSER_MAX_TOKEN_SIZE` always suffices. `*token_length` receives the token's length, also with
/// `HAWSER_ERR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_issue_token(
    request: *const HawserTokenRequest,
    size: u32,
    data: *const u8,
    data_length: u32,
    token: *mut u8,
    token_size: u32,
    token_length: *mut u32,
) -> HawserStatus {
    guard(|| {
        // SAFETY: the header's pointer rules.
        let (given, data, length) = unsafe {
            (
                args::read_sized(request, size, Default::default())?,
                args::bytes("data", data, data_length)?,
                Out::new("token_length", token_length)?,
            )
        };
        if given.reserved != 0 {
            return Err(Failure::Reserved("HawserTokenRequest"));
        }
        for (name, key) in [("token_key", given.token_key), ("server_key", given.server_key)] {
            if key == [0; 32] {
                return Err(Error::InvalidArgument(format!("{name} has not been set")).into());
            }
        }
        let request = TokenRequest {
            server_key: PublicKey(given.server_key),
            player_id: given.player_id,
            server_id: given.server_id,
            lifetime: Duration::from_secs(given.lifetime_seconds.into()),
            data: data.to_vec(),
        };
        let issued = request.issue(&SecretKey::from_bytes(given.token_key))?;
        // SAFETY: the header's pointer rules.
        unsafe { args::write_all("token", token, token_size, &length, &issued) }
    })
}
