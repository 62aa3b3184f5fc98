//! Which peers need attention, now or later, without looking at the rest.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::peer::{PeerId, PeerIds};
use super::prefetch::prefetch;
use super::time::Time;

#[derive(Debug)]
struct Slot<T> {
    value: Box<T>,
    is_ready: bool,
    /// The heap entry that counts. Others for this peer are stale.
    alarm: Time,
    /// What the last visit asked for. It is never before the alarm.
    deadline: Time,
}

/// A wire's peers, or a host's rooms, with a queue of those that have work and a heap of deadlines.
#[derive(Debug)]
pub struct PeerTable<T, K = PeerId> {
    slots: FxHashMap<K, Slot<T>>,
    ready: VecDeque<K>,
    alarms: BinaryHeap<Reverse<(Time, K)>>,
}

impl<T, K: Ord> Default for PeerTable<T, K> {
    fn default() -> Self {
        Self { slots: FxHashMap::default(), ready: VecDeque::new(), alarms: BinaryHeap::new() }
    }
}

impl<T> PeerTable<T> {
    pub fn unused_id(&self, ids: &PeerIds) -> PeerId {
        ids.next(|id| self.slots.contains_key(&id))
    }
}

impl<T, K: Copy + Ord + Hash> PeerTable<T, K> {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Adds a peer, ready for its first visit.
    pub fn insert(&mut self, peer: K, value: T) {
        self.slots.insert(
            peer,
            Slot {
                value: Box::new(value),
                is_ready: true,
                alarm: Time::NEVER,
                deadline: Time::NEVER,
            },
        );
        self.ready.push_back(peer);
    }

    pub fn remove(&mut self, peer: K) -> Option<Box<T>> {
        self.slots.remove(&peer).map(|slot| slot.value)
    }

    pub fn get(&self, peer: K) -> Option<&T> {
        self.slots.get(&peer).map(|slot| &*slot.value)
    }

    /// A peer, for a change that needs no visit.
    pub fn get_mut(&mut self, peer: K) -> Option<&mut T> {
        self.slots.get_mut(&peer).map(|slot| &mut *slot.value)
    }

    /// A peer, which is then due for a visit.
    #[inline]
    pub fn touch(&mut self, peer: K) -> Option<&mut T> {
        let slot = self.slots.get_mut(&peer)?;
        if !std::mem::replace(&mut slot.is_ready, true) {
            self.ready.push_back(peer);
        }
        Some(&mut slot.value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.values_mut().map(|slot| &mut *slot.value)
    }

    pub fn touch_all(&mut self) -> impl Iterator<Item = &mut T> {
        self.ready = self.slots.keys().copied().collect();
        self.slots.values_mut().map(|slot| {
            slot.is_ready = true;
            &mut *slot.value
        })
    }

    /// Queues the peers whose deadline has come, and returns how many now await a visit.
    pub fn wake_due(&mut self, now: Time) -> usize {
        while let Some(&Reverse((alarm, peer))) = self.alarms.peek().filter(|top| top.0.0 <= now) {
            self.alarms.pop();
            let Some(slot) = self.slots.get_mut(&peer).filter(|slot| slot.alarm == alarm) else {
                continue;
            };
            slot.alarm = if slot.deadline <= now { Time::NEVER } else { slot.deadline };
            if slot.deadline <= now {
                prefetch(&*slot.value);
                self.touch(peer);
            } else if slot.alarm != Time::NEVER {
                self.alarms.push(Reverse((slot.alarm, peer)));
            }
        }
        self.ready.len()
    }

    /// Gives the next queued peer to `visit`, which returns the peer's next deadline, or `None`
    /// to have it removed and returned.
    pub fn visit_next(&mut self, visit: impl FnOnce(&mut T) -> Option<Time>) -> Option<Box<T>> {
        let peer = self.ready.pop_front()?;
        let slot = self.slots.get_mut(&peer)?;
        slot.is_ready = false;
        let Some(deadline) = visit(&mut slot.value) else { return self.remove(peer) };
        // Most deadlines move later before they come. The early alarm stays, and is moved when it
        // rings, which saves a heap operation for every packet.
        slot.deadline = deadline;
        if deadline < slot.alarm {
            slot.alarm = deadline;
            self.alarms.push(Reverse((deadline, peer)));
            self.drop_stale_alarms();
        }
        None
    }

    pub fn next_deadline(&self) -> Time {
        match self.alarms.peek() {
            _ if !self.ready.is_empty() => Time::START,
            Some(Reverse((alarm, _))) => *alarm,
            None => Time::NEVER,
        }
    }

    fn drop_stale_alarms(&mut self) {
        if self.alarms.len() > 4 * self.slots.len() + 16 {
            self.alarms.clear();
            let live = self.slots.iter().filter(|(_, slot)| slot.alarm != Time::NEVER);
            self.alarms.extend(live.map(|(&peer, slot)| Reverse((slot.alarm, peer))));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::time::millis;

    fn visit_due(
        table: &mut PeerTable<u32>,
        now: Time,
        deadline: impl Fn(u32) -> Time,
    ) -> Vec<u32> {
        let mut visited = Vec::new();
        for _ in 0..table.wake_due(now) {
            table.visit_next(|&mut value| {
                visited.push(value);
                Some(deadline(value))
            });
        }
        visited
    }

    #[test]
    fn only_touched_and_due_peers_are_visited() {
        let at = |ms: u32| Time::START + millis(ms.into());
        let mut table = PeerTable::default();
        (1..=1000).for_each(|id| table.insert(PeerId(id), id));
        assert_eq!(visit_due(&mut table, at(0), at).len(), 1000);

        table.touch(PeerId(700));
        assert_eq!(visit_due(&mut table, at(2), |_| Time::NEVER), [700, 1, 2]);
        assert_eq!(table.next_deadline(), at(3));
        assert_eq!(
            visit_due(&mut table, at(1000), |_| Time::NEVER).len(),
            997,
            "700 has no deadline now"
        );
    }

    #[test]
    fn ever_earlier_deadlines_do_not_pile_up() {
        let mut table = PeerTable::default();
        table.insert(PeerId(1), 1);
        for ms in (1..10_000).rev() {
            table.touch(PeerId(1));
            visit_due(&mut table, Time::START, |_| Time::START + millis(ms));
        }
        assert!(table.alarms.len() < 32);
        assert_eq!(table.next_deadline(), Time::START + millis(1));
    }
}
