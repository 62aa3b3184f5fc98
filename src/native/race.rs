//! Opening a stream to a server whose UDP does not answer.
//!
//! An open stream proves that the network and the server are alive. UDP then gets a last burst of
//! probes, so that mere loss never drives a client off it.

use std::net::SocketAddr;
use std::time::Duration;

use crate::base::carrier::PathEvent;
use crate::base::datagrams::Path;
use crate::base::peer::PeerId;
use crate::base::reason::Reason;
use crate::base::stream::StreamId;
use crate::base::time::{Time, millis};
use crate::base::wire::Context;

/// How long UDP, and then each address, has to itself, as in RFC 8305.
pub const HEAD_START: Duration = millis(250);
/// The waits before an address is dialled again, while a dial hangs and after one has failed.
const REDIAL_INTERVAL: Duration = millis(1000);
const RETRY_INTERVAL: Duration = millis(500);
/// Besides one for each address.
const MAX_REDIALS_AT_ONCE: usize = 3;
const LAST_CHANCE: Duration = millis(192);
const LONGEST_RTT: Duration = millis(1000);

pub enum Step {
    Wait(Time),
    /// Send this UDP address something that must be answered, and ask again at that time.
    Probe(SocketAddr, Time),
    /// UDP has had its chance.
    Won(Path),
}

struct Opened {
    path: Path,
    probes_left: u32,
    next_at: Time,
    rtt: Duration,
}

pub struct Race {
    owner: PeerId,
    /// How many probes UDP gets.
    pub probes: u32,
    /// The streams that are being opened, oldest first, and since when.
    opening: Vec<(Path, Time)>,
    opened: Option<Opened>,
    dials: usize,
    dial_at: Time,
    /// How many dials were refused outright.
    pub refusals: usize,
}

impl Race {
    pub fn new(owner: PeerId, probes: u32) -> Self {
        let (opening, opened, refusals) = Default::default();
        Self { owner, probes, opening, opened, dials: 0, dial_at: Time::START, refusals }
    }

    pub fn has_started(&self) -> bool {
        self.dials > 0
    }

    /// The stream, once it has won.
    pub fn winner(&self, now: Time) -> Option<Path> {
        let opened = self.opened.as_ref()?;
        (opened.probes_left == 0 && now >= opened.next_at).then_some(opened.path)
    }

    /// A generous guess at the round trip of the stream that has opened.
    pub fn rtt(&self) -> Duration {
        self.opened.as_ref().map_or(Duration::ZERO, |opened| opened.rtt)
    }

    /// Runs it. `servers` are never none.
    pub fn poll(&mut self, cx: &mut Context, servers: &[SocketAddr]) -> Step {
        if let Some(path) = self.winner(cx.now) {
            return Step::Won(path);
        }
        match &mut self.opened {
            Some(opened) if cx.now < opened.next_at => Step::Wait(opened.next_at),
            Some(opened) => {
                opened.probes_left -= 1;
                let is_last = opened.probes_left == 0;
                opened.next_at =
                    cx.now + if is_last { opened.rtt } else { LAST_CHANCE / self.probes };
                Step::Probe(opened.path.remote, opened.next_at)
            }
            None => {
                if cx.now >= self.dial_at {
                    self.dial(cx, servers);
                }
                Step::Wait(self.dial_at)
            }
        }
    }

    fn dial(&mut self, cx: &mut Context, servers: &[SocketAddr]) {
        if self.opening.len() >= servers.len() + MAX_REDIALS_AT_ONCE {
            cx.close_stream(&self.opening.remove(0).0);
        }
        let path = cx.open_stream(self.owner, servers[self.dials % servers.len()]);
        self.opening.push((path, cx.now));
        self.dials += 1;
        self.dial_at =
            cx.now + if self.dials < servers.len() { HEAD_START } else { REDIAL_INTERVAL };
    }

    pub fn handle_event(&mut self, cx: &mut Context, id: StreamId, event: PathEvent) {
        let index = self.opening.iter().position(|(path, _)| path.stream == Some(id));
        match (event, index.map(|index| self.opening.remove(index))) {
            (PathEvent::Opened, Some((path, since))) => {
                self.opening.drain(..).for_each(|(loser, _)| cx.close_stream(&loser));
                // Opening takes two round trips. A third more allows for jitter.
                let rtt = ((cx.now - since) * 2 / 3).min(LONGEST_RTT);
                self.opened = Some(Opened { path, probes_left: self.probes, next_at: cx.now, rtt });
            }
            (PathEvent::Closed(reason), opening) => {
                let opened = self.opened.take_if(|opened| opened.path.stream == Some(id));
                if opening.is_some() || opened.is_some() {
                    self.dial_at = self.dial_at.min(cx.now + RETRY_INTERVAL);
                }
                self.refusals += usize::from(opening.is_some() && reason == Reason::Refused);
            }
            (_, opening) => self.opening.extend(opening),
        }
    }

    /// Closes its streams, but for one that a session has taken over, and makes ready for another race.
    pub fn end(&mut self, cx: &mut Context, kept: Option<StreamId>) {
        let opening = self.opening.iter().map(|(path, _)| path);
        let streams = opening.chain(self.opened.as_ref().map(|opened| &opened.path));
        streams.filter(|path| path.stream != kept).for_each(|path| cx.close_stream(path));
        *self = Self::new(self.owner, self.probes);
    }
}
