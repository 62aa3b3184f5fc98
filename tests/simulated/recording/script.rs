//! What the two ends of every recording were given to say. The fixtures hold it, so it is frozen too.

use super::frames::Record;
use super::messages::{Messages, Mode};

pub const SERVER_SECRET: [u8; 32] = [1; 32];
pub const TOKEN_KEY: [u8; 32] = [2; 32];
pub const SERVER_ID: u64 = 77;
pub const PLAYER_ID: u64 = 1 << 40;
pub const CLAIMED_ID: u32 = 12;
pub const TOKEN_DATA: &[u8] = b"first mate";
pub const PAYLOAD: &[u8] = b"build 9";
pub const SERVER_WINDOW: u32 = 16 << 10;
pub const CLOSE_CODE: u32 = 300;
pub const CLOSE_TEXT: &str = "Schönen Abend";

pub type Line = (Mode, u8, Record);

fn line(mode: Mode, channel: u8, labels: [u64; 3], size: usize) -> Line {
    let body = (0..size).map(|index| (size + index % 251) as u8).collect();
    (mode, channel, Record { labels, body })
}

/// The client's on a clean link: every mode, empty, small and in pieces.
pub fn opening() -> Vec<Line> {
    let modes = [(Mode::Ordered, 0), (Mode::Unordered, 1), (Mode::Unreliable, 2)];
    let shapes = [([0; 3], 0), ([1, 0, 0], 5), ([0, 65_535, 1 << 31], 130), ([0; 3], 1300)];
    let modes = modes.into_iter().chain([(Mode::Sequenced, 31)]);
    modes
        .flat_map(|(mode, channel)| shapes.map(|(labels, size)| line(mode, channel, labels, size)))
        .collect()
}

/// The client's on a lossy link.
pub fn chatter() -> Vec<Line> {
    (0..20).map(|tag| line(Mode::Ordered, 3, [0, 0, tag], 8)).collect()
}

/// The server's, of which the client has room for one.
pub fn replies() -> Vec<Line> {
    (1..=2).map(|tag| line(Mode::Unreliable, 4, [0, 0, tag], 700)).collect()
}

pub fn by_lane(lines: impl IntoIterator<Item = Line>) -> Messages {
    let mut messages = Messages::new();
    for (mode, channel, record) in lines {
        messages.entry((mode, channel)).or_default().push(record);
    }
    messages
}

pub fn from_client() -> Messages {
    by_lane([opening(), chatter()].concat())
}
