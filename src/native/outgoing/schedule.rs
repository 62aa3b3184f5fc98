//! Which lane writes the next frame: in the order of the sends, or under a backlog by fair shares.

use super::lane::{Lane, Queue};
use super::{MIN_FRAME_ROOM, Outgoing};
use crate::base::event::Events;
use crate::base::time::Time;
use crate::native::session::{Draft, RepairPolicy};

/// What the session allows the next packet.
#[derive(Clone, Copy)]
pub struct Clearance {
    /// More than this waiting to be sent is a backlog.
    pub prompt_bytes: usize,
    /// The packet passes congestion control, so only the sparse lanes may fill it.
    pub is_express: bool,
    pub repair: Option<RepairPolicy>,
}

/// A lane's chance to write a frame.
pub struct Turn {
    pub now: Time,
    pub lane: u8,
    pub channel: u8,
    /// Where in its stream the turn ends.
    pub until: u64,
    /// No other lane has anything for this packet.
    pub is_alone: bool,
    /// The room that this packet had before any lane wrote to it.
    pub capacity: usize,
    pub repair: Option<RepairPolicy>,
    /// The largest record that is better sent whole in the next packet than split now.
    largest_to_defer: usize,
}

impl Turn {
    pub fn should_wait_with(&self, record_size: usize) -> bool {
        record_size <= self.largest_to_defer
    }
}

/// A lane's index, where its turn ends, and whether it is alone.
type Choice = (usize, u64, bool);

impl Outgoing {
    /// Whether a lane has so little to send that it may pass the others.
    pub fn has_express(&mut self) -> bool {
        self.lanes.iter_mut().any(|lane| lane.is_sparse() && lane.is_ready(&mut self.credit))
    }

    pub fn has_backlog(&self) -> bool {
        !self.lanes.iter().all(Lane::is_sparse)
    }

    /// Fills a packet, and counts the stale messages that it dropped on the way.
    pub fn write(
        &mut self,
        now: Time,
        draft: &mut Draft<'_>,
        Clearance { prompt_bytes, is_express, repair }: Clearance,
        events: &mut Events,
    ) -> u64 {
        let (mut deferred, mut dropped) = (0u128, 0);
        if is_express {
            let heavy = self.lanes.iter().enumerate().filter(|(_, lane)| !lane.is_sparse());
            heavy.for_each(|(index, _)| deferred |= 1 << index);
        }
        if !self.order.is_empty() && (deferred != 0 || self.fresh_bytes() > prompt_bytes as u64) {
            self.order.clear();
        }
        let (start, capacity) = (draft.writer.len(), draft.writer.room());
        let largest_whole = draft.writer.room().saturating_sub(MIN_FRAME_ROOM / 2);
        while let Some((index, until, is_alone)) =
            self.next_in_order().or_else(|| self.next_by_share(deferred))
        {
            let (lane, before) = (&mut self.lanes[index], draft.writer.len());
            let largest_to_defer = if before == start { 0 } else { largest_whole };
            let (number, channel) = (index as u8, lane.channel);
            let turn = Turn {
                now,
                lane: number,
                channel,
                until,
                is_alone,
                capacity,
                repair,
                largest_to_defer,
            };
            let has_written = match &mut lane.queue {
                Queue::Reliable(queue) => queue.write(draft, &turn, &mut self.credit),
                Queue::Unreliable(queue) => {
                    let (watches, ids) = (&mut self.watches, &mut self.records_in_pieces);
                    let has_written = queue.write(draft, &turn, watches, ids, events);
                    dropped += queue.drop_stale(now, watches, events);
                    has_written
                }
            };
            if !has_written && !self.order.is_empty() {
                break;
            } else if !has_written {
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
        dropped
    }

    /// What was lost comes before all that is new. A lane that flow control stops is a backlog.
    fn next_in_order(&mut self) -> Option<Choice> {
        let Self { lanes, order, credit, .. } = self;
        let (run, is_last) =
            order.next(|run| lanes[usize::from(run.lane)].fresh().start >= run.end)?;
        let index = usize::from(run.lane);
        if !lanes[index].is_ready(credit) {
            order.clear();
            return None;
        }
        let repairing = lanes.iter().position(|lane| lane.is_repairing() && !credit.is_paused);
        if let Some(other) = repairing.filter(|&other| other != index) {
            return Some((other, lanes[other].fresh().start, false));
        }
        let mut others = lanes.iter_mut().enumerate().filter(|&(other, _)| other != index);
        Some((index, run.end, is_last && !others.any(|(_, lane)| lane.is_ready(credit))))
    }

    /// The lane that has had least for its weight.
    fn next_by_share(&mut self, deferred: u128) -> Option<Choice> {
        let mut ready = 0;
        let candidates = self.lanes.iter_mut().enumerate().filter_map(|(index, lane)| {
            (deferred & 1 << index == 0 && lane.is_ready(&mut self.credit)).then(|| {
                ready += 1;
                (lane.served_until.max(self.clock), u16::MAX - lane.weight, index)
            })
        });
        let (_, _, index) = candidates.min()?;
        Some((index, u64::MAX, ready == 1))
    }
}
