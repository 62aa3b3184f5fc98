//! A match that has started: its ticks, its inputs and its history.

use super::history::History;
use super::inputs::Inputs;
use super::member::Member;
use super::referee::Referee;
use crate::base::reason::Reason;
use crate::base::time::Time;
use crate::lockstep::info::{MatchEnd, MatchInfo};
use crate::lockstep::schema::{self, Down, Up};
use crate::lockstep::settings::{LatePolicy, MatchSettings};
use crate::lockstep::stats::LockstepStats;
use crate::services::Outlet;

/// How many frames' worth of a seat's inputs may wait. The client keeps the rest.
const WAITING_FRAMES: u32 = 8;

#[derive(Debug)]
pub struct Game {
    room: u64,
    pub settings: MatchSettings,
    /// Ticks are counted from here, so they cannot drift.
    pub started_at: Time,
    /// Ticks go on after the end, to finish sending.
    pub ticks: u32,
    players: Vec<u64>,
    pub history: History,
    pub inputs: Inputs,
    pub referee: Referee,
    pub first_desync: Option<schema::Desync>,
    pub end: Option<schema::End>,
}

impl Game {
    pub fn new(start: &MatchInfo, started_at: Time) -> Self {
        let MatchInfo { room, settings, seats, .. } = *start;
        let (players, history) = (start.players.clone(), History::new(seats));
        let (ticks, inputs, referee, first_desync, end) = Default::default();
        Self {
            room,
            settings,
            started_at,
            ticks,
            players,
            history,
            inputs,
            referee,
            first_desync,
            end,
        }
    }

    /// For one who has the frames up to `synced`.
    pub fn start_message(&self, seat: Option<u32>, synced: u32) -> schema::Start {
        schema::Start {
            room: self.room,
            settings: Some(self.settings.encode()),
            seat,
            started_at_us: (self.started_at - Time::START).as_micros() as u64,
            players: self.players.clone(),
            present: self.history.present_at(synced),
        }
    }

    /// Tells a member all that has happened, but for the frames.
    pub fn greet(&self, out: &mut Outlet<'_>, member: &Member) {
        let start = Some(self.start_message(member.seat, member.synced));
        let greeting = Down { start, end: self.end, desync: self.first_desync, ..Down::default() };
        out.send_reliably(member.peer, &greeting);
    }

    pub fn next_tick(&self) -> Time {
        self.started_at + self.settings.tick * (self.ticks + 1)
    }

    /// Closes the open frame, unless the match is over. Returns why it must now end, if it must.
    pub fn tick(
        &mut self,
        out: &Outlet<'_>,
        present: u64,
        frame: &mut schema::Frame,
        stats: &mut LockstepStats,
    ) -> Option<MatchEnd> {
        let lateness = out.cx.now - self.next_tick();
        self.ticks += 1;
        if self.end.is_some() {
            return None;
        }
        stats.count_frame(lateness);
        stats.inputs +=
            self.inputs.close(self.ticks, self.settings.max_inputs_per_frame, frame) as u64;
        self.history.push(frame, present);
        if self.ticks == self.settings.max_frames {
            return Some(MatchEnd::Finished);
        }
        (self.history.size() >= out.cx.config.lockstep.max_history_size as usize)
            .then_some(MatchEnd::HistoryFull)
    }

    /// The seat is the connection's. Nothing in a message can name another.
    pub fn handle_message(
        &mut self,
        out: &mut Outlet<'_>,
        member: &mut Member,
        message: &Up,
        stats: &mut LockstepStats,
    ) -> Result<(), Reason> {
        member.handle_message(message.synced_frame)?;
        let Some(seat) = member.seat else {
            return if message.input_sizes.is_empty() { Ok(()) } else { Err(Reason::BadSeat) };
        };
        let newest = self.history.newest();
        for (&frame, &checksum) in message.checksum_frames.iter().zip(&message.checksums) {
            if frame > member.synced {
                return Err(Reason::FutureFrame);
            }
            if frame > member.checked_frame {
                member.checked_frame = frame;
                self.referee.handle_checksum(out.cx.now, newest, seat, frame, checksum);
            }
        }
        let dropped_inputs = self.take_inputs(member, seat, message)?;
        if !dropped_inputs.is_empty() {
            stats.inputs_dropped += dropped_inputs.len() as u64;
            // A client that leaves these unacknowledged must not make them pile up.
            if out.queued_bytes(member.peer) > 1 << 20 {
                return Err(Reason::InputFlood);
            }
            out.send_reliably(member.peer, &Down { dropped_inputs, ..Down::default() });
        }
        Ok(())
    }

    /// Takes the inputs that are new, in order, and returns the numbers of those that were late.
    fn take_inputs(
        &mut self,
        member: &mut Member,
        seat: u32,
        message: &Up,
    ) -> Result<Vec<u32>, Reason> {
        let MatchSettings { max_input_size, max_inputs_per_frame: quota, late_policy, .. } =
            self.settings;
        let (mut data, mut dropped, open) = (&message.input_data[..], Vec::new(), self.ticks + 1);
        let known =
            member.inputs_taken.checked_sub(message.inputs_before).ok_or(Reason::ProtocolError)?;
        for (index, &size) in message.input_sizes.iter().enumerate() {
            if size > max_input_size {
                return Err(Reason::InputTooLarge);
            }
            let input = data.split_off(..size as usize).ok_or(Reason::ProtocolError)?;
            if index < known as usize {
                continue;
            }
            let target = match late_policy {
                LatePolicy::Next => open,
                LatePolicy::Drop => {
                    *message.input_targets.get(index).ok_or(Reason::ProtocolError)?
                }
            };
            if self.inputs.count(seat) >= quota * WAITING_FRAMES || self.end.is_some() {
                break;
            }
            member.inputs_taken = member.inputs_taken.checked_add(1).ok_or(Reason::InputFlood)?;
            if late_policy == LatePolicy::Drop
                && (target < open || self.inputs.count_aimed(seat, target) >= quota)
            {
                dropped.push(member.inputs_taken);
            } else {
                self.inputs.push(seat, target, input);
            }
        }
        Ok(dropped)
    }
}
