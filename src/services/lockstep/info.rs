//! The data of every lockstep event that is not a frame.

use prost::Message as _;

use super::schema::{MatchEvent, Start};
use super::settings::MatchSettings;
use crate::base::error::Error;
use crate::base::event::EventKind;
use crate::base::peer::PeerId;
use crate::base::report::Report;
use crate::base::wire::Context;

/// Why a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatchEnd {
    /// It reached its `max_frames`.
    Finished = 1,
    /// The host ended it.
    EndedByHost = 2,
    /// No player was connected for the host's `empty_timeout`.
    Abandoned = 3,
    /// Its history reached the host's `max_history_size`, or was the one to go at
    /// `max_total_history_size`.
    HistoryFull = 4,
    /// The host shut down.
    ShutDown = 5,
    /// Its replay stops before the end, as after a crash.
    CutShort = 6,
}

impl MatchEnd {
    /// A cause that a later version adds reads as the host's doing.
    pub(super) fn from_code(code: u32) -> Self {
        let known =
            [Self::Finished, Self::Abandoned, Self::HistoryFull, Self::ShutDown, Self::CutShort];
        known.into_iter().find(|&cause| cause as u32 == code).unwrap_or(Self::EndedByHost)
    }
}

/// A match, at the moment of an event. Sets of seats have bit *n* for seat *n*.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchInfo {
    /// The room's id.
    pub room: u64,
    /// The match's rules, with the seed that is in use.
    pub settings: MatchSettings,
    /// A client's own seat; on a host, that of the peer who joined. `None` for a spectator.
    pub seat: Option<u32>,
    /// For a start, each seat's player at that time, or 0.
    pub players: Vec<u64>,
    /// For a start, the frame before the first to come. For an end, the last frame. For a desync,
    /// the first frame that differs.
    pub frame: u32,
    /// For a start, the seats that are occupied at `frame`. For a desync, the seats that disagree
    /// with the largest group, or all of them if there is a tie.
    pub seats: u64,
    /// Set for an end.
    pub end: Option<MatchEnd>,
    /// The frames come from a replay.
    pub is_replay: bool,
    /// A saved recording's path, or why a recording failed.
    pub text: String,
}

impl MatchInfo {
    /// Reads the data of a lockstep event other than a frame or a dropped input.
    pub fn parse(data: &[u8]) -> Result<Self, Error> {
        let event = MatchEvent::decode(data).ok().filter(|event| event.settings.is_some());
        let event = event.ok_or_else(|| {
            Error::InvalidArgument("the data is not that of a match event".to_owned())
        })?;
        let MatchEvent { room, seat, players, frame, seats, is_replay, text, .. } = event;
        let settings = MatchSettings::decode(event.settings)?;
        let end = (event.end_cause != 0).then(|| MatchEnd::from_code(event.end_cause));
        Ok(Self { room, settings, seat, players, frame, seats, end, is_replay, text })
    }

    /// `None` unless a room could have sent it.
    #[cold]
    pub(super) fn from_start(start: Start) -> Option<Self> {
        let Start { room, seat, players, present: seats, .. } = start;
        let settings = MatchSettings::decode(start.settings).ok()?;
        let is_consistent = players.len() == settings.seats as usize
            && seats & !settings.all_seats() == 0
            && seat.is_none_or(|seat| seat < settings.seats);
        is_consistent.then(|| Self { room, settings, seat, players, seats, ..Self::default() })
    }

    #[cold]
    pub(crate) fn report(self, cx: &mut Context, kind: EventKind, peer: PeerId) {
        let Self { room, settings, seat, players, frame, seats, end, is_replay, text } = self;
        let (settings, end_cause) = (Some(settings.encode()), end.map_or(0, |cause| cause as u32));
        let data =
            MatchEvent { room, settings, seat, players, frame, seats, end_cause, is_replay, text };
        cx.events.raise(peer, Report::Match { kind, frame, info: &data.encode_to_vec() });
    }
}
