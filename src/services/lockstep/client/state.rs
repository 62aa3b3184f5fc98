//! Held state: an input that replaces the one before it, as long as that has not been sent.

use std::collections::VecDeque;

use crate::base::time::Time;

/// The report of a drop comes long before so many more states have been sent.
const REMEMBERED_STATES: usize = 4096;

#[derive(Debug, Default)]
pub struct HeldState {
    /// The newest state, which is kept in case it is dropped.
    pub data: Vec<u8>,
    /// When it is to be sent, unless it has been.
    pub due: Option<Time>,
    /// When the last state was sent, and the first frame that it could reach.
    pub last_sent: (Time, u32),
    /// The numbers that the latest states have among all inputs, and how many states came before.
    numbers: VecDeque<u32>,
    forgotten: u32,
}

/// What a dropped input was.
pub enum Dropped {
    /// The number counts only the inputs that are not states.
    Input(u32),
    NewestState,
    OutdatedState,
}

impl HeldState {
    /// Notes which input is a state, for [`HeldState::identify`].
    pub fn remember(&mut self, number: u32) {
        if self.numbers.len() == REMEMBERED_STATES {
            self.numbers.pop_front();
            self.forgotten += 1;
        }
        self.numbers.push_back(number);
    }

    pub fn identify(&self, number: u32) -> Dropped {
        match self.numbers.binary_search(&number) {
            Ok(index) if index + 1 == self.numbers.len() => Dropped::NewestState,
            Ok(_) => Dropped::OutdatedState,
            Err(states) => Dropped::Input(number.saturating_sub(self.forgotten + states as u32)),
        }
    }
}
