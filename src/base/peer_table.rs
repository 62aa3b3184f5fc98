//! Which peers need attention, now or later, without looking at the rest.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::hash::Hash;
use std::num::NonZeroU32;

use rustc_hash::FxHashMap;

use super::peer::{PeerId, PeerIds};
use super::prefetch::prefetch;
use super::time::Time;

/// So many neighbouring slots share an alarm. Most deadlines move later before they come, and
/// looking at a group once costs far less than moving an alarm for each of its peers.
const GROUP_SIZE: usize = 64;

/// A shortcut to a peer, good until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(NonZeroU32);

/// It counts from 1, so an `Option` of it has no undefined bytes. Optimised code compares those, and
/// Valgrind reports that.
impl Place {
    fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Debug)]
struct Slot<T, K> {
    value: Option<Box<T>>,
    key: K,
    /// It is in `ready`.
    is_ready: bool,
    /// What the last visit asked for.
    deadline: Time,
}

/// A wire's peers, or a host's rooms, with a queue of those that have work and a heap of deadlines.
#[derive(Debug)]
pub struct PeerTable<T, K = PeerId> {
    places: FxHashMap<K, Place>,
    /// The last to be touched. Sends to one peer come in runs.
    recent: Option<(K, Place)>,
    slots: Vec<Slot<T, K>>,
    vacant: Vec<Place>,
    ready: VecDeque<Place>,
    /// By group, the heap entry that counts. It is never after one of the group's deadlines.
    alarms: Vec<Time>,
    heap: BinaryHeap<Reverse<(Time, u32)>>,
}

impl<T, K> Default for PeerTable<T, K> {
    fn default() -> Self {
        let (places, slots, vacant, ready, alarms, heap) = Default::default();
        Self { recent: None, places, slots, vacant, ready, alarms, heap }
    }
}

impl<T> PeerTable<T> {
    pub fn unused_id(&self, ids: &PeerIds) -> PeerId {
        ids.next(|id| self.places.contains_key(&id))
    }
}

