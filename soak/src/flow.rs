//! The account of the messages that one end of a visit sends to the other.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use hawser::{
    CHANNELS, Delivery, Endpoint, Error, Event, EventKind, Message, PeerId, Reason, WireKind,
};

use crate::payload::Label;
use crate::tally::Count;
use crate::wires;

#[derive(Debug)]
struct Entry {
    message: Message,
    size: usize,
    has_arrived: bool,
    receipt: Option<EventKind>,
}

impl Entry {
    fn is_reliable(&self) -> bool {
        matches!(self.message.delivery, Delivery::ReliableOrdered | Delivery::ReliableUnordered)
    }

    fn awaits_receipt(&self) -> bool {
        self.message.receipt != 0 && self.receipt.is_none()
    }
}

pub struct Flow {
    wire: WireKind,
    visit: u16,
    name: String,
    sent: u32,
    /// A message leaves once it has arrived and has had its receipt.
    open: BTreeMap<u32, Entry>,
    /// For each channel, the ordered messages still to arrive, and the newest sequenced one that has.
    ordered: [VecDeque<u32>; CHANNELS],
    sequenced: [u32; CHANNELS],
    /// A reliable message was reported lost, and its connection has not been seen to end since.
    owes_ending: bool,
    /// The wire makes no promise against the repeats that the soak has provoked.
    pub may_repeat: bool,
    /// Why the sender's connection ended. `Closed` says that everything was delivered.
    ending: Option<Reason>,
}

impl Flow {
    pub fn new(wire: WireKind, visit: u16, direction: &str) -> Self {
        Self {
            wire,
            visit,
            name: format!("visit {visit} {direction}"),
            sent: 0,
            open: BTreeMap::new(),
            ordered: Default::default(),
            sequenced: Default::default(),
            owes_ending: false,
            may_repeat: false,
            ending: None,
        }
    }

    pub fn send(&mut self, endpoint: &Endpoint, peer: PeerId, random: &mut Rng) {
        let (wire, number) = (self.wire, self.sent + 1);
        let message = Message::to(peer)
            .delivery(wires::pick_delivery(wire, random))
            .channel(wires::pick_channel(wire, random))
            .receipt(if wires::has_receipts(wire) && random.u8(..4) > 0 { number } else { 0 });
        let size = wires::pick_size(wire, random);
        match endpoint.send(&message, &Label { visit: self.visit, number }.write(size)) {
            Ok(()) => self.sent = number,
            Err(Error::QueueFull { .. }) => return Count::QueueFull.add(wire),
            // Its `Disconnected` is waiting to be polled, and will be judged then.
            Err(Error::UnknownPeer(_)) => return,
            Err(error) => panic!("{}: {error}", self.name),
        }
        if message.delivery == Delivery::ReliableOrdered {
            self.ordered[usize::from(message.channel)].push_back(number);
        }
        let entry = Entry { message, size, has_arrived: false, receipt: None };
        if entry.is_reliable() { Count::Reliable } else { Count::Unreliable }.add(wire);
        self.open.insert(number, entry);
    }

    pub fn handle_arrival(&mut self, event: &Event, data: &[u8]) {
        let (name, label @ Label { visit, number }) = (&self.name, Label::read(data));
        assert!(visit == self.visit && number <= self.sent, "{name}: {label:?} is not ours");
        assert!(data == label.write(data.len()), "{name}: {number} is damaged");
        let Some(entry) = self.open.get_mut(&number).filter(|entry| !entry.has_arrived) else {
            return assert!(self.may_repeat, "{name}: {number} came twice");
        };
        let found = (data.len(), event.channel);
        assert_eq!(found, (entry.size, entry.message.channel), "{name}: {number} has changed");
        let channel = usize::from(event.channel);
        match entry.message.delivery {
            Delivery::ReliableOrdered => {
                assert_eq!(self.ordered[channel].pop_front(), Some(number), "{name}: a gap")
            }
            Delivery::UnreliableSequenced => {
                let newest = std::mem::replace(&mut self.sequenced[channel], number);
                assert!(number > newest, "{name}: {number} came after {newest}");
            }
            _ => {}
        }
        let count =
            if entry.is_reliable() { Count::ReliableArrived } else { Count::UnreliableArrived };
        count.add(self.wire);
        entry.has_arrived = true;
        if !entry.awaits_receipt() {
            self.open.remove(&number);
        }
    }

    pub fn handle_receipt(&mut self, event: &Event, is_connected: bool) {
        // The ack wire reports losses that nobody asked about.
        let number @ 1.. = event.receipt else { return };
        let entry = self.open.get_mut(&number).filter(|entry| entry.awaits_receipt());
        let entry = entry.unwrap_or_else(|| panic!("{}: a spare receipt, {event:?}", self.name));
        let is_lost = event.kind == EventKind::Lost;
        if is_lost { Count::Lost } else { Count::Delivered }.add(self.wire);
        self.owes_ending |= is_lost && is_connected && entry.is_reliable();
        entry.receipt = Some(event.kind);
        if entry.has_arrived {
            self.open.remove(&number);
        }
    }

    pub fn handle_sender_ended(&mut self, reason: Reason) {
        // A later peer of the same client was given no messages.
        self.ending.get_or_insert(reason);
        self.owes_ending = false;
    }

    /// Call it between polls: a connection's last receipts come in one poll with its end.
    pub fn check_nothing_given_up(&self) {
        assert!(!self.owes_ending, "{}: a live connection lost a reliable message", self.name);
    }

    /// A message that a live connection has yet to deliver or to give a receipt for.
    pub fn outstanding(&self) -> Option<u32> {
        let is_due = |entry: &Entry| entry.is_reliable() || entry.awaits_receipt();
        self.open.iter().find(|(_, entry)| is_due(entry)).map(|(&number, _)| number)
    }

    /// The last word, once both ends are gone and all their events have been polled.
    pub fn audit(&self, can_drain: bool) {
        let was_drained = can_drain && self.ending == Some(Reason::Closed);
        for (number, entry) in &self.open {
            let name = &self.name;
            assert!(!entry.awaits_receipt(), "{name}: {number} had no receipt: {entry:?}");
            let is_confirmed = entry.receipt == Some(EventKind::Delivered);
            assert!(!is_confirmed, "{name}: {number} was DELIVERED and never came: {entry:?}");
            if entry.is_reliable() {
                assert!(!was_drained, "{name}: a clean disconnect lost {number}: {entry:?}");
                Count::ReliableCutOff.add(self.wire);
            }
        }
    }
}
