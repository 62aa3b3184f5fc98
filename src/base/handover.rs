//! What a connection leaves to the next, when its client reconnects.

use super::peer::PeerId;
use super::queue::Queue;
use super::stats::Stats;
use super::wire::Context;

/// To a wire, each attempt of a client that reconnects is a connect of its own, with a new id.
#[derive(Debug, Default)]
pub struct Handover {
    /// The id that the game knows.
    pub peer: PeerId,
    /// An attempt has come before this one.
    pub is_redial: bool,
    /// Messages that cannot have arrived, and go out first on the next connection.
    pub unsent: Queue,
    /// Replaces the connect payload.
    pub payload: Option<Vec<u8>>,
    /// There is nothing to come back for.
    pub is_finished: bool,
    pub counters: Stats,
}

impl Handover {
    /// Empties it, but for whose it is.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self { peer: self.peer, ..Self::default() })
    }
}

impl Context {
    /// Set for a connection that another may follow, until its end has reached the game.
    pub fn handover(&mut self, connection: PeerId) -> Option<&mut Handover> {
        self.handovers.get_mut(&connection)
    }

    /// Keeps a peer's counters from starting again with its next connection.
    pub fn leave_counters(&mut self, connection: PeerId, stats: &Stats) {
        if let Some(handover) = self.handover(connection) {
            handover.counters.add_counters(stats);
        }
    }
}
