//! Who may enter a room, and their coming and going.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use prost::Message as _;

use super::Room;
use super::member::Member;
use crate::base::bucket::Bucket;
use crate::base::event::EventKind;
use crate::base::peer::{PeerId, PeerInfo};
use crate::base::reason::{CloseReason, Reason};
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::lockstep::asks;
use crate::lockstep::info::MatchInfo;
use crate::lockstep::schema::Resume;
use crate::lockstep::settings::Pass;
use crate::services::Outlet;

/// For so long a player who has left on purpose still has a vote, as it may only be changing connections.
const REJOIN_TIME: Duration = Duration::from_secs(3);
/// The same for one who has lost its connection, and after the start for one who has yet to come.
const ABSENCE_TIME: Duration = Duration::from_secs(10);

/// The game's own bytes for a room or a seat.
#[derive(Clone, Debug, Default)]
pub struct Given {
    pub bytes: Vec<u8>,
    /// They came with a pass, so no player can change them.
    pub is_fixed: bool,
}

#[derive(Clone, Debug)]
pub struct Player {
    pub id: u64,
    ip: IpAddr,
    pub rank: u32,
    /// For its asks. It outlasts a connection, or a rejoin would earn a fresh burst.
    pub allowance: Bucket,
    votes_until: Time,
    /// Its connection was lost, so it may want to come back.
    is_cut_off: bool,
}

/// Who has a seat, as the lobby needs to know it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occupancy {
    Present,
    /// Its connection was lost, or the match has started.
    Away,
    Vacant,
}

/// What a connecting client asks for.
#[derive(Clone, Debug)]
pub struct Newcomer {
    pub player_id: u64,
    ip: IpAddr,
    pub pass: Pass,
    pub room_data: Given,
    pub seat_data: Given,
    /// Of the players who are present, the one with the lowest leads.
    pub rank: u32,
    /// It has the frames up to this one.
    pub synced: u32,
}

impl Newcomer {
    pub fn parse(info: &PeerInfo, payload: &[u8]) -> Result<Self, CloseReason> {
        let (pass, data) = Pass::decode(info.token_data.as_deref().unwrap_or_default())
            .map_err(|error| CloseReason::because(Reason::BadSeat, error))?;
        let [room_data, seat_data] = data.map(|bytes| Given { is_fixed: !bytes.is_empty(), bytes });
        let synced = Resume::decode(payload).map_err(|_| Reason::ProtocolError)?.synced_frame;
        let ip = info.address.map_or(Ipv4Addr::UNSPECIFIED.into(), |address| address.ip());
        let (player_id, rank) = (info.player_id, pass.seat.unwrap_or_default());
        Ok(Self { player_id, ip, pass, room_data, seat_data, rank, synced })
    }
}

impl Room {
    /// A player's own old connection is no obstacle, as the new one replaces it.
    pub fn check(&self, cx: &Context, newcomer: &Newcomer) -> Result<(), CloseReason> {
        let Newcomer { player_id, pass, synced, .. } = *newcomer;
        let known = &self.roster.room_data;
        let is_other_map = known.is_fixed
            && newcomer.room_data.is_fixed
            && known.bytes != newcomer.room_data.bytes;
        if let Some(what) =
            self.settings.differs_in(&pass.settings).or(is_other_map.then_some("room data"))
        {
            let cause = format!("the token's settings are not the room's: its {what} differs");
            return Err(CloseReason::because(Reason::BadSeat, cause));
        } else if synced > self.game.as_ref().map_or(0, |game| game.newest_for(pass.seat)) {
            return Err(Reason::FutureFrame.into());
        }
        let Some(seat) = pass.seat else {
            let others = self.spectators.iter().filter(|&&(_, id)| id != player_id).count();
            let has_room = others < cx.config.lockstep.max_spectators as usize;
            return if has_room { Ok(()) } else { Err(Reason::ServerFull.into()) };
        };
        let is_anothers = self.owners[seat as usize].as_ref().is_some_and(|it| it.id != player_id);
        let is_held = self.has_started() || self.present >> seat & 1 == 1;
        if is_anothers && is_held { Err(Reason::SeatTaken.into()) } else { Ok(()) }
    }

