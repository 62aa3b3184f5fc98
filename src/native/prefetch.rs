//! Fetching the connections whose turn is coming. It goes in stages, so that the cache misses of each
//! overlap.

use arrayvec::ArrayVec;

use super::connection::{Connection, Sending};
use super::connections::Connections;
use super::packet::DataHeader;
use super::wire::{NativeWire, Recipient};
use crate::base::datagrams::Arrived;
use crate::base::peer::PeerId;
use crate::base::peer_table::Place;

/// With more, the first connections would leave the cache before their turn.
const SIDE_BY_SIDE: usize = 16;

/// The connection of each datagram in a batch, unless it is that of the one before.
pub struct Lookahead([Option<Place>; Arrived::BATCH]);

impl Lookahead {
    pub fn start(connections: &Connections, batch: &[Arrived<'_>]) -> Self {
        let Connections { table, by_id, .. } = connections;
        let (mut this, mut last_id) = (Self([None; Arrived::BATCH]), None);
        for (place, datagram) in this.0.iter_mut().zip(batch) {
            let id = DataHeader::peek_id(datagram.bytes);
            if id != std::mem::replace(&mut last_id, id) {
                *place = id.and_then(|id| by_id.get(&id).copied());
            }
        }
        let places = this.0.iter().take(batch.len()).flatten();
        places.clone().for_each(|&place| table.prefetch(place));
        places.filter_map(|&place| table.get_at(place)).for_each(Connection::prefetch_for_batch);
        let first = (0..2).filter_map(|index| this.get(connections, index));
        first.for_each(Connection::prefetch_for_arrival);
        this
    }

    /// Called before the datagram at `index` is handled.
    #[inline]
    pub fn fetch_after(&self, connections: &Connections, index: usize) {
        self.get(connections, index + 1).inspect(|it| it.prefetch_lanes_for_arrival());
        self.get(connections, index + 2).inspect(|it| it.prefetch_for_arrival());
    }

    #[inline]
    fn get<'a>(&self, connections: &'a Connections, index: usize) -> Option<&'a Connection> {
        connections.table.get_at((*self.0.get(index)?)?)
    }
}

impl NativeWire {
    pub fn prefetch(&self, peers: &[PeerId], sending: Sending) {
        let recipients: ArrayVec<_, SIDE_BY_SIDE> =
            peers.iter().take(SIDE_BY_SIDE).map(|&peer| self.recipient(peer)).collect();
        self.prefetch_all(recipients.iter().copied());
        let table = &self.connections.table;
        let connections = recipients.iter().filter_map(|it| table.get_at(it.place?));
        connections.clone().for_each(|connection| connection.prefetch_for(sending));
        if sending == Sending::Queued {
            connections.for_each(Connection::prefetch_lanes_for_send);
        }
    }

    /// The first stage before a send, for several peers side by side.
    pub fn prefetch_all(&self, recipients: impl Iterator<Item = Recipient> + Clone) {
        let table = &self.connections.table;
        let places = recipients.take(SIDE_BY_SIDE).filter_map(|it| it.place);
        places.clone().for_each(|place| table.prefetch(place));
        places.filter_map(|place| table.get_at(place)).for_each(Connection::prefetch_common);
    }

    /// The second stage, which can arrive while the packet before is sealed.
    pub fn prefetch_next(&self, recipient: Recipient) {
        let connection = recipient.place.and_then(|place| self.connections.table.get_at(place));
        connection.inspect(|it| it.prefetch_for(Sending::Alone));
    }
}
