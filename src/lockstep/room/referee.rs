//! Compares the players' checksums, and names the first frame that differs.

use std::collections::VecDeque;
use std::time::Duration;

use crate::base::time::Time;
use crate::lockstep::schema::Desync;

/// Checksums of older frames are ignored.
pub const REMEMBERED_FRAMES: u32 = 1024;
/// How long a verdict waits for the seats that have not reported the frame.
const PATIENCE: Duration = Duration::from_secs(2);

/// A checksum, and the seats that reported it.
#[derive(Clone, Copy, Debug, Default)]
struct Camp {
    checksum: u64,
    seats: u64,
}

#[derive(Debug)]
struct Dispute {
    frame: u32,
    /// Those who differ from the first report.
    dissent: Vec<Camp>,
    deadline: Time,
}

#[derive(Debug, Default)]
pub struct Referee {
    /// The first report for each frame after `forgotten`.
    first_reports: VecDeque<Camp>,
    forgotten: u32,
    dispute: Option<Dispute>,
    /// Seats that have been named. Every later checksum of theirs would differ too.
    named: u64,
}

impl Referee {
    /// `frame` is at most `newest`.
    pub fn handle_checksum(
        &mut self,
        now: Time,
        newest: u32,
        seat: u32,
        frame: u32,
        checksum: u64,
    ) {
        let disputed = self.dispute.as_ref().map_or(u32::MAX, |dispute| dispute.frame);
        let stale = newest
            .saturating_sub(REMEMBERED_FRAMES)
            .min(disputed - 1)
            .saturating_sub(self.forgotten);
        self.first_reports.drain(..self.first_reports.len().min(stale as usize));
        self.forgotten += stale;
        let bit = 1 << seat;
        let Some(index) = frame.checked_sub(self.forgotten + 1).filter(|_| self.named & bit == 0)
        else {
            return;
        };
        let index = index as usize;
        self.first_reports.resize(self.first_reports.len().max(index + 1), Camp::default());

        let first = &mut self.first_reports[index];
        first.seats &= !(self.named | bit);
        if first.seats == 0 || first.checksum == checksum {
            *first = Camp { checksum, seats: first.seats | bit };
            return;
        }
        if frame < disputed {
            let deadline = self.dispute.as_ref().map_or(now + PATIENCE, |dispute| dispute.deadline);
            self.dispute = Some(Dispute { frame, dissent: Vec::new(), deadline });
        }
        if let Some(Dispute { dissent, .. }) =
            self.dispute.as_mut().filter(|dispute| dispute.frame == frame)
        {
            dissent.retain_mut(|camp| {
                camp.seats &= !bit;
                camp.seats != 0
            });
            match dissent.iter_mut().find(|camp| camp.checksum == checksum) {
                Some(camp) => camp.seats |= bit,
                None => dissent.push(Camp { checksum, seats: bit }),
            }
        }
    }

    /// A player who comes back may have rebuilt its state.
    pub fn handle_rejoin(&mut self, seat: u32) {
        if self.named & 1 << seat != 0 {
            self.first_reports.iter_mut().for_each(|camp| camp.seats &= !(1 << seat));
        }
        self.named &= !(1 << seat);
    }

    pub fn poll_deadline(&self) -> Time {
        self.dispute.as_ref().map_or(Time::NEVER, |dispute| dispute.deadline)
    }

    /// The verdict, once the `present` seats have all reported the disputed frame. Seats report in
    /// order, so by then no earlier frame can differ.
    pub fn poll_verdict(&mut self, now: Time, present: u64) -> Option<Desync> {
        let Dispute { frame, dissent, deadline } = self.dispute.as_ref()?;
        let camps =
            dissent.iter().chain(self.first_reports.get((frame - self.forgotten - 1) as usize));
        let reported = camps.clone().fold(0, |seats, camp| seats | camp.seats);
        if present & !self.named & !reported != 0 && now < *deadline {
            return None;
        }
        let most = camps.clone().map(|camp| camp.seats.count_ones()).max()?;
        let mut largest = camps.filter(|camp| camp.seats.count_ones() == most);
        let majority =
            largest.next().filter(|_| largest.next().is_none()).map_or(0, |camp| camp.seats);
        let desync = Desync { frame: *frame, seats: reported & !majority };
        (self.named, self.dispute) = (self.named | desync.seats, None);
        Some(desync).filter(|desync| desync.seats != 0)
    }
}
