//! One room: who is in it, and its match from the wait for players to the last goodbye.

mod asks;
mod ballot;
mod delayed_messages;
mod game;
mod history;
mod inputs;
mod member;
mod referee;
mod roster;
mod seats;
mod tick_message;
mod tick_phase;

use std::time::Duration;

use game::Game;
use member::Member;
pub use member::{CATCH_UP_WINDOW, MESSAGES_PER_TICK};
pub use referee::REMEMBERED_FRAMES;
use roster::Roster;
use seats::Player;
pub use seats::{Newcomer, Occupancy};
use tick_phase::TickPhases;

use super::info::{MatchEnd, MatchInfo};
use super::replay::Recording;
use super::schema::{self, Down, Up};
use super::settings::{MatchSettings, Pass};
use super::stats::LockstepStats;
use crate::base::config::LockstepConfig;
use crate::base::event::EventKind;
use crate::base::peer::PeerId;
use crate::base::prefetch::prefetch;
use crate::base::reason::Reason;
use crate::base::time::Time;
use crate::services::Outlet;

/// How long a room waits, after its match, for a member who is still catching up.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(600);
/// How often the players' round trips are counted.
const TICKS_PER_SAMPLE: u32 = 64;
/// After the host's own sleep, the connections that are dead have ended by this time.
const RESUME_WAIT: Duration = Duration::from_secs(3);

/// What all of a host's rooms share.
#[derive(Default)]
pub struct Commons {
    pub stats: LockstepStats,
    pub is_recording: bool,
    /// Those that have ended and are not closed yet.
    pub ended_rooms: usize,
    tick_phases: TickPhases,
    frame: schema::Frame,
    chunk: Down,
}

#[derive(Default)]
pub struct Room {
    pub id: u64,
    /// As tokens give them, perhaps without a seed.
    pub settings: MatchSettings,
    seed: u64,
    /// The player that each seat belongs to. From the start on, that is for good.
    owners: Vec<Option<Player>>,
    present: u64,
    members: Vec<Member>,
    /// The members who only watch, each with its player's id.
    spectators: Vec<(PeerId, u64)>,
    roster: Box<Roster>,
    game: Option<Game>,
    recording: Option<Recording>,
    start_at: Time,
    /// When the match ended, or was called off before it began.
    ended_at: Option<Time>,
    /// Set while no player is there, and for good once the match is over.
    close_at: Time,
    /// Set while the ticks wait to see who has outlasted the host's sleep.
    resume_at: Option<Time>,
}

impl Room {
    pub fn open(out: &mut Outlet<'_>, first: &Newcomer, random_seed: u64) -> Self {
        let Pass { room: id, settings, .. } = first.pass;
        let mut room = Self {
            id,
            settings,
            seed: if settings.seed == 0 { random_seed } else { settings.seed },
            owners: vec![None; settings.seats as usize],
            start_at: settings.start_timeout.map_or(Time::NEVER, |timeout| out.cx.now + timeout),
            close_at: out.cx.now + out.cx.config.lockstep.empty_timeout,
            ..Self::default()
        };
        room.roster.room_data = first.room_data.clone();
        room.roster.seat_data = vec![Default::default(); settings.seats as usize];
        room.info().report(out.cx, EventKind::RoomOpened, PeerId(0));
        room
    }

