//! Receipts for unreliable messages, which follow the fate of their packets.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::repair::Plan;
use crate::base::event::{EventKind, Events};
use crate::base::message::Message;
use crate::native::packet::AckHold;
use crate::native::session::{AckOutcome, Draft, SentFrame};

/// One block of a message's erasure code. A message without repair is one block with none to spare.
#[derive(Clone, Copy, Debug)]
struct Block {
    /// The pieces sent, less the pieces and repair symbols acknowledged.
    needed: i32,
    /// The repair symbols planned, less the pieces and repair symbols lost.
    spare: i32,
}

#[derive(Debug)]
struct Watch {
    message: Message,
    blocks: SmallVec<[Block; 2]>,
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

    pub fn start(&mut self, message: Message, plan: Option<Plan>) -> u64 {
        let (blocks, rows) = plan.map_or((1, 0), |plan| (plan.layout.blocks, plan.rows));
        let blocks = smallvec![Block { needed: 0, spare: rows as i32 }; blocks];
        self.started += 1;
        self.open.insert(self.started, Watch { message, blocks, is_fully_sent: false });
        self.started
    }

    /// Has the fate of a packet reported to a watch.
    pub fn follow(draft: &mut Draft<'_>, id: u64, block: usize) {
        draft.sent_frames.push(SentFrame::Watched { id, block: block as u8 });
        draft.is_watched = true;
        draft.want_ack(AckHold::Short);
    }

    /// `draft` holds the message or a piece of it.
    pub fn handle_sent(&mut self, draft: &mut Draft<'_>, id: u64, block: usize, is_last: bool) {
        Self::follow(draft, id, block);
        if let Some(watch) = self.open.get_mut(&id) {
            watch.blocks[block].needed += 1;
            watch.is_fully_sent = is_last;
        }
    }

    pub fn handle_outcome(
        &mut self,
        id: u64,
        block: usize,
        outcome: AckOutcome,
        events: &mut Events,
    ) {
        let Some(Watch { blocks, is_fully_sent, .. }) = self.open.get_mut(&id) else { return };
        match outcome {
            AckOutcome::Acked => blocks[block].needed -= 1,
            AckOutcome::Lost => blocks[block].spare -= 1,
            _ => {}
        }
        if outcome == AckOutcome::Discarded || blocks[block].spare < 0 {
            self.close(id, EventKind::Lost, events);
        } else if *is_fully_sent && blocks.iter().all(|block| block.needed <= 0) {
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
