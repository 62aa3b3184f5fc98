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

/// The reports for a frame that differ from its first.
#[derive(Debug)]
struct Dispute {
    frame: u32,
    dissent: Vec<Camp>,
    deadline: Time,
}

#[derive(Debug, Default)]
pub struct Referee {
    /// The first report for each frame after `forgotten`.
    first_reports: VecDeque<Camp>,
    forgotten: u32,
    /// In the order of their frames, which are among those of `first_reports`.
    disputes: VecDeque<Dispute>,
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
        let disputed = self.disputes.front().map_or(u32::MAX, |dispute| dispute.frame);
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
        let place = self.disputes.binary_search_by_key(&frame, |dispute| dispute.frame);
        if first.checksum == checksum || (first.seats == 0 && place.is_err()) {
            *first = Camp { checksum, seats: first.seats | bit };
            return;
        }
        let dispute = Dispute { frame, dissent: Vec::new(), deadline: now + PATIENCE };
        let (Ok(at) | Err(at)) = place.inspect_err(|&at| self.disputes.insert(at, dispute));
        let dissent = &mut self.disputes[at].dissent;
        match dissent.iter_mut().find(|camp| camp.checksum == checksum) {
            Some(camp) => camp.seats |= bit,
            None => dissent.push(Camp { checksum, seats: bit }),
        }
    }

    /// A player who comes back may have rebuilt its state, and reports its frames again.
    pub fn handle_rejoin(&mut self, seat: u32) {
        self.named &= !(1 << seat);
        self.withdraw(1 << seat);
    }

    fn withdraw(&mut self, seats: u64) {
        self.first_reports.iter_mut().for_each(|camp| camp.seats &= !seats);
        for Dispute { dissent, .. } in &mut self.disputes {
            dissent.iter_mut().for_each(|camp| camp.seats &= !seats);
            dissent.retain(|camp| camp.seats != 0);
        }
    }

    pub fn poll_deadline(&self) -> Time {
        self.disputes.front().map_or(Time::NEVER, |dispute| dispute.deadline)
    }

    /// The next verdict, once the `present` seats have all reported its frame. Seats report in
    /// order, so by then no earlier frame can differ.
    pub fn poll_verdict(&mut self, now: Time, present: u64) -> Option<Desync> {
        loop {
            let &Dispute { frame, ref dissent, deadline } = self.disputes.front()?;
            let camps =
                dissent.iter().chain(self.first_reports.get((frame - self.forgotten - 1) as usize));
            let reported = camps.clone().fold(0, |seats, camp| seats | camp.seats);
            if present & !self.named & !reported != 0 && now < deadline {
                return None;
            }
            let most = camps.clone().map(|camp| camp.seats.count_ones()).max();
            let mut largest = camps.filter(|camp| Some(camp.seats.count_ones()) == most);
            let majority =
                largest.next().filter(|_| largest.next().is_none()).map_or(0, |camp| camp.seats);
            let seats = reported & !majority;
            self.disputes.pop_front();
            if seats != 0 {
                self.named |= seats;
                self.withdraw(seats);
                return Some(Desync { frame, seats });
            }
        }
    }
}
