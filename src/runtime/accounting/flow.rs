//! The game's own flow control: pausing a peer, and waiting for room in its send queue.

use rustc_hash::FxHashMap;

use super::{Account, SendAccounting, State};
use crate::base::backlog::Amount;
use crate::base::error::Error;
use crate::base::event::Events;
use crate::base::peer::PeerId;
use crate::base::report::Report;

/// Each map has at most one entry for an account.
#[derive(Debug, Default)]
pub struct Flow {
    /// What each paused peer has had polled, of which its wire has not been told.
    withheld: FxHashMap<PeerId, Amount>,
    /// The size that each send queue is to shrink to.
    watches: FxHashMap<PeerId, usize>,
    /// The watched peers that the notices in hand have spoken of.
    changed: Vec<PeerId>,
}

impl Flow {
    /// Says whether it has kept the amount, as the peer is paused.
    #[inline]
    pub fn withhold(&mut self, peer: PeerId, polled: Amount) -> bool {
        let withheld = if self.withheld.is_empty() { None } else { self.withheld.get_mut(&peer) };
        withheld.map(|withheld| *withheld = withheld.with(polled)).is_some()
    }

    /// Returns what was withheld, if anything was.
    pub fn resume(&mut self, peer: PeerId) -> Option<Amount> {
        self.withheld.remove(&peer).filter(|&amount| amount != Amount::default())
    }

    #[inline]
    pub(super) fn handle_queue_changed(&mut self, peer: PeerId) {
        if !self.watches.is_empty() && self.watches.contains_key(&peer) {
            self.changed.push(peer);
        }
    }

    pub(super) fn forget(&mut self, peer: PeerId) {
        self.withheld.remove(&peer);
        self.watches.remove(&peer);
    }
}

impl SendAccounting {
    fn connected(&self, peer: PeerId) -> Result<&Account, Error> {
        let is_connected = |it: &&Account| matches!(it.state, State::Live | State::Finished);
        self.accounts.get(&peer).filter(is_connected).ok_or(Error::UnknownPeer(peer))
    }

    pub fn check_connected(&self, peer: PeerId) -> Result<(), Error> {
        self.connected(peer).map(drop)
    }

    pub fn pause(&mut self, peer: PeerId) -> Result<(), Error> {
        self.connected(peer)?;
        self.flow.withheld.entry(peer).or_default();
        Ok(())
    }

    /// Says whether the queue is that small already.
    pub fn watch_queue(&mut self, peer: PeerId, size: usize) -> Result<bool, Error> {
        let is_drained = self.connected(peer)?.queue.unconfirmed() <= size;
        if !is_drained {
            self.flow.watches.insert(peer, size);
        }
        Ok(is_drained)
    }

    /// Only a peer's last notice counts, as the ones before may show a queue half filled.
    pub(super) fn raise_drained(&mut self, events: &mut Events) {
        while let Some(peer) = self.flow.changed.pop() {
            if let Some(&size) = self.flow.watches.get(&peer)
                && self.accounts.get(&peer).is_some_and(|it| it.queue.unconfirmed() <= size)
            {
                self.flow.watches.remove(&peer);
                events.raise(peer, Report::Drained);
            }
        }
    }
}
