//! The receipts that the wire still owes, so that they can be ended even if it fails.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::base::event::{Event, EventKind, Events};
use crate::base::message::Message;
use crate::base::peer::PeerId;

/// The send queues bound it. A game may use one receipt for several messages, so each has a count.
#[derive(Debug, Default)]
pub struct OpenReceipts(FxHashMap<(PeerId, u32), (Message, u32)>);

impl OpenReceipts {
    pub fn open(&mut self, message: &Message) {
        self.0.entry((message.peer, message.receipt)).or_insert((*message, 0)).1 += 1;
    }

    pub fn close(&mut self, event: &Event) {
        let key = (event.peer, event.receipt);
        if let Some((message, count @ 2..)) = self.0.remove(&key) {
            self.0.insert(key, (message, count - 1));
        }
    }

    pub fn abandon(&mut self, events: &mut Events) {
        // A heap sorts with far less code than a slice does.
        let open = std::mem::take(&mut self.0);
        for key in open.keys().collect::<BinaryHeap<_>>().into_sorted_vec() {
            let (message, count) = open[key];
            (0..count).for_each(|_| events.push_receipt(EventKind::Lost, &message));
        }
    }

    pub fn trim(&mut self) {
        self.0.shrink_to((self.0.capacity() / 2).max(1024).max(self.0.len() * 4));
    }
}
