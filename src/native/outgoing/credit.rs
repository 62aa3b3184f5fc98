//! The sender's side of flow control.

use crate::base::backlog::credit_cost;

/// A message takes its whole cost before its first byte is sent. Every message that has been
/// started can therefore be finished, however the channels interleave.
#[derive(Debug, Default)]
pub struct Credit {
    /// Zero until the handshake has told it.
    pub window: u32,
    taken: u64,
    /// What the peer says that its game has polled.
    returned: u64,
}

impl Credit {
    #[inline]
    pub fn try_take(&mut self, length: usize) -> bool {
        let (cost, window) = (credit_cost(length, self.window), u64::from(self.window));
        // Large messages leave an eighth free, so that they never hold up small ones.
        let reserve = if cost > window / 64 { window / 8 } else { 0 };
        let fits = self.taken - self.returned + cost + reserve <= window;
        if fits {
            self.taken += cost;
        }
        fits
    }

    pub fn handle_returned(&mut self, total: u64) {
        self.returned = total.clamp(self.returned, self.taken);
    }
}
