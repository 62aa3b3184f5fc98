//! Refusing reliable data that flow control has allowed, and being refused.
//!
//! Credit cannot be taken back. So an end that is short of memory, or whose game has disconnected,
//! leaves such packets unacknowledged, and tells its peer not to go on resending them.

use std::time::Duration;

use super::{Connection, Ending};
use crate::base::reason::Reason;
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::native::frame::Intake;

/// A paused sender tries again after this long, in case word of the end of the pause was lost.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// Made when either end first refuses, or memory is short.
#[derive(Debug)]
pub struct Pauses {
    /// What the peer has been told last, or is to be told.
    ours: Intake,
    is_due: bool,
    /// When to resume sending to a peer that has paused us.
    resume_at: Time,
    /// When reliable data last came while memory was short.
    offered_at: Time,
}

impl Pauses {
    pub fn is_due(&self) -> bool {
        self.is_due
    }

    pub fn take_due(&mut self) -> Option<Intake> {
        std::mem::take(&mut self.is_due).then_some(self.ours)
    }
}

impl Connection {
    fn pauses(&mut self, now: Time) -> &mut Pauses {
        self.pauses.get_or_insert_with(|| {
            let (ours, resume_at) = (Intake::Open, Time::NEVER);
            Box::new(Pauses { ours, is_due: false, resume_at, offered_at: now })
        })
    }

    fn intake(&self, cx: &mut Context) -> Intake {
        let (unpolled, unfinished) = self.incoming.reliable_bytes();
        if self.ending.is_some() {
            Intake::Ended
        } else if self.peer.is_guest() {
            // It holds little, and must take no player's upload slot.
            Intake::Open
        } else if unpolled > cx.receive_allowance {
            Intake::Paused
        } else if unfinished <= cx.receive_allowance {
            cx.upload_slots.release(self.peer);
            Intake::Open
        } else if cx.upload_slots.take(cx.now, self.peer) {
            Intake::Open
        } else {
            Intake::Paused
        }
    }

    /// Decides on a frame of reliable data that has come.
    #[inline]
    pub(super) fn takes_reliable(&mut self, cx: &mut Context) -> bool {
        if self.ending.is_none() && !cx.is_short_of_memory() {
            return true;
        }
        let ours = self.intake(cx);
        let pauses = self.pauses(cx.now);
        (pauses.ours, pauses.is_due, pauses.offered_at) = (ours, ours != Intake::Open, cx.now);
        ours == Intake::Open
    }

    pub(super) fn handle_intake(&mut self, now: Time, theirs: Intake) {
        if let (Intake::Ended, Some(Ending::Draining(drain))) = (theirs, self.ending.as_deref_mut())
        {
            drain.hasten(now);
        }
        self.stage.session().into_iter().for_each(|session| session.handle_refusal(now));
        self.pauses(now).resume_at = if theirs == Intake::Open { now } else { now + LONGEST_PAUSE };
    }

    /// Ends the pauses that are over, and returns when to look again. It fails for a peer that keeps
    /// scarce memory for a message that it does not go on with.
    #[cold]
    pub(super) fn poll_pauses(&mut self, cx: &mut Context) -> Result<Time, Reason> {
        let is_hoarding = self.incoming.reliable_bytes().1 > cx.receive_allowance;
        let is_reopened =
            self.pauses(cx.now).ours == Intake::Paused && self.intake(cx) == Intake::Open;
        let pauses = self.pauses(cx.now);
        if is_hoarding && cx.now >= pauses.offered_at + cx.config.timeout.max(2 * LONGEST_PAUSE) {
            return Err(Reason::MemoryLimit);
        }
        if is_reopened {
            (pauses.ours, pauses.is_due) = (Intake::Open, true);
        }
        if cx.now >= pauses.resume_at {
            pauses.resume_at = Time::NEVER;
        }
        let resume_at = pauses.resume_at;
        let is_needed = is_hoarding || pauses.is_due || pauses.ours != Intake::Open;
        self.pauses.take_if(|_| !is_needed && resume_at == Time::NEVER);
        self.outgoing.set_paused(resume_at != Time::NEVER);
        Ok(resume_at)
    }
}
