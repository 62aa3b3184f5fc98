//! A room before its match: who is ready, the game's data, and telling everyone of changes.

use std::time::Duration;

use super::Room;
use super::seats::Given;
use crate::base::event::EventKind;
use crate::base::peer::PeerId;
use crate::base::time::{Time, millis};
use crate::lockstep::frame::seats_in;
use crate::lockstep::info::MatchInfo;
use crate::lockstep::schema::{self, Down};
use crate::services::Outlet;

/// Changes that come faster than this share a roster.
const INTERVAL: Duration = millis(100);
/// A member that has this much unconfirmed waits for a later roster.
const MAX_QUEUED: u64 = 64 << 10;

#[derive(Default)]
pub struct Roster {
    pub ready: u64,
    pub room_data: Given,
    /// With the player whose it is, once there is any. It outlasts that player's connections.
    pub seat_data: Vec<(Option<u64>, Given)>,
    room_data_changes: u32,
    /// The host's own game has yet to hear of a change.
    is_changed: bool,
    send_at: Time,
}

impl Room {
    /// The player who may change the room's data.
    pub fn leader(&self) -> Option<u32> {
        let rank = |&seat: &u32| self.owners[seat as usize].as_ref().map(|player| player.rank);
        seats_in(self.present).min_by_key(rank).filter(|_| !self.roster.room_data.is_fixed)
    }

    pub(super) fn is_ready_to_start(&self) -> bool {
        self.present == self.settings.all_seats() && self.unready() == 0
    }

    /// The players that the match waits for, although they are there.
    pub fn unready(&self) -> u64 {
        if self.settings.waits_for_ready { self.present & !self.roster.ready } else { 0 }
    }

    pub fn room_data(&self) -> &[u8] {
        &self.roster.room_data.bytes
    }

    pub(super) fn handle_roster_changed(&mut self) {
        self.roster.is_changed = true;
        self.members.iter_mut().for_each(|member| member.has_roster = false);
    }

    /// A player is ready for the room as it has seen it. The leader has made the changes itself.
    pub(super) fn set_ready(&mut self, seat: u32, is_ready: bool, room_data_changes: u32) {
        let is_informed =
            room_data_changes == self.roster.room_data_changes || self.leader() == Some(seat);
        let bit = u64::from(is_ready && is_informed) << seat;
        self.roster.ready = self.roster.ready & !(1 << seat) | bit;
        self.handle_roster_changed();
    }

    pub(super) fn set_seat_data(&mut self, seat: u32, bytes: Vec<u8>) {
        let (holder, data) = &mut self.roster.seat_data[seat as usize];
        if !data.is_fixed {
            (*holder, data.bytes) = (self.owners[seat as usize].as_ref().map(|it| it.id), bytes);
            self.handle_roster_changed();
        }
    }

    /// Takes a lobby's word on whose a seat is, and the data that it was booked with.
    pub fn promise(&mut self, seat: u32, player_id: u64, bytes: &[u8]) {
        let known = self.roster.seat_data.get_mut(seat as usize);
        if let Some(known) = known.filter(|(holder, _)| *holder != Some(player_id)) {
            *known = (Some(player_id), Given { bytes: bytes.to_vec(), is_fixed: false });
        }
    }

    pub(super) fn ask_for_room_data(&mut self, seat: u32, bytes: Vec<u8>) {
        if self.leader() == Some(seat) {
            self.set_room_data(Given { bytes, is_fixed: false });
        }
    }

    /// Nobody has agreed to the new map, so nobody is ready.
    pub(super) fn set_room_data(&mut self, data: Given) {
        if data.bytes != self.roster.room_data.bytes {
            self.roster.ready = 0;
            self.roster.room_data_changes = self.roster.room_data_changes.wrapping_add(1);
        }
        self.roster.room_data = data;
        self.handle_roster_changed();
    }

    /// What a start would say now, but for its time and its receiver. It has the data of `seats`.
    pub(super) fn line_up(&self, seats: u64) -> schema::Start {
        let players = self.owners.iter().map(Option::as_ref);
        let mut seat_data = vec![Vec::new(); self.owners.len()];
        for seat in seats_in(seats).map(|seat| seat as usize) {
            seat_data[seat].clone_from(&self.roster.seat_data[seat].1.bytes);
        }
        seat_data.truncate(seat_data.iter().rposition(|it| !it.is_empty()).map_or(0, |at| at + 1));
        schema::Start {
            room: self.id,
            settings: Some(self.info().settings.encode()),
            players: players.map(|player| player.map_or(0, |player| player.id)).collect(),
            present: self.present,
            room_data: self.room_data().to_vec(),
            seat_data,
            ..schema::Start::default()
        }
    }

    /// Sends the roster to those who lack it, a newcomer at once. Returns when to call again.
    pub(super) fn poll_roster(&mut self, out: &mut Outlet<'_>) -> Time {
        let is_wanted =
            |room: &Self| room.roster.is_changed || room.members.iter().any(|it| !it.has_roster);
        let is_due = out.cx.now >= self.roster.send_at;
        if is_wanted(self) && (is_due || self.members.iter().any(|member| member.is_new)) {
            self.send_roster(out, is_due);
        }
        if is_wanted(self) { self.roster.send_at } else { Time::NEVER }
    }

    #[cold]
    fn send_roster(&mut self, out: &mut Outlet<'_>, is_due: bool) {
        let is_fixed = |&seat: &u32| self.roster.seat_data[seat as usize].1.is_fixed;
        let (ready, leader, line_up) =
            (self.roster.ready, self.leader(), self.line_up(self.present));
        let roster = schema::Roster {
            room: None,
            ready,
            leader,
            room_data_changes: self.roster.room_data_changes,
            fixed_seats: seats_in(self.present).filter(is_fixed).map(|seat| 1 << seat).sum(),
        };
        for member in self.members.iter_mut().filter(|it| !it.has_roster && (is_due || it.is_new)) {
            if out.queued_bytes(member.peer()) < MAX_QUEUED {
                let room = Some(member.address(out.cx, line_up.clone()));
                let roster = Some(schema::Roster { room, ..roster.clone() });
                out.send_reliably(
                    member.peer(),
                    &Down { roster, takes_asks: true, ..Down::default() },
                );
                member.has_roster = true;
            }
            member.is_new = false;
        }
        if is_due {
            self.roster.send_at = out.cx.now + INTERVAL;
            if let Some(room) = MatchInfo::from_start(line_up).filter(|_| self.roster.is_changed) {
                MatchInfo { ready, leader, ..room }.report(out.cx, EventKind::Roster, PeerId(0));
            }
            self.roster.is_changed = false;
        }
    }
}
