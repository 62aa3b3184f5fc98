//! One connection to a room, and the frames that it is owed.
//!
//! Each tick it gets the new frame, unreliably, with as many unconfirmed ones as its repeat budget
//! allows, so a lost packet is made good by the next. When that is not enough, all its frames go
//! reliably, once and at a limited rate, until it has caught up.

use super::game::Game;
use super::history::History;
use super::tick_message::TickMessage;
use crate::base::peer::PeerId;
use crate::base::reason::Reason;
use crate::base::wire::Context;
use crate::lockstep::repeats::RepeatBudget;
use crate::lockstep::schema::{Down, Start};
use crate::native::Recipient;
use crate::services::Outlet;

/// How far the reliable frames may run ahead of what the client has confirmed.
pub const CATCH_UP_WINDOW: usize = 256 << 10;
const CHUNK_SIZE: usize = 16 << 10;
/// A client sends at most half as many messages in a tick.
pub const MESSAGES_PER_TICK: u32 = 16;
/// What a stalled link may let through at once.
const MESSAGE_BURST: u32 = 2048;

/// The most bytes of old frames in one packet, whatever the round trip.
const MAX_REPEATED: f32 = 512.0;
/// A confirmation is overdue this many ticks after its round trip: the tick that it waits for, the
/// frame that is just closing, and one lost packet.
const GRACE_TICKS: u32 = 3;

/// While nothing is repeated, the repeat budget only has to know the usual RTT. It is read on a tick
/// that measures, which needs the same cache lines.
const TICKS_PER_RTT_READING: u8 = 32;

#[derive(Debug, Default)]
pub struct Member {
    pub recipient: Recipient,
    pub seat: Option<u32>,
    /// It has every frame up to this one.
    pub synced: u32,
    /// Every frame up to this one is synced or on its way reliably.
    pub assured: u32,
    /// No frame after this one has been sent to it.
    sent: u32,
    pub inputs_taken: u32,
    pub checked_frame: u32,
    message_allowance: u32,
    /// It wraps.
    ticks_served: u8,
    /// Before the start: it has been sent the room as it is, and it has been sent nothing yet.
    pub has_roster: bool,
    pub is_new: bool,
    pub knows_desync: bool,
    pub knows_end: bool,
    budget: RepeatBudget,
}

impl Member {
    pub fn new(recipient: Recipient, seat: Option<u32>, synced: u32) -> Self {
        let (assured, sent, message_allowance) = (synced, synced, MESSAGE_BURST);
        Self {
            recipient,
            seat,
            synced,
            assured,
            sent,
            message_allowance,
            is_new: true,
            ..Self::default()
        }
    }

    pub fn peer(&self) -> PeerId {
        self.recipient.peer
    }

    /// Adds what is particular to this member.
    pub fn address(&self, cx: &Context, start: Start) -> Start {
        let delay = cx.config.lockstep.spectator_delay.as_millis() as u32;
        Start { seat: self.seat, delay_ms: self.seat.map_or(delay, |_| 0), ..start }
    }

    pub fn handle_message(&mut self, synced: u32) -> Result<(), Reason> {
        self.message_allowance = self.message_allowance.checked_sub(1).ok_or(Reason::InputFlood)?;
        if synced > self.sent {
            return Err(Reason::FutureFrame);
        }
        self.synced = self.synced.max(synced);
        self.assured = self.assured.max(synced);
        Ok(())
    }

    pub fn handle_ticks(&mut self, count: u32) {
        self.message_allowance =
            (self.message_allowance + count * MESSAGES_PER_TICK).min(MESSAGE_BURST);
    }

    /// There will be no next tick to make up for a loss, so the last frames go reliably.
    pub fn send_rest(&mut self, out: &mut Outlet<'_>, history: &History) {
        self.send_reliably(out, (history, history.newest()), CATCH_UP_WINDOW, &mut Down::default());
    }

