//! The calls that hold back one peer, or wait for one.

use super::Endpoint;
use crate::base::error::Error;
use crate::base::peer::PeerId;
use crate::runtime::outbox::{Command, Urgency};

impl Endpoint {
    /// Holds back one peer whose messages the game cannot use yet.
    ///
    /// Its messages go on counting against `receive_queue_size` after they have been polled, so about
    /// that much more may arrive. Then its reliable messages wait, and its unreliable ones are dropped.
    pub fn pause(&self, peer: PeerId) -> Result<(), Error> {
        self.command(Urgency::Whenever, |outbox| outbox.accounting.pause(peer))
    }

    /// Ends a [pause](Endpoint::pause). It does nothing for any other peer.
    pub fn resume(&self, peer: PeerId) -> Result<(), Error> {
        self.command(Urgency::Soon, |outbox| {
            let withheld = outbox.accounting.flow.resume(peer);
            outbox.batch.commands.extend(withheld.map(|amount| Command::Polled(peer, amount)));
            Ok(())
        })
    }

    /// Says whether at most `size` bytes wait for a peer, unsent or unacknowledged. If more do, one
    /// `Drained` event follows when they have shrunk to the latest such `size`.
    pub fn watch_queue(&self, peer: PeerId, size: usize) -> Result<bool, Error> {
        self.command(Urgency::Whenever, |outbox| outbox.accounting.watch_queue(peer, size))
    }
}
