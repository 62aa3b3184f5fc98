//! What a connection asks of its session in order to test a path, and to change to another.

use std::time::Duration;

use super::mtu::SAFE_SIZE;
use super::{AckOutcome, SentFrame, Session};
use crate::base::datagrams::{Datagrams, Path};
use crate::base::stats::Stats;
use crate::base::time::Time;
use crate::native::codec::Writer;
use crate::native::frame;
use crate::native::packet::{AckHold, DataHeader, TAG_SIZE};

impl Session {
    /// Carries on along `path` as a new connection would, and asks for an ack at once.
    pub fn move_to(
        &mut self,
        now: Time,
        path: Path,
        rtt_guess: Duration,
        mut report: impl FnMut(SentFrame, AckOutcome),
    ) {
        self.packet_size = self.limits.max_packet_size as u16;
        self.recovery.restart(now, self.packet_size(), rtt_guess, &mut report);
        self.recovery.is_lossless = path.is_lossless();
        self.is_blocked &= path.stream == self.path.stream;
        (self.path, self.last_asked, self.is_settled) = (path, None, false);
    }

    /// When the path will have answered nothing for `span`, and for three packets.
    pub fn stalled_at(&self, span: Duration) -> Time {
        if self.is_settled { Time::NEVER } else { self.recovery.stalled_at(span) }
    }

    /// Asks for an ack at once, in a packet that is too small for any path to drop.
    pub fn ping(&mut self, now: Time, datagrams: &mut Datagrams, stats: &mut Stats) {
        self.send(now, datagrams, stats, &mut Vec::new(), |draft| draft.want_ack(AckHold::None));
    }

    /// Asks the server for a challenge on another path, with a packet that any usable path carries.
    pub fn probe_path(&mut self, path: &Path, datagrams: &mut Datagrams, stats: &mut Stats) {
        self.send_padded(path, SAFE_SIZE, datagrams, stats);
    }

    /// Sends a probe of the packet size if one is due. A packet that asks for an ack must follow.
    pub fn probe_size(&mut self, now: Time, datagrams: &mut Datagrams, stats: &mut Stats) -> bool {
        let Some(size) = self.recovery.mtu.poll_probe(now, self.next_number) else {
            return false;
        };
        self.send_padded(&{ self.path }, size, datagrams, stats);
        true
    }

    fn send_padded(
        &mut self,
        path: &Path,
        size: u16,
        datagrams: &mut Datagrams,
        stats: &mut Stats,
    ) {
        let padding = usize::from(size) - DataHeader::SIZE - TAG_SIZE;
        self.send_bare(path, datagrams, stats, |writer| {
            (0..padding).for_each(|_| frame::write_ping(writer))
        });
    }

    /// Sends a packet that holds only what `fill` writes, and whose loss will not count.
    pub fn send_bare(
        &mut self,
        path: &Path,
        datagrams: &mut Datagrams,
        stats: &mut Stats,
        fill: impl FnOnce(&mut Writer<'_>),
    ) {
        let packet = datagrams.reserve(self.limits.max_packet_size as usize);
        let mut writer = Writer::new(&mut packet[DataHeader::SIZE..]);
        fill(&mut writer);
        let size = DataHeader::SIZE + writer.len() + TAG_SIZE;
        self.seal(&mut packet[..size], AckHold::Forever, false, false);
        datagrams.commit(path, size);
        stats.count_sent(size);
    }
}
