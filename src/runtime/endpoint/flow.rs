//! The calls that hold back one peer, wait for one, or watch its transfers.

use super::Endpoint;
use crate::base::error::Error;
use crate::base::peer::PeerId;
use crate::base::progress::{Direction, Progress};
use crate::runtime::outbox::{Command, Urgency};
use crate::runtime::wires;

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

    /// Replaces [`max_send_rate`](crate::Config::max_send_rate) for one peer, also after a reconnect.
    /// With 0 only the endpoint's total cap applies to it.
    pub fn set_max_send_rate(&self, peer: PeerId, rate: u32) -> Result<(), Error> {
        self.shared.config.check_send_rate("max_send_rate", rate)?;
        self.command(Urgency::Soon, |outbox| {
            outbox.accounting.check_connected(peer)?;
            outbox.batch.commands.push(Command::MaxSendRate(peer, rate));
            Ok(())
        })
    }

    /// How much the peer has confirmed of the oldest [large](Progress::MIN_SIZE) reliable message that
    /// is on its way there on a channel. A message shows from when the I/O thread has taken it.
    ///
    /// If the channel has one in each reliable mode, this is about the ordered one.
    pub fn send_progress(&self, peer: PeerId, channel: u8) -> Result<Option<Progress>, Error> {
        self.progress(peer, channel, Direction::Sending)
    }

    /// Like [`Endpoint::send_progress`], for a message from the peer. It shows from when its first
    /// packet has come until it is whole.
    pub fn receive_progress(&self, peer: PeerId, channel: u8) -> Result<Option<Progress>, Error> {
        self.progress(peer, channel, Direction::Receiving)
    }

    fn progress(
        &self,
        peer: PeerId,
        channel: u8,
        way: Direction,
    ) -> Result<Option<Progress>, Error> {
        let wire = self.shared.config.wire;
        if !wire.is_native() {
            return Err(Error::Unsupported(format!("{wire} does not track a message's progress")));
        }
        wires::check_channel(&self.shared.config, channel)?;
        self.shared.with_driver(|driver| {
            self.shared.outbox.lock().accounting.info(peer).ok_or(Error::UnknownPeer(peer))?;
            Ok(driver.peer_progress(peer, channel, way))
        })?
    }
}
