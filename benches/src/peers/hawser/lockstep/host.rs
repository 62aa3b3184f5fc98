//! A host with the default settings, and the tokens that it admits.

use anyhow::Result;
use hawser::ffi::{
    HAWSER_EVENT_MESSAGE, HAWSER_MAX_TOKEN_DATA_SIZE, HAWSER_MAX_TOKEN_SIZE, HAWSER_WIRE_LOCKSTEP,
    HawserPass, HawserTokenRequest,
};
use hawser::lockstep::LockstepStats;
use serde::{Deserialize, Serialize};

use super::api::{LockstepApi, size};
use crate::peers::Settings;
use crate::peers::hawser::api::Api;
use crate::peers::hawser::{HawserEndpoint, SERVER_EVENTS_PER_POLL, config_for};

const TOKEN_LIFETIME_SECONDS: u32 = 120;

/// What a game's backend knows of its host.
#[derive(Deserialize, Serialize)]
pub struct Keys {
    token_key: [u8; 32],
    server_key: [u8; 32],
}

impl Keys {
    pub fn issue_token(&self, player_id: u64, pass: &HawserPass) -> Result<Vec<u8>> {
        let (api, lockstep) = (Api::get()?, LockstepApi::get()?);
        let request = HawserTokenRequest {
            token_key: self.token_key,
            server_key: self.server_key,
            player_id,
            lifetime_seconds: TOKEN_LIFETIME_SECONDS,
            ..HawserTokenRequest::default()
        };
        let (mut data, mut data_length) = ([0; HAWSER_MAX_TOKEN_DATA_SIZE as usize], 0);
        let (mut token, mut length) = ([0; HAWSER_MAX_TOKEN_SIZE as usize], 0);
        // SAFETY: the structs and the buffers have the sizes given.
        unsafe {
            api.check((lockstep.write_pass)(
                pass,
                size(pass),
                data.as_mut_ptr(),
                HAWSER_MAX_TOKEN_DATA_SIZE,
                &mut data_length,
            ))?;
            api.check((lockstep.issue_token)(
                &request,
                size(&request),
                data.as_ptr(),
                data_length,
                token.as_mut_ptr(),
                HAWSER_MAX_TOKEN_SIZE,
                &mut length,
            ))?;
        }
        Ok(token[..length as usize].to_vec())
    }
}

pub struct Host {
    endpoint: HawserEndpoint,
    pub port: u16,
    pub keys: Keys,
}

impl Host {
    pub fn listen() -> Result<Self> {
        let (api, lockstep) = (Api::get()?, LockstepApi::get()?);
        let mut config = config_for(HAWSER_WIRE_LOCKSTEP, Settings::default())?;
        // SAFETY: the buffer has the size of a key.
        api.check(unsafe { (lockstep.generate_key)(config.token_key.as_mut_ptr()) })?;
        let endpoint = HawserEndpoint::with_config(&config, SERVER_EVENTS_PER_POLL)?;
        let port = endpoint.listen()?;
        let mut keys = Keys { token_key: config.token_key, server_key: [0; 32] };
        // SAFETY: the buffer has the size of a key.
        api.check(unsafe { (lockstep.server_key)(endpoint.handle, keys.server_key.as_mut_ptr()) })?;
        Ok(Self { endpoint, port, keys })
    }

    /// Discards the events. A disconnect is an error.
    pub fn poll(&mut self) -> Result<()> {
        self.endpoint.poll_kind(HAWSER_EVENT_MESSAGE, &mut |_, _| Ok(()))
    }

    pub fn stats(&self) -> Result<LockstepStats> {
        let (read, mut stats) = (LockstepApi::get()?.lockstep_stats, LockstepStats::default());
        let size = size(&stats);
        // SAFETY: the struct has the size given.
        self.endpoint.api.check(unsafe { read(self.endpoint.handle, &mut stats, size) })?;
        Ok(stats)
    }
}
