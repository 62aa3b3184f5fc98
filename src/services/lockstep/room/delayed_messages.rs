//! The room messages that delayed spectators may not have yet. They would tell of frames that are
//! still held back.

use std::collections::VecDeque;

use crate::lockstep::schema::RoomMessage;

/// For a room.
const MAX_SIZE: usize = 256 << 10;
/// What a message counts besides its data.
const OVERHEAD: usize = 64;

#[derive(Debug)]
pub struct DelayedMessages {
    /// Each with the tick that it followed, oldest first.
    queue: VecDeque<(u32, RoomMessage)>,
    size_by_seat: Vec<usize>,
}

impl DelayedMessages {
    pub fn new(seats: u32) -> Self {
        Self { queue: VecDeque::new(), size_by_seat: vec![0; seats as usize] }
    }

    /// Returns whether it fitted. A seat may hold no more than is left free, so that its flood
    /// leaves room for the others.
    pub fn push(&mut self, tick: u32, message: &RoomMessage) -> bool {
        let free = MAX_SIZE - self.size_by_seat.iter().sum::<usize>();
        let (held, size) = (&mut self.size_by_seat[message.from as usize], size_held(message));
        let fits = *held + size <= free.saturating_sub(size);
        if fits {
            *held += size;
            self.queue.push_back((tick, message.clone()));
        }
        fits
    }

    /// The oldest, if it came before `tick`.
    pub fn pop_before(&mut self, tick: u32) -> Option<RoomMessage> {
        self.queue.front().filter(|&&(followed, _)| followed < tick)?;
        let (_, message) = self.queue.pop_front()?;
        self.size_by_seat[message.from as usize] -= size_held(&message);
        Some(message)
    }
}

fn size_held(message: &RoomMessage) -> usize {
    OVERHEAD + message.data.len()
}
