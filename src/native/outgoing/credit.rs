//! The sender's side of flow control.

use crate::base::backlog::credit_cost;

/// A message takes its whole cost before its first byte is sent. Every message that has been
/// started can therefore be finished, however the channels interleave.
#[derive(Debug, Default)]
pub struct Credit {
    /// Zero until the handshake has told it.
    pub window: u32,
    /// The peer takes no reliable data for now, whatever credit there is.
    pub is_paused: bool,
    taken: u64,
    /// What the peer says that its game has polled.
    returned: u64,
    claim: Option<Claim>,
}

/// A large message that found no room. Until it does, smaller ones may use only half of the credit
/// that comes back, or they could keep it waiting for ever.
#[derive(Debug)]
struct Claim {
    cost: u64,
    left_for_others: u64,
}

impl Credit {
    #[inline(always)]
    pub fn try_take(&mut self, length: usize) -> bool {
        let (cost, window) = (credit_cost(length, self.window), u64::from(self.window));
        // A large message leaves room in step with its size, so that it never holds up smaller ones.
        let reserve = if cost > window / 64 { cost / 4 } else { 0 };
        if self.taken - self.returned + cost + reserve > window {
            if reserve > 0 {
                self.claim.get_or_insert(Claim { cost, left_for_others: window / 8 });
            }
            return false;
        }
        match &mut self.claim {
            Some(claim) if cost >= claim.cost => self.claim = None,
            Some(claim) if cost > claim.left_for_others => return false,
            Some(claim) => claim.left_for_others -= cost,
            None => {}
        }
        self.taken += cost;
        true
    }

    pub fn handle_returned(&mut self, total: u64) {
        let fresh = total.clamp(self.returned, self.taken) - self.returned;
        self.returned += fresh;
        if let Some(claim) = &mut self.claim {
            claim.left_for_others += fresh / 2;
        }
    }
}