    /// One tick's sending. The frames after `live_from` fit a packet. `chunk` is only a buffer.
    pub fn serve(&mut self, out: &mut Outlet<'_>, game: &Game, live_from: u32, chunk: &mut Down) {
        let (history, newest) = (&game.history, game.newest_for(self.seat));
        let (inputs_taken, checked_frame) = (self.inputs_taken, self.checked_frame);
        let inputs_waiting = self.seat.map_or(0, |seat| game.inputs.count(seat));
        let is_in_step = self.synced == self.sent && self.sent >= live_from;
        let mut start = self.sent;
        if !is_in_step || self.ticks_served.is_multiple_of(TICKS_PER_RTT_READING) {
            start = self.choose_start(out, game, live_from).unwrap_or_else(|| {
                let rate = f64::from(out.cx.config.lockstep.catch_up_rate);
                let allowed = rate * game.settings.tick.as_secs_f64();
                (chunk.inputs_taken, chunk.checked_frame) = (inputs_taken, checked_frame);
                chunk.inputs_waiting = inputs_waiting;
                self.send_reliably(out, (history, newest), allowed as usize, chunk);
                newest
            });
        }
        let (first_frame, newest_frame) = if start < newest { (start + 1, 0) } else { (0, newest) };
        let frames = history.after(start..newest);
        let message = TickMessage {
            first_frame,
            frames,
            inputs_taken,
            checked_frame,
            newest_frame,
            inputs_waiting,
        };
        if start < newest {
            self.sent = newest;
        }
        // Congestion control counts only what asks for an ack, so every repeat does.
        let measures = !is_in_step || self.ticks_served.is_multiple_of(game.ticks_per_measurement);
        self.ticks_served = self.ticks_served.wrapping_add(1);
        out.send_once(self.recipient, measures, |buffer| message.encode(buffer));
    }

    /// The frame after which this tick's packet starts, or `None` if the frames must go reliably.
    fn choose_start(&mut self, out: &mut Outlet<'_>, game: &Game, live_from: u32) -> Option<u32> {
        let (rtt, deviation) = out.timing(self.peer()).unwrap_or_default();
        self.budget.handle_rtt(out.cx.now, rtt);
        let allowed = MAX_REPEATED * self.budget.share(out.cx.now);
        let start = game.history.reach_back(self.sent, allowed as usize).max(live_from);
        if start > self.synced {
            let round_trip = (rtt + deviation * 2).div_duration_f32(game.settings.tick) as u32;
            let is_overdue =
                game.ticks_for(self.seat) - self.synced > round_trip.saturating_add(GRACE_TICKS);
            // Where no repeat fits, a lossy link is better served by the wire's own redundancy.
            let is_exposed = start == self.sent && out.copies(self.peer()).is_some();
            if start > self.sent || is_overdue || is_exposed {
                return None;
            }
        }
        Some(start.max(self.assured))
    }

    /// Sends about `allowed` bytes of the frames up to `newest` that are not assured. `chunk` is only a buffer.
    fn send_reliably(
        &mut self,
        out: &mut Outlet<'_>,
        (history, newest): (&History, u32),
        allowed: usize,
        chunk: &mut Down,
    ) {
        let window_left =
            CATCH_UP_WINDOW.saturating_sub(history.after(self.synced..self.assured).len());
        let mut budget = allowed.min(window_left);
        while budget > 0 && self.assured < newest {
            let end = history.reach_from(self.assured, budget.min(CHUNK_SIZE)).min(newest);
            chunk.frames.clear();
            chunk.frames.extend_from_slice(history.after(self.assured..end));
            (chunk.first_frame, chunk.newest_frame) = (self.assured + 1, newest);
            budget = budget.saturating_sub(chunk.frames.len());
            out.send_reliably(self.peer(), chunk);
            (self.assured, self.sent) = (end, self.sent.max(end));
        }
    }
}
