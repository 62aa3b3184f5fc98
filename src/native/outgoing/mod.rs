//! From messages to frames: a lane for each channel and mode in use, and a fair share for each.

mod credit;
mod reliable;
mod repeats;
mod ring;
mod unreliable;
mod watches;

use credit::Credit;
use reliable::ReliableLane;
use unreliable::UnreliableLane;
use watches::Watches;

use super::frame::Kind;

use super::record::Header;
use super::session::{Cargo, Draft, Fate, Round};
use crate::base::config::Config;
use crate::base::event::{EventKind, Events};
use crate::base::message::{Delivery, Message};

use crate::base::time::Time;

/// Any frame's header and a useful amount of data fit in this.
const MIN_FRAME_ROOM: usize = 32;

#[derive(Debug)]
enum Queue {
    Reliable(ReliableLane),
    Unreliable(UnreliableLane),
}

#[derive(Debug)]
struct Lane {
    channel: u8,
    /// Both unreliable modes share a lane, as `Unreliable`.
    delivery: Delivery,
    weight: u16,
    /// Where this lane's service has got to, on the clock of start-time fair queueing.
    served_until: u64,
    queue: Queue,
}

/// A lane's chance to write a frame.
struct Turn {
    lane: u8,
    channel: u8,
    /// No other lane has anything for this packet.
    is_alone: bool,
    /// The largest record that is better sent whole in the next packet than split now.
    largest_to_defer: usize,
}

impl Turn {
    fn should_wait_with(&self, record_size: usize) -> bool {
        record_size <= self.largest_to_defer
    }
}

#[derive(Debug, Default)]
#[repr(C)]
pub struct Outgoing {
    /// Made on first use and never removed, so an index names a lane for good.
    lanes: Vec<Lane>,
    clock: u64,
    credit: Credit,
    watches: Watches,
    records_in_pieces: u64,
    opened_at: Time,
    /// False once every lane is known to be empty, which spares a look at them.
    may_hold: bool,
}

impl Outgoing {
    /// From here on is all that is read while it is empty.
    pub const FLAG_OFFSET: usize = std::mem::offset_of!(Self, may_hold);
    pub fn open(&mut self, now: Time, peer_window: u32) {
        (self.opened_at, self.credit.window) = (now, peer_window);
    }

    #[inline]
    pub fn push(&mut self, now: Time, config: &Config, message: &Message, data: &[u8]) {
        let delivery =
            if message.delivery.is_reliable() { message.delivery } else { Delivery::Unreliable };
        let found = (self.lanes.iter())
            .position(|lane| (lane.channel, lane.delivery) == (message.channel, delivery));
        self.may_hold = true;
        let index = found.unwrap_or_else(|| self.add_lane(config, message.channel, delivery));
        match &mut self.lanes[index].queue {
            Queue::Reliable(queue) => queue.push(message, data),
            Queue::Unreliable(queue) => queue.push(now, message, data),
        }
    }

    fn add_lane(&mut self, config: &Config, channel: u8, delivery: Delivery) -> usize {
        let queue = match delivery {
            Delivery::ReliableOrdered => Queue::Reliable(ReliableLane::default()),
            Delivery::ReliableUnordered => Queue::Reliable(ReliableLane::unordered()),
            _ => Queue::Unreliable(UnreliableLane::default()),
        };
        let weight = u16::from(config.channel_priorities[usize::from(channel)]) + 1;
        self.lanes.reserve_exact(1);
        self.lanes.push(Lane { channel, delivery, weight, served_until: 0, queue });
        self.lanes.len() - 1
    }

    /// Writes an unreliable message that has passed no lane, or returns false if it does not fit.
    pub fn write_unqueued(draft: &mut Draft<'_>, message: &Message, data: &[u8]) -> bool {
        let mut buffer = [0; Header::MAX_SIZE];
        let header = Header::encode(message, data.len(), &mut buffer);
        let fits = header.len() + data.len() < draft.writer.room();
        if fits {
            draft.writer.byte(Kind::Unreliable.on(message.channel));
            draft.writer.bytes(header);
            draft.writer.bytes(data);
        }
        fits
    }

    /// False may only mean that the lanes have not been looked at since they emptied.
    pub fn is_empty(&self) -> bool {
        !self.may_hold
    }

    #[inline]
    pub fn held_bytes(&mut self) -> usize {
        if !self.may_hold {
            return 0;
        }
        let held = |lane: &Lane| match &lane.queue {
            Queue::Reliable(queue) => queue.held_bytes(),
            Queue::Unreliable(queue) => queue.held_bytes(),
        };
        let bytes = self.lanes.iter().map(held).sum();
        self.may_hold = bytes > 0;
        bytes
    }

    pub fn has_unacked_reliable(&self) -> bool {
        self.lanes
            .iter()
            .any(|lane| matches!(&lane.queue, Queue::Reliable(queue) if queue.held_bytes() > 0))
    }

    /// Everything has been sent, and every receipt given.
    pub fn is_drained(&mut self) -> bool {
        self.held_bytes() == 0 && self.watches.is_empty()
    }

    #[inline]
    pub fn is_ready(&mut self) -> bool {
        self.may_hold && self.lanes.iter_mut().any(|lane| lane.is_ready(&mut self.credit))
    }

