//! A match that has started: its ticks, its inputs and its history.

use super::ballot::Ballot;
use super::delayed_messages::DelayedMessages;
use super::history::History;
use super::inputs::Inputs;
use super::member::Member;
use super::referee::Referee;
use crate::base::reason::Reason;
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::lockstep::info::MatchEnd;
use crate::lockstep::schema::{self, Down, Up};
use crate::lockstep::settings::{LatePolicy, MatchSettings};
use crate::lockstep::stats::LockstepStats;
use crate::services::Outlet;

/// How many frames' worth of a seat's inputs may wait. The client keeps the rest.
const WAITING_FRAMES: u32 = 8;
/// How far ahead an input that cannot be dropped may be aimed. Its seat's later ones wait behind it.
const FARTHEST_AIM: u32 = 128;

#[derive(Debug)]
pub struct Game {
    pub settings: MatchSettings,
    /// Ticks are counted from here, so they cannot drift.
    pub started_at: Time,
    /// Ticks go on after the end, to finish sending.
    pub ticks: u32,
    /// How many of them spectators are kept behind.
    pub delay: u32,
    /// Frames have confirmations of their own. While each comes within its tick, only one packet in so
    /// many asks for an ack. That measures the path, and stands for a keepalive.
    pub ticks_per_measurement: u8,
    start: Box<schema::Start>,
    pub history: History,
    pub inputs: Inputs,
    pub referee: Referee,
    pub ballot: Ballot,
    /// Set if spectators are kept behind.
    pub delayed_messages: Option<Box<DelayedMessages>>,
    pub first_desync: Option<schema::Desync>,
    pub end: Option<schema::End>,
}

impl Game {
    pub fn new(
        cx: &Context,
        settings: MatchSettings,
        start: schema::Start,
        started_at: Time,
    ) -> Self {
        let started_at_us = (started_at - Time::START).as_micros() as u64;
        let delay =
            cx.config.lockstep.spectator_delay.as_nanos().div_ceil(settings.tick.as_nanos());
        let spares_keepalive =
            |&ticks: &u8| settings.tick * ticks.into() < cx.config.keepalive_interval();
        Self {
            settings,
            started_at,
            ticks: 0,
            delay: delay as u32,
            ticks_per_measurement: [8, 4, 2].into_iter().find(spares_keepalive).unwrap_or(1),
            history: History::new(start.present),
            start: Box::new(schema::Start { started_at_us, ..start }),
            inputs: Inputs::default(),
            referee: Referee::default(),
            ballot: Ballot::default(),
            delayed_messages: (delay > 0 && cx.config.lockstep.max_spectators > 0)
                .then(|| Box::new(DelayedMessages::new(settings.seats))),
            first_desync: None,
            end: None,
        }
    }

    /// Tells a member all that has happened, but for the frames.
    pub fn greet(&self, out: &mut Outlet<'_>, member: &mut Member) {
        let present = self.history.present_at(member.synced);
        let start = Some(member.address(out.cx, schema::Start { present, ..*self.start.clone() }));
        let (desync, end) = self.take_news(member);
        out.send_reliably(
            member.peer(),
            &Down { start, desync, end, takes_asks: true, ..Down::default() },
        );
    }

    pub fn tell_news(&self, out: &mut Outlet<'_>, member: &mut Member) {
        if let news @ ((Some(_), _) | (_, Some(_))) = self.take_news(member) {
            out.send_reliably(
                member.peer(),
                &Down { desync: news.0, end: news.1, ..Down::default() },
            );
        }
    }

    /// The first desync and the end, once each, and not before the member may have their frames.
    fn take_news(&self, member: &mut Member) -> (Option<schema::Desync>, Option<schema::End>) {
        let shown = self.newest_for(member.seat);
        let desync = self.first_desync.filter(|it| it.frame <= shown && !member.knows_desync);
        // A delayed end waits for the next tick, as the messages that came before it do.
        let is_live = member.seat.is_some() || self.delay == 0;
        let is_due = |end: &&schema::End| is_live || end.last_frame < self.ticks_for(None);
        let end = self.end.as_ref().filter(|it| is_due(it) && !member.knows_end);
        member.knows_desync |= desync.is_some();
        member.knows_end |= end.is_some();
        (desync, end.cloned())
    }

    /// How far the match has come for one in that seat, or for a spectator.
    #[inline]
    pub fn ticks_for(&self, seat: Option<u32>) -> u32 {
        self.ticks.saturating_sub(if seat.is_some() { 0 } else { self.delay })
    }

    /// The newest frame that it may have.
    #[inline]
    pub fn newest_for(&self, seat: Option<u32>) -> u32 {
        self.ticks_for(seat).min(self.history.newest())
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
            if out.queued_bytes(member.peer()) > 1 << 20 {
                return Err(Reason::InputFlood);
            }
            out.send_reliably(member.peer(), &Down { dropped_inputs, ..Down::default() });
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
            let aim = message.input_targets.get(index).copied();
            let target = match late_policy {
                LatePolicy::Next => aim.unwrap_or(0).min(open + FARTHEST_AIM),
                LatePolicy::Drop => aim.ok_or(Reason::ProtocolError)?,
            };
            if self.inputs.count(seat) >= quota * WAITING_FRAMES || self.end.is_some() {
                break;
            }
            member.inputs_taken = member.inputs_taken.checked_add(1).ok_or(Reason::InputFlood)?;
            if late_policy == LatePolicy::Next {
                self.inputs.push_in_order(seat, target, input);
            } else if target < open || self.inputs.count_aimed(seat, target) >= quota {
                dropped.push(member.inputs_taken);
            } else {
                self.inputs.push(seat, target, input);
            }
        }
        Ok(dropped)
    }
}
