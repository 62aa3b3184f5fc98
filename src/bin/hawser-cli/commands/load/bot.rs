//! One bot's measurements of its match.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use hawser::lockstep::Frame;

use super::report::Report;

/// An input starts with its number.
pub const NUMBER_SIZE: usize = size_of::<u32>();
/// A server's clock may run slower than ours by one part in this many without being blamed for it.
const CLOCK_TOLERANCE: u32 = 5000;

#[derive(Default)]
pub struct Bot {
    seat: u32,
    tick: Duration,
    inputs_sent: u32,
    /// The number and the time of each input that is in no frame yet.
    awaited: VecDeque<(u32, Instant)>,
    next_frame_due: Option<Instant>,
    /// Stands for a game's state: a hash of all the frames.
    state: DefaultHasher,
}

impl Bot {
    pub fn new(seat: u32, tick: Duration) -> Self {
        Self { seat, tick, ..Self::default() }
    }

    pub fn write_input(&self, input: &mut [u8]) {
        input[..NUMBER_SIZE].copy_from_slice(&self.inputs_sent.to_le_bytes());
    }

    pub fn handle_sent(&mut self, now: Instant) {
        self.awaited.push_back((self.inputs_sent, now));
        self.inputs_sent += 1;
    }

    pub fn handle_frame(&mut self, frame: &Frame, now: Instant, report: &mut Report) {
        // The schedule is that of the quickest frame so far, so a steady delay misses nothing.
        let due = self.next_frame_due.map_or(now, |due| due.min(now));
        self.next_frame_due = Some(due + self.tick + self.tick / CLOCK_TOLERANCE);
        report.frames_received += 1;
        report.frames_missed += u64::from(now - due > self.tick);

        (frame.number, frame.present).hash(&mut self.state);
        for input in frame.inputs() {
            (input.seat, input.data).hash(&mut self.state);
            if input.seat == self.seat
                && let Some(sent_at) = self.take_awaited(input.data)
            {
                report.record_delay(now - sent_at);
            }
        }
    }

    /// Earlier inputs that are still awaited have been dropped.
    fn take_awaited(&mut self, input: &[u8]) -> Option<Instant> {
        let number = u32::from_le_bytes(*input.first_chunk()?);
        let index = self.awaited.iter().position(|&(awaited, _)| awaited == number)?;
        self.awaited.drain(..=index).next_back().map(|(_, sent_at)| sent_at)
    }

    pub fn checksum(&self) -> u64 {
        self.state.finish()
    }
}