    /// Whether anything waits that has never been sent.
    pub fn has_fresh_data(&self) -> bool {
        self.lanes.iter().any(|lane| match &lane.queue {
            Queue::Reliable(queue) => queue.has_fresh_data(),
            Queue::Unreliable(queue) => queue.is_ready(),
        })
    }

    pub fn has_repeats(&mut self, copies: usize) -> bool {
        self.reliable_lanes().any(|queue| queue.has_repeats(copies))
    }

    /// Returns how many bytes it will repeat.
    pub fn start_round(&mut self, mut round: Round) -> usize {
        let allowed = round.bytes;
        self.reliable_lanes().for_each(|queue| queue.start_round(&mut round));
        allowed - round.bytes
    }

    fn reliable_lanes(&mut self) -> impl Iterator<Item = &mut ReliableLane> {
        self.lanes.iter_mut().filter_map(|lane| match &mut lane.queue {
            Queue::Reliable(queue) => Some(queue),
            Queue::Unreliable(_) => None,
        })
    }

    /// Drops the unreliable messages that have waited too long, and counts them.
    #[inline]
    pub fn expire(&mut self, now: Time, config: &Config, events: &mut Events) -> u64 {
        if !self.may_hold {
            return 0;
        }
        let is_stale =
            |queued_at: Time| queued_at.max(self.opened_at) + config.unreliable_expiry <= now;
        let expire = |lane: &mut Lane| match &mut lane.queue {
            Queue::Reliable(_) => 0,
            Queue::Unreliable(queue) => queue.expire(events, is_stale),
        };
        self.lanes.iter_mut().map(expire).sum()
    }

    pub fn drop_unstarted(&mut self, channel: u8, events: &mut Events) {
        for lane in self.lanes.iter_mut().filter(|lane| lane.channel == channel) {
            if let Queue::Unreliable(queue) = &mut lane.queue {
                queue.expire(events, |_| true);
            }
        }
    }

    /// Fills a packet, frame by frame, from the lane that has had least for its weight.
    pub fn write(&mut self, draft: &mut Draft<'_>) {
        let start = draft.writer.len();
        let largest_whole = draft.writer.room().saturating_sub(MIN_FRAME_ROOM / 2);
        let mut deferred = 0u128;
        while let Some((index, is_alone)) = self.next_lane(deferred) {
            let (lane, before) = (&mut self.lanes[index], draft.writer.len());
            let largest_to_defer = if before == start { 0 } else { largest_whole };
            let turn =
                Turn { lane: index as u8, channel: lane.channel, is_alone, largest_to_defer };
            let has_written = match &mut lane.queue {
                Queue::Reliable(queue) => queue.write(draft, &turn, &mut self.credit),
                Queue::Unreliable(queue) => {
                    queue.write(draft, &turn, &mut self.watches, &mut self.records_in_pieces)
                }
            };
            if !has_written {
                deferred |= 1 << index;
                continue;
            }
            let start_tag = lane.served_until.max(self.clock);
            lane.served_until =
                start_tag + (draft.writer.len() - before) as u64 * 256 / u64::from(lane.weight);
            // A lane that is waiting for the next packet keeps its place at the front.
            if deferred == 0 {
                self.clock = start_tag;
            }
            if draft.writer.room() == 0 {
                break;
            }
        }
    }

    fn next_lane(&mut self, deferred: u128) -> Option<(usize, bool)> {
        let mut ready = 0;
        let candidates = self.lanes.iter_mut().enumerate().filter_map(|(index, lane)| {
            (deferred & 1 << index == 0 && lane.is_ready(&mut self.credit)).then(|| {
                ready += 1;
                (lane.served_until.max(self.clock), u16::MAX - lane.weight, index)
            })
        });
        let (_, _, index) = candidates.min()?;
        Some((index, ready == 1))
    }

    pub fn handle_fate(&mut self, cargo: Cargo, fate: Fate, events: &mut Events) {
        match (cargo, fate) {
            (Cargo::Reliable { lane, offset, length }, _) => {
                let Queue::Reliable(queue) = &mut self.lanes[usize::from(lane)].queue else {
                    return;
                };
                let range = offset..offset + u64::from(length);
                match fate {
                    Fate::Acked => queue.handle_acked(range, events),
                    Fate::Late => queue.handle_late(range),
                    Fate::Lost | Fate::Overdue => queue.resend(range),
                }
            }
            (Cargo::Watched(id), Fate::Acked) => self.watches.handle_acked(id, events),
            (Cargo::Watched(id), Fate::Lost) => self.watches.close(id, EventKind::Lost, events),
            _ => {}
        }
    }

    pub fn handle_credit(&mut self, total: u64) {
        self.credit.handle_returned(total);
    }

    /// Gives every receipt that is still owed as lost.
    pub fn abandon(self, events: &mut Events) {
        self.watches.abandon(events);
        for lane in self.lanes {
            match lane.queue {
                Queue::Reliable(queue) => queue.abandon(events),
                Queue::Unreliable(queue) => queue.abandon(events),
            }
        }
    }

    pub fn trim(&mut self) {
        for lane in &mut self.lanes {
            match &mut lane.queue {
                Queue::Reliable(queue) => queue.trim(),
                Queue::Unreliable(queue) => queue.trim(),
            }
        }
    }
}

impl Lane {
    fn is_ready(&mut self, credit: &mut Credit) -> bool {
        match &mut self.queue {
            Queue::Reliable(queue) => queue.is_ready(credit),
            Queue::Unreliable(queue) => queue.is_ready(),
        }
    }
}
