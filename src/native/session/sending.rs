//! Filling, numbering and sealing a packet.

use std::time::Duration;

use super::{SentFrame, Session, mtu};
use crate::base::datagrams::Datagrams;
use crate::base::stats::Stats;
use crate::base::time::{Time, millis};
use crate::native::codec::Writer;
use crate::native::frame;
use crate::native::packet::{AckHold, DataHeader, TAG_SIZE};

/// After this many packets that wanted no ack, one asks for it, so that our acks can shrink.
const MAX_UNTRACKED_RUN: u8 = 32;
/// After a pause this long no next packet is expected soon to reveal a loss.
const SPARSE_TRAFFIC: Duration = millis(100);

/// A packet being filled.
pub struct Draft<'a> {
    pub writer: Writer<'a>,
    pub sent_frames: &'a mut Vec<SentFrame>,
    /// The most urgent that any frame so far has asked for.
    pub ack_hold: AckHold,
    pub is_watched: bool,
    pub is_resend: bool,
    pub has_copies: bool,
}

impl Draft<'_> {
    pub fn want_ack(&mut self, hold: AckHold) {
        self.ack_hold = self.ack_hold.max(hold);
    }
}

impl Session {
    /// Sends one packet: an ack if one is of use, then whatever `fill` adds.
    pub fn send(
        &mut self,
        now: Time,
        datagrams: &mut Datagrams,
        stats: &mut Stats,
        sent_frames: &mut Vec<SentFrame>,
        fill: impl FnOnce(&mut Draft<'_>),
    ) {
        let packet = datagrams.reserve(self.packet_size());
        sent_frames.clear();
        let writer = Writer::new(&mut packet[DataHeader::SIZE..self.packet_size() - TAG_SIZE]);
        let mut draft = Draft {
            writer,
            sent_frames,
            ack_hold: AckHold::Forever,
            is_watched: false,
            is_resend: false,
            has_copies: false,
        };
        let ack_end = self.acks.write(now, &mut draft.writer).unwrap_or(0);
        self.acks.handle_sent();
        fill(&mut draft);
        if draft.writer.len() == 0 {
            frame::write_ping(&mut draft.writer);
        }

        let size = DataHeader::SIZE + draft.writer.len() + TAG_SIZE;
        let ack_hold = self.adjust_hold(now, draft.ack_hold, size);
        // The counter is on a cache line that other packets leave cold.
        if draft.is_resend {
            stats.resends += 1;
        }
        let Draft { is_watched, has_copies, .. } = draft;
        let number = self.seal(&mut packet[..size], ack_hold, is_watched, has_copies);
        datagrams.commit(&self.path, size);
        stats.count_sent(size);
        if ack_hold == AckHold::Forever {
            self.untracked_run += 1;
        } else {
            (self.untracked_run, self.last_asked, self.is_settled) = (0, Some(now), false);
            self.recovery.handle_sent(
                now,
                number,
                size,
                (ack_hold, has_copies),
                (ack_end, sent_frames),
            );
        }
    }

    /// Numbers and seals a packet whose frames are in place, and returns its number.
    #[cfg_attr(not(target_os = "emscripten"), inline(always))]
    pub(super) fn seal(
        &mut self,
        packet: &mut [u8],
        ack_hold: AckHold,
        watched: bool,
        has_copies: bool,
    ) -> u64 {
        let (number, connection) = (self.next_number, self.remote_id);
        let fields =
            DataHeader { ack_hold, watched, has_copies, connection, number: number as u16 };
        let (header, body) = packet.split_at_mut(DataHeader::SIZE);
        header.copy_from_slice(&fields.encode());
        self.sealer.seal(number, header, body);
        self.next_number += 1;
        number
    }

    fn adjust_hold(&self, now: Time, wanted: AckHold, size: usize) -> AckHold {
        let is_sparse = self.last_asked.is_none_or(|last| now - last > SPARSE_TRAFFIC);
        // A packet that wants no ack leaves `recovery` cold.
        let fills_window = || {
            self.recovery.in_flight + size >= self.recovery.congestion.window
                || self.is_page_full(size + self.packet_size())
        };
        match wanted {
            AckHold::Forever if self.untracked_run >= MAX_UNTRACKED_RUN => AckHold::Long,
            // Or its being too large for the path would go unnoticed.
            AckHold::Forever if size > mtu::SAFE_SIZE.into() => AckHold::Long,
            AckHold::Long | AckHold::Short if fills_window() => AckHold::None,
            AckHold::Short if is_sparse || self.needs_prompt_ack(now) => AckHold::None,
            other => other,
        }
    }
}
