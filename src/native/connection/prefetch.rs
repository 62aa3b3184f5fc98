//! Fetching the parts of a cold connection that a packet needs, and no more.

use std::mem::offset_of;

use super::{Connection, Stage};
use crate::base::prefetch::{prefetch, prefetch_part};
use crate::base::stats::Stats;
use crate::native::outgoing::Outgoing;
use crate::native::session::Session;

/// Which of [`Connection::send`] and [`Connection::send_alone`] is to be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sending {
    Queued,
    Alone,
}

impl Connection {
    /// What every packet needs. It comes first, as it says what else to fetch, and because the
    /// first touch has to find the page, which the CPU can do for several connections at once.
    #[inline(always)]
    pub fn prefetch_common(&self) {
        let counters_end = offset_of!(Self, stats) + offset_of!(Stats, packets_lost);
        prefetch_part(self, offset_of!(Self, outgoing) + Outgoing::FLAG_OFFSET..counters_end);
        // The session follows the stage's tag.
        let stage = offset_of!(Self, stage);
        prefetch_part(self, stage..stage + align_of::<Session>() + Session::COMMON_PART.end);
    }

    #[inline(always)]
    pub fn prefetch_for_arrival(&self) {
        let Stage::Open(session) = &self.stage else { return };
        session.prefetch_opener();
        self.prefetch_incoming();
        if !session.is_settled() {
            session.prefetch_recovery();
        }
        if !self.outgoing.is_empty() {
            prefetch(&self.outgoing);
        }
    }

    #[inline(always)]
    pub fn prefetch_for(&self, sending: Sending) {
        let Stage::Open(session) = &self.stage else { return };
        session.prefetch_sealer();
        if sending == Sending::Queued {
            prefetch(&self.outgoing);
            self.prefetch_incoming();
        }
        if sending == Sending::Queued || !session.is_settled() {
            session.prefetch_recovery();
        }
    }

    /// The last stage, as the ones before have fetched the way to the lanes.
    #[inline(always)]
    pub fn prefetch_lanes_for_arrival(&self) {
        self.incoming.prefetch_lanes();
        if !self.outgoing.is_empty() {
            self.outgoing.prefetch_lanes();
        }
    }

    #[inline(always)]
    pub fn prefetch_lanes_for_send(&self) {
        self.outgoing.prefetch_lanes();
    }

    #[inline(always)]
    fn prefetch_incoming(&self) {
        prefetch_part(self, offset_of!(Self, peer)..offset_of!(Self, stage));
    }
}
