//! What the game has been told of its server, so that it hears only of changes.

use crate::base::event::{Event, EventKind, Events};
use crate::base::peer::PeerId;
use crate::base::reason::CloseReason;
use crate::base::report::Report;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Told {
    #[default]
    Nothing,
    Available,
    Silent,
    Reconnecting,
}

#[derive(Default)]
pub struct News {
    told: Told,
    /// The wire's own view, which a missing network can overrule.
    is_silent: bool,
}

impl News {
    pub fn assume_connected(&mut self, events: &mut Events, peer: PeerId) {
        self.told = Told::Available;
        events.raise(peer, Report::Connected { player_id: 0, payload: &[] });
    }

    /// Says whether the game hears of it as a reconnect.
    pub fn handle_connected(&mut self, events: &mut Events, event: Event, data: &[u8]) -> bool {
        self.is_silent = false;
        let told = std::mem::replace(&mut self.told, Told::Available);
        match told {
            Told::Nothing => events.push(event, data),
            Told::Available => {}
            Told::Silent | Told::Reconnecting => events.raise(event.peer, Report::Reconnected),
        }
        matches!(told, Told::Silent | Told::Reconnecting)
    }

    /// It is news after a silence too, as messages may be lost only from here on.
    pub fn handle_lost(&mut self, events: &mut Events, peer: PeerId, close: &CloseReason) {
        if matches!(self.told, Told::Available | Told::Silent) {
            self.told = Told::Reconnecting;
            events.raise(peer, Report::Reconnecting(close));
        }
    }

    /// Takes a connection's own `Available` or `Unavailable`.
    pub fn handle_silence(&mut self, events: &mut Events, event: Event, data: &[u8]) {
        self.is_silent = event.kind == EventKind::Unavailable;
        if self.changes_to(self.is_silent) {
            events.push(event, data);
        }
    }

    pub fn handle_reachable(&mut self, events: &mut Events, peer: PeerId, is_reachable: bool) {
        if self.changes_to(self.is_silent || !is_reachable) {
            events.raise(
                peer,
                if is_reachable { Report::Available } else { Report::Unavailable(None) },
            );
        }
    }

    fn changes_to(&mut self, is_silent: bool) -> bool {
        let (from, to) = if is_silent {
            (Told::Available, Told::Silent)
        } else {
            (Told::Silent, Told::Available)
        };
        let is_news = self.told == from;
        if is_news {
            self.told = to;
        }
        is_news
    }
}