impl<T, K: Copy + Eq + Hash> PeerTable<T, K> {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Adds a peer, ready for its first visit.
    pub fn insert(&mut self, key: K, value: T) -> Place {
        self.remove(key);
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot { value: None, key, is_ready: false, deadline: Time::NEVER });
            self.alarms.resize(self.slots.len().div_ceil(GROUP_SIZE), Time::NEVER);
            Place::at(self.slots.len() - 1)
        });
        let slot = &mut self.slots[place.index()];
        (slot.key, slot.value) = (key, Some(Box::new(value)));
        self.places.insert(key, place);
        self.touch_at(place);
        place
    }

    pub fn remove(&mut self, key: K) -> Option<Box<T>> {
        let place = self.places.remove(&key)?;
        self.recent = None;
        self.vacant.push(place);
        let slot = &mut self.slots[place.index()];
        slot.deadline = Time::NEVER;
        slot.value.take()
    }

    #[inline]
    pub fn place(&self, key: K) -> Option<Place> {
        self.places.get(&key).copied()
    }

    /// False once the peer has been removed, also if another has taken its place.
    #[inline]
    pub fn holds(&self, place: Place, key: K) -> bool {
        let slot = &self.slots[place.index()];
        slot.key == key && slot.value.is_some()
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&T> {
        self.get_at(self.place(key)?)
    }

    #[inline]
    pub fn get_at(&self, place: Place) -> Option<&T> {
        self.slots[place.index()].value.as_deref()
    }

    /// Starts to fetch the way to a peer.
    #[inline]
    pub fn prefetch(&self, place: Place) {
        prefetch(&self.slots[place.index()]);
    }

    /// A peer, for a change that needs no visit.
    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut T> {
        self.get_mut_at(self.place(key)?)
    }

    #[inline]
    pub fn get_mut_at(&mut self, place: Place) -> Option<&mut T> {
        self.slots[place.index()].value.as_deref_mut()
    }

    /// A peer, which is then due for a visit.
    #[cfg_attr(not(target_os = "emscripten"), inline(always))]
    pub fn touch(&mut self, key: K) -> Option<&mut T> {
        let place = match self.recent {
            Some((recent, place)) if recent == key => place,
            _ => self.recent.insert((key, self.place(key)?)).1,
        };
        self.touch_at(place)
    }

    #[cfg_attr(not(target_os = "emscripten"), inline(always))]
    pub fn touch_at(&mut self, place: Place) -> Option<&mut T> {
        let slot = &mut self.slots[place.index()];
        let value = slot.value.as_deref_mut()?;
        if !std::mem::replace(&mut slot.is_ready, true) {
            self.ready.push_back(place);
        }
        Some(value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().filter_map(|slot| slot.value.as_deref_mut())
    }

    pub fn touch_all(&mut self) -> impl Iterator<Item = &mut T> {
        (0..self.slots.len()).for_each(|index| _ = self.touch_at(Place::at(index)));
        self.values_mut()
    }

    /// Queues the peers whose deadline has come, and returns how many now await a visit.
    pub fn wake_due(&mut self, now: Time) -> usize {
        while let Some(&Reverse((alarm, group))) = self.heap.peek().filter(|top| top.0.0 <= now) {
            self.heap.pop();
            if self.alarms[group as usize] == alarm {
                self.ring(now, group as usize);
            }
        }
        self.ready.len()
    }

    fn ring(&mut self, now: Time, group: usize) {
        let (first, mut next) = (group * GROUP_SIZE, Time::NEVER);
        for index in first..self.slots.len().min(first + GROUP_SIZE) {
            let deadline = &mut self.slots[index].deadline;
            if *deadline <= now {
                *deadline = Time::NEVER;
                self.touch_at(Place::at(index));
            } else {
                next = next.min(*deadline);
            }
        }
        self.alarms[group] = Time::NEVER;
        self.set_alarm(group, next);
    }

    /// Changes a peer. `change` returns when it next needs a visit.
    #[inline]
    pub fn update(&mut self, now: Time, place: Place, change: impl FnOnce(&mut T) -> Time) {
        let slot = &mut self.slots[place.index()];
        let Some(deadline) = slot.value.as_deref_mut().map(change) else { return };
        if deadline <= now {
            self.touch_at(place);
        } else {
            slot.deadline = deadline;
            self.set_alarm(place.index() / GROUP_SIZE, deadline);
        }
    }

    /// The queued peers, in the order of their visits.
    pub fn awaiting_visit(&self) -> impl Iterator<Item = &T> {
        self.ready.iter().filter_map(|&place| self.get_at(place))
    }

    /// Gives the next queued peer to `visit`, which returns the peer's next deadline, or `None`
    /// to have it removed and returned.
    #[inline]
    pub fn visit_next(&mut self, visit: impl FnOnce(&mut T) -> Option<Time>) -> Option<Box<T>> {
        let index = self.ready.pop_front()?.index();
        let slot = &mut self.slots[index];
        slot.is_ready = false;
        let key = slot.key;
        let Some(deadline) = visit(slot.value.as_deref_mut()?) else { return self.remove(key) };
        slot.deadline = deadline;
        self.set_alarm(index / GROUP_SIZE, deadline);
        None
    }

    pub fn next_deadline(&self) -> Time {
        match self.heap.peek() {
            _ if !self.ready.is_empty() => Time::START,
            Some(Reverse((alarm, _))) => *alarm,
            None => Time::NEVER,
        }
    }

    /// An alarm that is too early stays, and is moved when it rings.
    #[inline]
    fn set_alarm(&mut self, group: usize, deadline: Time) {
        if deadline < self.alarms[group] {
            self.alarms[group] = deadline;
            self.heap.push(Reverse((deadline, group as u32)));
            self.drop_stale_alarms();
        }
    }

    fn drop_stale_alarms(&mut self) {
        if self.heap.len() > 4 * self.alarms.len() + 16 {
            self.heap.clear();
            let live = self.alarms.iter().zip(0..).filter(|&(&alarm, _)| alarm != Time::NEVER);
            self.heap.extend(live.map(|(&alarm, group)| Reverse((alarm, group))));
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
        (1..=1000).for_each(|id| _ = table.insert(PeerId(id), id));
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
    fn a_kept_place_never_names_the_next_peer_in_it() {
        let mut table = PeerTable::default();
        let place = table.insert(PeerId(1), 1);
        assert!(table.holds(place, PeerId(1)));
        table.remove(PeerId(1));
        assert!(!table.holds(place, PeerId(1)));
        assert_eq!(table.insert(PeerId(2), 2), place);
        assert!(!table.holds(place, PeerId(1)));
    }

    #[test]
    fn ever_earlier_deadlines_do_not_pile_up() {
        let mut table = PeerTable::default();
        table.insert(PeerId(1), 1);
        for ms in (1..10_000).rev() {
            table.touch(PeerId(1));
            visit_due(&mut table, Time::START, |_| Time::START + millis(ms));
        }
        assert!(table.heap.len() < 32);
        assert_eq!(table.next_deadline(), Time::START + millis(1));
    }
}
