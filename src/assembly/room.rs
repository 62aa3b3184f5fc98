//! What a player asks of its room.

use crate::base::error::Error;
use crate::base::peer::PeerId;
use crate::lockstep::asks;
use crate::lockstep::schema::ask::Kind;
use crate::lockstep::schema::{Claim, RoomMessage};
use crate::runtime::Endpoint;
use crate::runtime::outbox::Urgency;

/// A player's calls to its room, from `Connected` on. Together they allow 10 calls a second, after a
/// burst of 32, and fail with [`Error::QueueFull`] past that. They fail with [`Error::NotAllowed`] for a
/// spectator, and at the wrong stage of the match.
impl Endpoint {
    /// Says whether this player is ready, before the start. A change of the room's data makes everyone unready.
    pub fn set_ready(&self, peer: PeerId, is_ready: bool) -> Result<(), Error> {
        self.ask_room(peer, Kind::IsReady(is_ready))
    }

    /// Replaces the game's data for this player's seat, before the start.
    pub fn set_seat_data(&self, peer: PeerId, data: &[u8]) -> Result<(), Error> {
        asks::check_seat_data(data)?;
        self.ask_room(peer, Kind::SeatData(data.to_vec()))
    }

    /// Replaces the game's data for the room, before the start. Only its leader may.
    pub fn set_room_data(&self, peer: PeerId, data: &[u8]) -> Result<(), Error> {
        asks::check_room_data(data)?;
        self.ask_room(peer, Kind::RoomData(data.to_vec()))
    }

    /// Sends a reliable message to a set of seats, or with `None` to everyone in the room, this player
    /// and the spectators too. It is in no frame, so it must not affect the game's state. Delayed
    /// spectators get it late, or not at all if the host holds too many for them.
    pub fn send_to_room(&self, peer: PeerId, seats: Option<u64>, data: &[u8]) -> Result<(), Error> {
        asks::check_message(data)?;
        self.ask_room(peer, Kind::Message(RoomMessage { data: data.to_vec(), to: seats, from: 0 }))
    }

    /// Reports that the game was decided in `frame`, and how. The match ends once most of the players
    /// who are present have reported the same, or all have reported. A later report replaces this one.
    /// One may be lost with its connection, so after a reconnect or a rejoin make it again at `MatchStarted`.
    pub fn report_result(&self, peer: PeerId, frame: u32, result: &[u8]) -> Result<(), Error> {
        asks::check_result(result)?;
        self.ask_room(peer, Kind::Result(Claim { frame, data: result.to_vec(), seats: 0 }))
    }

    fn ask_room(&self, peer: PeerId, ask: Kind) -> Result<(), Error> {
        self.lockstep_command(Urgency::Whenever, |outbox| outbox.accounting.quota(peer).map(drop))?;
        let outcome = self.with_client(peer, |clients, out, it| clients.ask(out, it, ask))?;
        match outcome.unwrap_or(Err(Error::UnknownPeer(peer))) {
            // A client that has reconnected has another name on the wire.
            Err(Error::QueueFull { setting, limit, .. }) => {
                Err(Error::QueueFull { peer, setting, limit })
            }
            outcome => self.command(Urgency::Now, |_| outcome),
        }
    }
}
