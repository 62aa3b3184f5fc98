//! Turns a match, as it goes, into pieces of a replay file for the runtime to write.

use std::time::Duration;

use prost::Message as _;

use super::format::{self, Kind};
use crate::base::files::{Piece, PieceKind};
use crate::base::time::{Time, millis};
use crate::base::wire::Context;
use crate::lockstep::bulk::split_counted;
use crate::lockstep::schema;

/// A crash costs the replay at most this much, plus a tick.
const WRITE_INTERVAL: Duration = millis(200);

pub struct Recording {
    room: u64,
    bytes: Vec<u8>,
    records: u32,
    write_at: Time,
}

impl Recording {
    pub fn start(cx: &mut Context, start: schema::Start) -> Self {
        let start = schema::Start { started_at_us: cx.unix_time.as_micros() as u64, ..start };
        let mut recording =
            Self { room: start.room, bytes: Vec::new(), records: 0, write_at: cx.now };
        format::write_signature(&mut recording.bytes);
        recording.add(Kind::Start, &start.encode_to_vec());
        let name = format!("{}-{:016x}.replay", cx.unix_time.as_secs(), start.room);
        recording.write(cx, PieceKind::First { name });
        recording
    }

    /// `frames` are each behind their length.
    pub fn add_frames(&mut self, cx: &mut Context, mut frames: &[u8]) {
        while let Some(frame) = split_counted(&mut frames) {
            self.add(Kind::Frame, frame);
        }
        if cx.now >= self.write_at {
            self.write(cx, PieceKind::Middle);
        }
    }

    pub fn finish(mut self, cx: &mut Context, end: &schema::End) {
        self.add(Kind::End, &end.encode_to_vec());
        self.write(cx, PieceKind::Last);
    }

    fn add(&mut self, kind: Kind, body: &[u8]) {
        format::write_record(&mut self.bytes, self.records, kind, body);
        self.records += 1;
    }

    #[cold]
    fn write(&mut self, cx: &mut Context, kind: PieceKind) {
        cx.pieces.push(Piece { file: self.room, kind, bytes: self.bytes.clone() });
        self.bytes.clear();
        self.write_at = cx.now + WRITE_INTERVAL;
    }
}
