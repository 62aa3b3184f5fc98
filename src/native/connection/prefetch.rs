//! Fetching the parts of a cold connection that a packet needs, and no more.

use std::mem::offset_of;

use super::{Connection, Stage};
use crate::base::prefetch::{prefetch, prefetch_part};
use crate::base::stats::Stats;
use crate::native::outgoing::Outgoing;
use crate::native::session::Session;

/// Whether [`Connection::send`] is to be called, or a call that makes a packet at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sending {
    Queued,
    Alone,
}

impl Connection {
    /// The session follows the stage's tag.
    const SESSION: usize = offset_of!(Self, stage) + align_of::<Session>();

    /// What every packet needs. It comes first, as it says what else to fetch, and because the
    /// first touch has to find the page, which the CPU can do for several connections at once.
    #[inline(always)]
    pub fn prefetch_common(&self) {
        self.prefetch_counters();
        prefetch_part(self, offset_of!(Self, stage)..Self::SESSION + Session::COMMON_PART.end);
    }

    /// In place of [`Connection::prefetch_common`]. Finding the page takes so long that a few more
    /// lines come for free.
    #[inline(always)]
    pub fn prefetch_for_batch(&self) {
        self.prefetch_counters();
        let end = Self::SESSION + Session::ARRIVAL_PART.end;
        prefetch_part(self, offset_of!(Self, peer)..end);
    }

    /// Usually few enough lines to arrive while the packet before is handled.
    #[inline(always)]
    pub fn prefetch_for_arrival(&self) {
        let Stage::Open(session) = &self.stage else { return };
        session.prefetch_opener();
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
            prefetch_part(self, offset_of!(Self, peer)..offset_of!(Self, stage));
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
    pub(super) fn prefetch_for_tidying(&self) {
        self.outgoing.prefetch_lanes();
        prefetch_part(self, offset_of!(Self, stats)..offset_of!(Self, player_id));
        if let Stage::Open(session) = &self.stage {
            session.prefetch_recovery();
        }
    }

    #[inline(always)]
    fn prefetch_counters(&self) {
        let end = offset_of!(Self, stats) + offset_of!(Stats, packets_lost);
        prefetch_part(self, offset_of!(Self, outgoing) + Outgoing::FLAG_OFFSET..end);
    }
}
