//! A replay as JSON Lines. JavaScript's numbers hold only 53 bits, so ids and the seed are strings,
//! and sets of seats are arrays.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hawser::lockstep::{Frame, Input, Replay};
use serde_json::{Value, json};

use crate::names;

pub fn write(replay: &Replay, mut out: impl Write) -> io::Result<()> {
    let info = replay.info();
    let end = json!({ "type": "end", "frames": info.frame, "end": names::end(info.end) });
    for line in [start(replay)].into_iter().chain(replay.frames().map(frame)).chain([end]) {
        writeln!(out, "{line}")?;
    }
    out.flush()
}

fn start(replay: &Replay) -> Value {
    let info = replay.info();
    json!({
        "type": "start",
        "room": names::room(info.room),
        "started": humantime::format_rfc3339_micros(replay.started_at()).to_string(),
        "players": info.players.iter().map(u64::to_string).collect::<Value>(),
        "present": names::seats(info.seats),
        "settings": Value::from_iter(names::settings(&info.settings)),
    })
}

fn frame(frame: Frame) -> Value {
    let input = |input: Input| json!({ "seat": input.seat, "data": STANDARD.encode(input.data) });
    json!({
        "type": "frame",
        "number": frame.number,
        "present": names::seats(frame.present),
        "joined": names::seats(frame.joined),
        "left": names::seats(frame.left),
        "inputs": frame.inputs().map(input).collect::<Value>(),
    })
}
