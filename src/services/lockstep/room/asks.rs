//! What a room does with a player's asks.

use super::game::Game;
use super::{Commons, Room};
use crate::base::reason::Reason;
use crate::lockstep::schema::ask::Kind;
use crate::lockstep::schema::{Ask, Down, RoomMessage};
use crate::lockstep::stats::LockstepStats;
use crate::services::Outlet;

/// A member whose link has fallen this far behind is disconnected, so that it misses no message unawares.
const MAX_QUEUED: u64 = 768 << 10;

impl Room {
    /// One that has crossed with the start, the end or a change of leader does nothing.
    #[cold]
    pub fn handle_ask(
        &mut self,
        out: &mut Outlet<'_>,
        commons: &mut Commons,
        index: usize,
        Ask { kind, room_data_changes }: Ask,
    ) -> Result<(), Reason> {
        let member = &mut self.members[index];
        let player = member.seat.and_then(|seat| self.owners[seat as usize].as_mut());
        let (Some(seat), Some(player)) = (member.seat, player) else {
            // It has asked before it knew that it only watches.
            return member.handle_message(0);
        };
        if !player.allowance.take(out.cx.now) {
            return Err(Reason::InputFlood);
        }
        let Some(kind) = kind else { return Ok(()) };
        kind.check_size().map_err(|_| Reason::MessageTooLarge)?;
        match (kind, &mut self.game) {
            (Kind::Message(message), _) => {
                self.pass_on(out, &mut commons.stats, RoomMessage { from: seat, ..message });
            }
            (Kind::Result(claim), Some(game)) if game.end.is_none() => {
                member.handle_message(claim.frame)?;
                game.ballot.cast(seat, claim);
            }
            (Kind::IsReady(is_ready), None) => self.set_ready(seat, is_ready, room_data_changes),
            (Kind::SeatData(data), None) => self.set_seat_data(seat, data),
            (Kind::RoomData(data), None) => self.ask_for_room_data(seat, data),
            _ => {}
        }
        Ok(())
    }

    fn pass_on(&mut self, out: &mut Outlet<'_>, stats: &mut LockstepStats, message: RoomMessage) {
        stats.room_messages += 1;
        let (to, mut is_for_spectators) = (message.to, message.to.is_none());
        if is_for_spectators
            && let Some(Game { delayed_messages: Some(delayed), ticks, .. }) = &mut self.game
        {
            stats.delayed_messages_dropped += u64::from(!delayed.push(*ticks, &message));
            is_for_spectators = false;
        }
        let is_chosen = |seat| to.is_none_or(|seats| seats >> seat & 1 == 1);
        self.send_message(out, message, &|seat| seat.map_or(is_for_spectators, is_chosen));
    }

    /// Gives the spectators the delayed messages from before `tick`.
    pub(super) fn release_messages(&mut self, out: &mut Outlet<'_>, tick: u32) {
        while let Some(Game { delayed_messages: Some(delayed), .. }) = &mut self.game
            && let Some(message) = delayed.pop_before(tick)
        {
            self.send_message(out, message, &|seat| seat.is_none());
        }
    }

    /// `is_for` picks the members by their seats.
    fn send_message(
        &self,
        out: &mut Outlet<'_>,
        message: RoomMessage,
        is_for: &dyn Fn(Option<u32>) -> bool,
    ) {
        let message = Down { room_message: Some(message), ..Down::default() };
        for member in self.members.iter().filter(|member| is_for(member.seat)) {
            match out.queued_bytes(member.peer()) < MAX_QUEUED {
                true => out.send_reliably(member.peer(), &message),
                false => out.abort(member.peer(), Reason::MemoryLimit.into()),
            }
        }
    }
}
