//! The inputs that a room has taken and not yet put into a frame.

use std::ops::Range;

use crate::base::prefetch::prefetch_ends;
use crate::lockstep::schema;

#[derive(Clone, Copy, Debug)]
struct Waiting {
    seat: u32,
    /// It goes into no frame before this one.
    target: u32,
    start: u32,
    size: u32,
}

#[derive(Debug, Default)]
pub struct Inputs {
    /// In the order of their seats, and of their coming within a seat.
    waiting: Vec<Waiting>,
    data: Vec<u8>,
    /// A bit for each seat that may have any.
    seats: u64,
    /// Those that stay behind, while a frame is being closed.
    kept: Vec<Waiting>,
    kept_data: Vec<u8>,
}

impl Inputs {
    pub fn prefetch(&self) {
        prefetch_ends(&self.waiting);
        prefetch_ends(&self.data);
    }

    /// Where a seat's inputs are in `waiting`.
    fn of_seat(&self, seat: u32) -> Range<usize> {
        // Usually the seat has none.
        if self.seats & 1 << seat == 0 { 0..0 } else { self.before(seat)..self.before(seat + 1) }
    }

    /// How many belong to lower seats.
    fn before(&self, seat: u32) -> usize {
        self.waiting.partition_point(|input| input.seat < seat)
    }

    /// How many of a seat's inputs are waiting.
    pub fn count(&self, seat: u32) -> u32 {
        self.of_seat(seat).len() as u32
    }

    /// How many of those are for `target`.
    pub fn count_aimed(&self, seat: u32, target: u32) -> u32 {
        self.waiting[self.of_seat(seat)].iter().filter(|input| input.target == target).count()
            as u32
    }

    pub fn discard(&mut self, seat: u32) {
        self.waiting.retain(|input| input.seat != seat);
    }

    pub fn push(&mut self, seat: u32, target: u32, data: &[u8]) {
        let input =
            Waiting { seat, target, start: self.data.len() as u32, size: data.len() as u32 };
        self.waiting.insert(self.before(seat + 1), input);
        self.seats |= 1 << seat;
        self.data.extend_from_slice(data);
    }

    /// The input goes into no frame before those of the seat's older ones.
    pub fn push_in_order(&mut self, seat: u32, target: u32, data: &[u8]) {
        let older = self.waiting[self.of_seat(seat)].last().map_or(0, |input| input.target);
        self.push(seat, target.max(older), data);
    }

    /// Moves up to `quota` inputs of each seat into frame `number`, and counts them.
    pub fn close(&mut self, number: u32, quota: u32, frame: &mut schema::Frame) -> usize {
        frame.data.clear();
        let (mut seat, mut taken) = (0, 0);
        self.waiting.retain(|input| {
            if input.seat != seat {
                (seat, taken) = (input.seat, 0);
            }
            let data = &self.data[input.start as usize..][..input.size as usize];
            let is_taken = input.target <= number && taken < quota;
            if is_taken {
                taken += 1;
                frame.data.extend_from_slice(data);
            } else {
                self.kept.push(Waiting { start: self.kept_data.len() as u32, ..*input });
                self.kept_data.extend_from_slice(data);
            }
            is_taken
        });
        frame.set_places(self.waiting.iter().map(|input| (input.seat, input.size as usize)));
        let count = self.waiting.len();
        self.waiting.clear();
        self.data.clear();
        self.seats = self.kept.iter().fold(0, |seats, input| seats | 1 << input.seat);
        self.waiting.append(&mut self.kept);
        self.data.append(&mut self.kept_data);
        count
    }
}
