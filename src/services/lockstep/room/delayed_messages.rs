//! The room messages that delayed spectators may not have yet. They would tell of frames that are
//! still held back.

use std::collections::VecDeque;

use crate::lockstep::schema::RoomMessage;

/// For a room. Each seat has an equal share, so that a flood silences nobody else.
const MAX_SIZE: usize = 256 << 10;
/// What a message counts besides its data.
const OVERHEAD: usize = 64;

#[derive(Debug)]
pub struct DelayedMessages {
    /// Each with the tick that it followed, oldest first.
    queue: VecDeque<(u32, RoomMessage)>,
    /// By seat.
    share_left: Vec<usize>,
}

impl DelayedMessages {
    pub fn new(seats: u32) -> Self {
        let seats = seats as usize;
        Self { queue: VecDeque::new(), share_left: vec![MAX_SIZE / seats; seats] }
    }

    /// Drops a message that is over its seat's share.
    pub fn push(&mut self, tick: u32, message: &RoomMessage) {
        let share_left = &mut self.share_left[message.from as usize];
        if let Some(left) = share_left.checked_sub(size_of_message(message)) {
            *share_left = left;
            self.queue.push_back((tick, message.clone()));
        }
    }

    /// The oldest, if it came before `tick`.
    pub fn pop_before(&mut self, tick: u32) -> Option<RoomMessage> {
        self.queue.front().filter(|&&(followed, _)| followed < tick)?;
        let (_, message) = self.queue.pop_front()?;
        self.share_left[message.from as usize] += size_of_message(&message);
        Some(message)
    }
}

fn size_of_message(message: &RoomMessage) -> usize {
    OVERHEAD + message.data.len()
}