    /// Lets in a newcomer that has passed [`Room::check`], and returns its index among the members.
    pub fn join(&mut self, out: &mut Outlet<'_>, peer: PeerId, newcomer: Newcomer) -> usize {
        let (seat, synced) = (newcomer.pass.seat, newcomer.synced);
        if newcomer.room_data.is_fixed && !self.roster.room_data.is_fixed && !self.has_started() {
            self.set_room_data(newcomer.room_data.clone());
        }
        match seat {
            None => self.spectators.push((peer, newcomer.player_id)),
            Some(seat) => self.take_seat(out.cx, seat, newcomer),
        }
        let mut member = Member::new(out.recipient(peer), seat, synced);
        self.game.iter().for_each(|game| game.greet(out, &mut member));
        self.members.push(member);
        MatchInfo { seat, ..self.info() }.report(out.cx, EventKind::RoomJoined, peer);
        self.members.len() - 1
    }

    fn take_seat(&mut self, cx: &Context, seat: u32, newcomer: Newcomer) {
        let Newcomer { player_id: id, ip, rank, seat_data, .. } = newcomer;
        let owner = &mut self.owners[seat as usize];
        let earlier = owner.take().filter(|earlier| earlier.id == id);
        let allowance = earlier.map_or_else(|| asks::host_allowance(cx), |it| it.allowance);
        *owner =
            Some(Player { id, ip, rank, allowance, votes_until: Time::NEVER, is_cut_off: false });
        let (holder, data) = &mut self.roster.seat_data[seat as usize];
        if seat_data.is_fixed || holder.is_some_and(|holder| holder != id) {
            (*holder, *data) = (seat_data.is_fixed.then_some(id), seat_data);
        }
        self.present |= 1 << seat;
        if !self.has_ended() {
            self.close_at = Time::NEVER;
        }
        self.game.iter_mut().for_each(|game| game.referee.handle_rejoin(seat));
        self.handle_roster_changed();
    }

    /// Returns the member that takes over the index. Before the start, one that leaves `on_purpose`
    /// gives up its seat.
    pub fn leave(&mut self, out: &Outlet<'_>, index: usize, on_purpose: bool) -> Option<PeerId> {
        let member = self.members.swap_remove(index);
        self.spectators.retain(|&(peer, _)| peer != member.peer());
        if let Some(seat) = member.seat {
            self.present &= !(1 << seat);
            self.roster.ready &= self.present;
            let owner = self.owners[seat as usize].as_mut();
            let grace = if on_purpose { REJOIN_TIME } else { ABSENCE_TIME };
            owner
                .into_iter()
                .for_each(|it| (it.votes_until, it.is_cut_off) = (out.cx.now + grace, !on_purpose));
            self.handle_roster_changed();
            if on_purpose {
                self.vacate(seat);
            }
        }
        if self.present == 0 {
            self.close_at = self.close_at.min(out.cx.now + out.cx.config.lockstep.empty_timeout);
        }
        self.members.get(index).map(|member| member.peer())
    }

    /// Frees a seat whose player is away, unless the match has started.
    pub fn vacate(&mut self, seat: u32) {
        if !self.has_started() && self.owners[seat as usize].take().is_some() {
            self.handle_roster_changed();
        }
    }

    pub fn peer_in(&self, seat: u32) -> Option<PeerId> {
        self.members.iter().find(|member| member.seat == Some(seat)).map(|member| member.peer())
    }

    pub fn occupancy(&self, seat: u32, player_id: u64) -> Occupancy {
        match self.owners.get(seat as usize) {
            Some(Some(owner)) if owner.id == player_id && self.present >> seat & 1 == 1 => {
                Occupancy::Present
            }
            Some(Some(owner)) if owner.id == player_id => Occupancy::Away,
            _ => Occupancy::Vacant,
        }
    }

    /// Whether anyone is there, or may come back for the end of the match.
    pub(super) fn has_audience(&self) -> bool {
        let awaits = self.has_started() && self.owners.iter().flatten().any(|it| it.is_cut_off);
        awaits || !self.members.is_empty()
    }

    /// The seats that have a say in the result.
    pub(super) fn voters(&self, now: Time) -> u64 {
        let awaited_until =
            self.game.as_ref().map_or(Time::START, |it| it.started_at + ABSENCE_TIME);
        let has_vote = |owner: &Option<Player>| {
            now < owner.as_ref().map_or(awaited_until, |it| it.votes_until)
        };
        self.owners.iter().rev().fold(0, |seats, owner| seats << 1 | u64::from(has_vote(owner)))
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
