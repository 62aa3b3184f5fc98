//! Receipts for unreliable messages, which follow the fate of their packets.

use rustc_hash::FxHashMap;

use crate::base::event::{EventKind, Events};
use crate::base::message::Message;

#[derive(Debug)]
struct Watch {
    message: Message,
    pieces_in_flight: u32,
    is_fully_sent: bool,
}

/// The messages whose receipt is still owed.
#[derive(Debug, Default)]
pub struct Watches {
    open: FxHashMap<u64, Watch>,
    started: u64,
}

impl Watches {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn start(&mut self, message: Message) -> u64 {
        self.started += 1;
        self.open
            .insert(self.started, Watch { message, pieces_in_flight: 0, is_fully_sent: false });
        self.started
    }

    pub fn handle_sent(&mut self, id: u64, is_last_piece: bool) {
        if let Some(watch) = self.open.get_mut(&id) {
            watch.pieces_in_flight += 1;
            watch.is_fully_sent = is_last_piece;
        }
    }

    pub fn handle_acked(&mut self, id: u64, events: &mut Events) {
        let Some(watch) = self.open.get_mut(&id) else { return };
        watch.pieces_in_flight -= 1;
        if watch.pieces_in_flight == 0 && watch.is_fully_sent {
            self.close(id, EventKind::Delivered, events);
        }
    }

    pub fn close(&mut self, id: u64, outcome: EventKind, events: &mut Events) {
        if let Some(watch) = self.open.remove(&id) {
            events.push_receipt(outcome, &watch.message);
        }
    }

    pub fn abandon(self, events: &mut Events) {
        self.open.values().for_each(|watch| events.push_receipt(EventKind::Lost, &watch.message));
    }
}