    fn info(&self) -> MatchInfo {
        let settings = MatchSettings { seed: self.seed, ..self.settings };
        MatchInfo { room: self.id, settings, ..MatchInfo::default() }
    }

    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.members.iter().map(|member| member.peer())
    }

    /// Starts to fetch what a player's message needs.
    pub fn prefetch_for_input(&self, index: usize) {
        self.members.get(index).into_iter().for_each(prefetch);
        if let Some(game) = &self.game {
            prefetch(&game.settings);
            game.inputs.prefetch();
        }
    }

    pub fn prefetch_for_tick(&self) {
        self.members.iter().take(16).for_each(prefetch);
        if let Some(game) = &self.game {
            game.inputs.prefetch();
            game.history.prefetch();
        }
    }

    pub fn has_started(&self) -> bool {
        self.game.is_some()
    }

    pub fn has_ended(&self) -> bool {
        self.ended_at.is_some()
    }

    pub fn history_size(&self) -> usize {
        self.game.as_ref().map_or(0, |game| game.history.size())
    }

    /// How many bytes a second the history has grown by.
    pub fn history_rate(&self) -> u64 {
        let frames = self.game.as_ref().map_or(0, |game| game.history.newest()).max(1);
        (self.history_size() as f64 / (self.settings.tick * frames).as_secs_f64()) as u64
    }

    pub fn request_start(&mut self) {
        self.start_at = Time::START;
    }

    pub fn handle_message(
        &mut self,
        out: &mut Outlet<'_>,
        commons: &mut Commons,
        index: usize,
        message: &Up,
    ) -> Result<(), Reason> {
        let game = self.game.as_mut().ok_or(Reason::ProtocolError)?;
        game.handle_message(out, &mut self.members[index], message, &mut commons.stats)
    }

    /// Does what is due. Returns when to call again, or `None` once the room is to be closed.
    pub fn poll(&mut self, out: &mut Outlet<'_>, commons: &mut Commons) -> Option<Time> {
        let now = out.cx.now;
        if now >= self.close_at && self.has_spectators_behind() {
            self.end(out, commons, MatchEnd::Abandoned);
        }
        if now >= self.close_at || (self.has_ended() && !self.has_audience()) {
            return None;
        }
        if !self.has_started() && (now >= self.start_at || self.is_ready_to_start()) {
            self.start(out, commons);
        }
        let Some(game) = &mut self.game else {
            return Some(self.poll_roster(out).min(self.start_at).min(self.close_at));
        };
        if now - game.next_tick() > out.cx.config.timeout.max(out.cx.config.lockstep.empty_timeout)
        {
            // The host was not running, and hours of frames are worth closing only for someone.
            let resume_at = *self.resume_at.get_or_insert(now + RESUME_WAIT);
            if self.present == 0 || now < resume_at {
                return (self.present != 0).then_some(resume_at);
            }
            self.resume_at = None;
        }
        if now >= game.next_tick() {
            self.tick(out, commons);
        }
        self.judge(out, commons);
        let game = self.game.as_ref()?;
        Some(game.next_tick().min(game.referee.poll_deadline()).min(self.close_at))
    }

    #[cold]
    fn start(&mut self, out: &mut Outlet<'_>, commons: &mut Commons) {
        let started_at = commons.tick_phases.next_start(out.cx.now, self.settings.tick);
        commons.stats.matches_started += 1;
        let start = self.line_up(self.settings.all_seats());
        let game = self.game.insert(Game::new(out.cx, self.settings, start.clone(), started_at));
        commons.stats.history_bytes += game.history.size() as u64;
        self.members.iter_mut().for_each(|member| game.greet(out, member));
        if commons.is_recording {
            self.recording = Some(Recording::start(out.cx, start.clone()));
        }
        MatchInfo::from_start(start)
            .map(|it| it.report(out.cx, EventKind::MatchStarted, PeerId(0)));
    }

    /// After a stall every missed frame is closed, so that the match stays on its clock.
    fn tick(&mut self, out: &mut Outlet<'_>, commons: &mut Commons) {
        let Some(game) = &mut self.game else { return };
        out.prepare_all(self.members.iter().map(|member| member.recipient));
        self.members.first().inspect(|first| out.prepare_next(first.recipient));
        let (mut end, before, mut ticks) = (None, game.history.newest(), 0);
        let size_before = game.history.size();
        while end.is_none() && out.cx.now >= game.next_tick() {
            end = game.tick(out, self.present, &mut commons.frame, &mut commons.stats);
            ticks += 1;
        }
        commons.stats.history_bytes += (game.history.size() - size_before) as u64;
        // The newest frame goes even if it takes several packets.
        let live_from =
            |newest| game.history.reach_back(newest, out.budget()).min(newest.saturating_sub(1));
        let (newest, newest_shown) = (game.history.newest(), game.newest_for(None));
        let for_players = live_from(newest);
        let for_spectators =
            if newest_shown == newest { for_players } else { live_from(newest_shown) };
        let mut is_catching_up = false;
        let mut unserved = &mut self.members[..];
        while let Some(member) = unserved.split_off_first_mut() {
            unserved.first().inspect(|next| out.prepare_next(next.recipient));
            let assured = member.assured;
            member.handle_ticks(ticks);
            let live_from = if member.seat.is_some() { for_players } else { for_spectators };
            member.serve(out, game, live_from, &mut commons.chunk);
            is_catching_up |= member.assured > assured;
        }
        if newest / TICKS_PER_SAMPLE > before / TICKS_PER_SAMPLE {
            let players = self.members.iter().filter(|member| member.seat.is_some());
            let timings = players.filter_map(|member| out.timing(member.peer()));
            timings.for_each(|(rtt, _)| commons.stats.count_round_trip(rtt));
        }
        if let Some(recording) = &mut self.recording {
            recording.add_frames(out.cx, game.history.after(before..newest));
        }
        if game.delay > 0 {
            let shown = game.ticks_for(None);
            self.release_delayed(out, shown);
        }
        if is_catching_up || self.has_spectators_behind() {
            self.stay_open(out);
        }
        if let Some(cause) = end {
            self.end(out, commons, cause);
        }
    }

    /// Gives the spectators the messages from before `tick`, and then the news that is due.
    fn release_delayed(&mut self, out: &mut Outlet<'_>, tick: u32) {
        self.release_messages(out, tick);
        if let Some(game) = &self.game {
            self.members.iter_mut().for_each(|member| game.tell_news(out, member));
        }
    }

    fn has_spectators_behind(&self) -> bool {
        let is_delayed = |game: &Game| game.newest_for(None) < game.history.newest();
        !self.spectators.is_empty() && self.game.as_ref().is_some_and(is_delayed)
    }

    /// Puts off closing after the match, for a member who is still getting its frames.
    fn stay_open(&mut self, out: &Outlet<'_>) {
        if let Some(ended_at) = self.ended_at {
            let LockstepConfig { empty_timeout, spectator_delay, .. } = out.cx.config.lockstep;
            let latest = ended_at + spectator_delay + LONGEST_CATCH_UP;
            self.close_at = self.close_at.max(latest.min(out.cx.now + empty_timeout));
        }
    }

    fn judge(&mut self, out: &mut Outlet<'_>, commons: &mut Commons) {
        let Some(game) = &mut self.game else { return };
        let verdict = game.referee.poll_verdict(out.cx.now, self.present);
        if let Some(schema::Desync { frame, seats }) = verdict {
            commons.stats.desyncs += 1;
            game.first_desync = game.first_desync.or(verdict);
            for member in self.members.iter_mut().filter(|it| frame <= game.newest_for(it.seat)) {
                out.send_reliably(member.peer(), &Down { desync: verdict, ..Down::default() });
                member.knows_desync = true;
            }
            let info = MatchInfo { frame, seats, ..self.info() };
            info.report(out.cx, EventKind::Desync, PeerId(0));
        }
        let ballot = self.game.as_ref().map(|game| &game.ballot).filter(|it| !it.is_empty());
        if let Some(cause) = ballot.and_then(|ballot| ballot.verdict(self.voters(out.cx.now))) {
            self.end(out, commons, cause);
        }
    }

    /// Stops the frames. Members stay for a while, to get the last ones.
    #[cold]
    pub fn end(&mut self, out: &mut Outlet<'_>, commons: &mut Commons, cause: MatchEnd) {
        if self.has_ended() {
            return;
        }
        self.ended_at = Some(out.cx.now);
        commons.ended_rooms += 1;
        let Some(game) = &mut self.game else { return self.close_at = out.cx.now };
        let (last_frame, claims) = (game.history.newest(), game.ballot.take());
        let end = game.end.insert(schema::End { last_frame, cause: cause as u32, claims }).clone();
        commons.stats.matches_ended[cause as usize - 1] += 1;
        self.close_at = out.cx.now + out.cx.config.lockstep.empty_timeout;
        self.members.iter_mut().for_each(|member| game.tell_news(out, member));
        if let Some(recording) = self.recording.take() {
            recording.finish(out.cx, &end);
        }
        // The host's game needs to know whose seats the result speaks of.
        let players = self.line_up(0).players;
        MatchInfo { players, ..self.info() }.ended(end).report(
            out.cx,
            EventKind::MatchEnded,
            PeerId(0),
        );
    }

    pub fn end_for_good(&mut self, out: &mut Outlet<'_>, commons: &mut Commons, cause: MatchEnd) {
        self.end(out, commons, cause);
        if let Some(game) = &mut self.game {
            game.delay = 0;
        }
        self.release_delayed(out, u32::MAX);
        if let Some(game) = &self.game {
            self.members.iter_mut().for_each(|member| member.send_rest(out, &game.history));
        }
    }

    /// Members are told `if_unplayed` if the match never started.
    pub fn close(mut self, out: &mut Outlet<'_>, commons: &mut Commons, if_unplayed: Reason) {
        let reason = if self.has_started() { Reason::MatchOver } else { if_unplayed };
        self.end_for_good(out, commons, MatchEnd::Abandoned);
        self.members.iter().for_each(|member| out.disconnect(member.peer(), reason.into()));
        self.info().report(out.cx, EventKind::RoomClosed, PeerId(0));
    }

    pub fn measure(&self, stats: &mut LockstepStats) {
        stats.rooms += 1;
        stats.running_matches += u32::from(self.has_started() && !self.has_ended());
        stats.players += self.present.count_ones();
        stats.spectators += self.spectators.len() as u32;
    }
}
