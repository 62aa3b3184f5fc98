//! What a heartbeat holds, and how many of them a server may send.

use std::time::Duration;

use prost::Message as _;

/// A protobuf key and any varint.
pub const MAX_BODY_SIZE: usize = 11;

/// Protobuf field 1: the Unix time in milliseconds.
pub fn write_body(unix_time: Duration, buffer: &mut [u8; MAX_BODY_SIZE]) -> &[u8] {
    // prost writes a bare number as field 1 of a message.
    let time = unix_time.as_millis() as i64;
    time.encode(&mut &mut buffer[..]).expect("there is room for any number");
    &buffer[..time.encoded_len()]
}

/// Recognises the heartbeats of another game, whose message ids are not ours.
pub fn has_its_shape(body: &[u8]) -> bool {
    matches!(body, [8, time @ .., 0..0x80] if time.len() == 5 && time.iter().all(|&byte| byte >= 0x80))
}

/// A server pays for its heartbeats with what its client sends, and a heartbeat earns a little less
/// than one costs. So two servers that take each other for clients run out, and a stalled client
/// finds only a few heartbeats waiting.
pub struct Credit(u32);

/// Enough for a first heartbeat to be answered.
impl Default for Credit {
    fn default() -> Self {
        Self(Self::PER_HEARTBEAT)
    }
}

impl Credit {
    const COST: u32 = 32;
    const PER_HEARTBEAT: u32 = Self::COST - 1;
    const PER_MESSAGE: u32 = 3 * Self::COST;
    const MAX_SAVED: u32 = Self::PER_MESSAGE + Self::PER_HEARTBEAT;

    pub fn earn(&mut self, is_heartbeat: bool) {
        let earned = if is_heartbeat { Self::PER_HEARTBEAT } else { Self::PER_MESSAGE };
        self.0 = self.0.saturating_add(earned);
    }

    pub fn covers_one(&self) -> bool {
        self.0 >= Self::COST
    }

    pub fn spend(&mut self) {
        self.0 = self.0.saturating_sub(Self::COST);
    }

    /// Called once a burst has been acknowledged, which may take more than can be saved.
    pub fn cap(&mut self) {
        self.0 = self.0.min(Self::MAX_SAVED);
    }
}
