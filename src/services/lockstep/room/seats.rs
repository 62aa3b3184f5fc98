//! Who may enter a room, and their coming and going.

use std::net::{IpAddr, Ipv4Addr};

use prost::Message as _;

use super::Room;
use super::member::Member;
use crate::base::event::EventKind;
use crate::base::peer::{PeerId, PeerInfo};
use crate::base::reason::{CloseReason, Reason};
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::lockstep::info::MatchInfo;
use crate::lockstep::schema::Up;
use crate::lockstep::settings::{MatchSettings, Pass};
use crate::services::Outlet;

#[derive(Clone, Copy, Debug)]
pub struct Player {
    pub id: u64,
    ip: IpAddr,
}

/// What a connecting client asks for.
#[derive(Clone, Copy, Debug)]
pub struct Newcomer {
    player: Player,
    pub pass: Pass,
    /// It has the frames up to this one.
    pub synced: u32,
}

impl Newcomer {
    pub fn parse(info: &PeerInfo, payload: &[u8]) -> Result<Self, CloseReason> {
        let pass = Pass::decode(info.token_data.as_deref().unwrap_or_default())
            .map_err(|error| CloseReason::because(Reason::BadSeat, error))?;
        let synced = Up::decode(payload).map_err(|_| Reason::ProtocolError)?.synced_frame;
        let ip = info.address.map_or(Ipv4Addr::UNSPECIFIED.into(), |address| address.ip());
        Ok(Self { player: Player { id: info.player_id, ip }, pass, synced })
    }
}

impl Room {
    /// A player's own old connection is no obstacle, as the new one replaces it.
    pub fn check(&self, cx: &Context, newcomer: &Newcomer) -> Result<(), CloseReason> {
        let Newcomer { player, pass, synced } = *newcomer;
        // Backends of different versions differ in this default, and each client is told the room's.
        let max_inputs_per_frame = self.settings.max_inputs_per_frame;
        if (MatchSettings { max_inputs_per_frame, ..pass.settings }) != self.settings {
            let cause = "the token's settings are not the room's";
            return Err(CloseReason::because(Reason::BadSeat, cause));
        } else if synced > self.game.as_ref().map_or(0, |game| game.history.newest()) {
            return Err(Reason::FutureFrame.into());
        }
        let others = self.spectators.iter().filter(|&&(_, id)| id != player.id);
        match pass.seat.map(|seat| self.owners[seat as usize]) {
            None if others.count() >= cx.config.lockstep.max_spectators as usize => {
                Err(Reason::ServerFull.into())
            }
            Some(Some(owner)) if owner.id != player.id => Err(Reason::SeatTaken.into()),
            _ => Ok(()),
        }
    }

    /// Lets in a newcomer that has passed [`Room::check`], and returns its index among the members.
    pub fn join(&mut self, out: &mut Outlet<'_>, peer: PeerId, newcomer: &Newcomer) -> usize {
        let seat = newcomer.pass.seat;
        match seat {
            None => self.spectators.push((peer, newcomer.player.id)),
            Some(seat) => self.take_seat(seat, newcomer.player),
        }
        let member = Member::new(peer, seat, newcomer.synced);
        self.game.iter().for_each(|game| game.greet(out, &member));
        self.members.push(member);
        MatchInfo { seat, ..self.info() }.report(out.cx, EventKind::RoomJoined, peer);
        self.members.len() - 1
    }

    fn take_seat(&mut self, seat: u32, player: Player) {
        self.owners[seat as usize] = Some(player);
        self.present |= 1 << seat;
        if !self.has_ended() {
            self.close_at = Time::NEVER;
        }
        self.game.iter_mut().for_each(|game| game.referee.handle_rejoin(seat));
    }

    /// Returns the member that takes over the index.
    pub fn leave(&mut self, out: &Outlet<'_>, index: usize) -> Option<PeerId> {
        let member = self.members.swap_remove(index);
        match member.seat {
            None => self.spectators.retain(|&(peer, _)| peer != member.peer),
            Some(seat) => self.present &= !(1 << seat),
        }
        if self.present == 0 {
            self.close_at = self.close_at.min(out.cx.now + out.cx.config.lockstep.empty_timeout);
        }
        self.members.get(index).map(|member| member.peer)
    }

    /// Forgets a member's inputs that are in no frame yet.
    pub fn discard_inputs(&mut self, index: usize) {
        if let (Some(game), Some(seat)) = (&mut self.game, self.members[index].seat) {
            game.inputs.discard(seat);
        }
    }

    /// Where each seat's player last came from.
    pub fn player_ips(&self) -> impl Iterator<Item = IpAddr> {
        self.owners.iter().flatten().map(|owner| owner.ip)
    }
}
