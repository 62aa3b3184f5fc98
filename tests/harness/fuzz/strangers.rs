//! Whatever can reach a native endpoint before a connection exists.

use std::time::Duration;

use super::puppet;
use super::rig::{self, ADDRESSES, Rig};
use super::script::Script;
use crate::native::packet::{ConnectionId, Reply};
use crate::{ConnectOptions, PublicKey, TokenRequest, WireKind};

/// Key exchanges make these steps slow.
const MAX_STEPS: usize = 150;

pub fn run(mut script: Script<'_>) {
    let mut config = rig::config(WireKind::Native, &mut script);
    config.token_key = script.one_in(2).then(puppet::token_key);
    let (mut rig, is_abrupt) = (Rig::new(config), script.one_in(4));
    if !script.one_in(8) {
        rig.listen();
    }
    let mut dials = Vec::new();
    script.steps(MAX_STEPS, |script| match script.below(24) {
        0..3 => rig.run(script.span()),
        3..5 => rig.play(script),
        5..11 => rig.deliver_again(script),
        11..14 => {
            let first = script.pick(&[0x40, 0x80, 0x84]) + script.below(6) as u8;
            let bytes = [&[first], script.bytes(), &script.filler(1500)].concat();
            rig.deliver(script.pick(&ADDRESSES), bytes);
        }
        14..16 => {
            let hello = puppet::hello(script).encode();
            rig.deliver(script.pick(&ADDRESSES), script.garble(hello));
        }
        16..18 => call(&mut rig, script),
        18 => dials.extend(dial(&mut rig, script)),
        _ => {
            let id = script.recent(&mut dials).copied().unwrap_or_default();
            rig.deliver(script.pick(&ADDRESSES), reply(script, id));
        }
    });
    rig.finish(is_abrupt);
}

fn call(rig: &mut Rig, script: &mut Script<'_>) {
    let has_token = rig.config.token_key.is_some() != script.one_in(16);
    let (player, data) = (script.below(3) as u64, script.filler(300));
    let token = if has_token { puppet::token(rig, script, player, data) } else { Vec::new() };
    let payload = script.filler(600);
    puppet::call(rig, script, token, payload);
}

/// Has the endpoint dial, and returns the id that replies must name.
fn dial(rig: &mut Rig, script: &mut Script<'_>) -> Option<ConnectionId> {
    let mut key = || script.pick(&[puppet::identity().public_key(), PublicKey([9; 32])]);
    let (pinned, request) = (key(), TokenRequest::new(key(), 1));
    let entropy = &mut fastrand::Rng::with_seed(0);
    let token = request.seal(&puppet::token_key(), Duration::ZERO, entropy).ok();
    let options = ConnectOptions {
        server_key: script.one_in(4).then_some(pinned),
        token: token.filter(|_| script.one_in(4)).map(|token| script.garble(token)),
        payload: script.filler(600),
        ..ConnectOptions::default()
    };
    rig.dial(script, options);
    if script.one_in(2) {
        let mut server = puppet::answer(rig, script)?;
        if script.one_in(2) {
            server.babble(rig, script);
        }
        return Some(server.remote_id);
    }
    rig.run(Duration::ZERO);
    puppet::sent_hello(rig).map(|(_, hello)| hello.connection)
}

/// A reply from someone who has seen the hello, and has no keys.
fn reply(script: &mut Script<'_>, id: ConnectionId) -> Vec<u8> {
    let kind = script.pick(&[
        Reply::Cookie,
        Reply::Welcome,
        Reply::Refusal,
        Reply::Version,
        Reply::Unknown,
        Reply::Pending,
    ]);
    let body = match script.below(3) {
        0 => vec![script.byte(); 16],
        1 => script.filler(600),
        _ => script.bytes().to_vec(),
    };
    [&kind.header(id)[..], &body].concat()
}
