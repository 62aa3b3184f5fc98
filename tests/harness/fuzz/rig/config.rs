//! Settings with limits that a short script can reach.

use crate::base::time::millis;
use crate::testing::fuzz::script::Script;
use crate::{ByteOrder, Cipher, Config, Framing, LengthField, Redundancy, WireKind};

pub fn config(wire: WireKind, script: &mut Script<'_>) -> Config {
    let mut config = Config {
        threadless: true,
        uuid: script.pick(&[0, 1]),
        max_peers: script.pick(&[8, 8, 4, 2]),
        max_peers_per_address: script.pick(&[256, 0, 2, 1]),
        send_queue_size: script.pick(&[128 << 10, 4096]),
        receive_queue_size: script.pick(&[128 << 10, 4096, 1024]),
        memory_limit: script.pick(&[1 << 20, 64 << 10]),
        idle_timeout: millis(20_000),
        redundancy: script.pick(&[Redundancy::Auto, Redundancy::Always, Redundancy::Off]),
        cipher: script.pick(&[Cipher::Auto, Cipher::ChaCha20Poly1305]),
        ..Config::new(wire)
    };
    if wire != WireKind::Lockstep && script.one_in(4) {
        (config.max_reliable_size, config.max_unreliable_size) = (600, 20);
    }
    config.allow_unverified_server = !script.one_in(16);
    config.requires_approval = script.one_in(4);
    config.ack.max_loss = script.pick(&[None, None, Some(0.5)]);
    config.ping.interval = script.pick(&[Some(millis(100)), Some(millis(4000)), None]);
    config.reconnect.attempts = script.pick(&[0, 3]);
    config.reconnect.after_kick = script.one_in(2);
    config.reconnect.optimistic = script.one_in(8);
    config.lockstep.max_rooms = script.pick(&[4, 1]);
    config.lockstep.max_spectators = 1;
    config.lockstep.max_history_size = script.pick(&[1 << 20, 1024]);
    config.lockstep.empty_timeout = script.pick(&[millis(5000), millis(50)]);
    if wire == WireKind::Stream {
        (config.framing, config.half_open) = (framing(script), script.one_in(2));
        if config.validate().is_err() {
            config.framing = Framing::None;
        }
    }
    config
}

/// It may be one that is refused.
fn framing(script: &mut Script<'_>) -> Framing {
    if script.one_in(4) {
        return Framing::Delimiter(script.array::<9>()[..script.pick(&[1, 2, 8, 9])].to_vec());
    }
    let (width, magic) = (script.below(4) as u32 + 1, vec![7; script.pick(&[0, 0, 1, 8])]);
    let offset = script.near32(magic.len() as u32);
    let end = offset.wrapping_add(width);
    let strip = script.pick(&[end, end.wrapping_add(2), end.wrapping_add(4), offset]);
    Framing::LengthField(LengthField {
        offset,
        width,
        order: script.pick(&[ByteOrder::LittleEndian, ByteOrder::BigEndian]),
        adjustment: script.near32(0) as i32,
        strip: script.near32(strip),
        magic,
    })
}
