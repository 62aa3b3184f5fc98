//! Which of the peer's packets have come: for acks, for dropping duplicates, and for noticing that
//! the peer has restarted.

use std::hash::BuildHasher;
use std::time::Duration;

use rustc_hash::FxBuildHasher;

use super::header::{Acks, Header};
use crate::base::range_set::RangeSet;
use crate::base::sequence::{self, ReplayWindow};
use crate::base::time::Time;

/// A restarted peer shows itself within this many ids.
const OPENING_IDS: usize = 32;
/// Old programs don't read the last ack bit, and the first needs confirming by the next header.
const IDS_PER_HEADER: u64 = 30;

#[derive(Debug, Default)]
pub struct Received {
    window: ReplayWindow,
    /// Come, and named in no header yet.
    unreported: RangeSet,
    /// Fingerprints of the packets that last had the lowest ids, and when the last of them came.
    opening: [u16; OPENING_IDS],
    opened_at: Time,
    has_heard_us: bool,
}

impl Received {
    /// Says whether the packet is new. A duplicate is acknowledged again, as its sender may be
    /// resending for want of that.
    pub fn check(&mut self, now: Time, header: &Header, body: &[u8], patience: Duration) -> bool {
        if self.is_new(header.packet_id) {
            return true;
        }
        // A restart reuses an early id, for other contents or as if it had never heard from us.
        let is_restart = self.opening.get(usize::from(header.packet_id)).is_some_and(|&known| {
            known != fingerprint(header, body)
                || (header.acks.is_blank() && self.has_heard_us && now - self.opened_at > patience)
        });
        let number = self.expand(header.packet_id);
        if is_restart {
            *self = Self::default();
        } else if self.window.contains(number) {
            self.unreported.insert(number..number + 1);
        }
        is_restart
    }

    /// Records a new packet, which will then be acknowledged.
    pub fn insert(&mut self, now: Time, header: &Header, body: &[u8]) {
        let number = self.expand(header.packet_id);
        self.window.insert(number);
        self.unreported.insert(number..number + 1);
        self.unreported.remove(0..self.window.expected() - ReplayWindow::SIZE);
        self.has_heard_us |= !header.acks.is_blank();
        if let Some(known) = self.opening.get_mut(usize::from(header.packet_id)) {
            (*known, self.opened_at) = (fingerprint(header, body), now);
        }
    }

    /// Whether more has come than one header can acknowledge.
    pub fn is_overflowing(&self) -> bool {
        let ends = self.unreported.first().zip(self.unreported.iter().next_back());
        ends.is_some_and(|(lowest, highest)| highest.end - lowest.start > IDS_PER_HEADER)
    }

    pub fn has_unreported(&self) -> bool {
        !self.unreported.is_empty()
    }

    /// The acks for the next header: of the highest id, unless an older one is still owed.
    pub fn take_acks(&mut self) -> Acks {
        let Some(highest) = self.window.expected().checked_sub(1) else { return Acks::NONE };
        let owed = self.unreported.first().map(|lowest| lowest.start);
        let top = owed.map_or(highest, |owed| {
            let reach = highest.min(owed + IDS_PER_HEADER - 1);
            (owed..=reach).rfind(|&number| self.unreported.contains(number)).unwrap_or(owed)
        });
        self.unreported.remove(0..top + 1);
        Acks::new(top as u16, |id| self.window.contains(sequence::expand(id, top)))
    }

    fn is_new(&self, id: u16) -> bool {
        self.window.is_new(self.expand(id))
    }

    /// The first id can be any, so counting starts a lap in, with room to look behind it.
    fn expand(&self, id: u16) -> u64 {
        match self.window.expected() {
            0 => u64::from(id) + (1 << 16),
            expected => sequence::expand(id, expected),
        }
    }
}

fn fingerprint(header: &Header, body: &[u8]) -> u16 {
    FxBuildHasher.hash_one((header.msg_id, body)) as u16 | 1
}
