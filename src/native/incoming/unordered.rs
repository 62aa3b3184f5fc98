//! One channel's unordered stream. A record is known by its offset, and delivered once whole.

use std::collections::BTreeMap;

use super::Sink;
use super::reassembly::Assembly;
use crate::base::message::Delivery;
use crate::base::range_set::RangeSet;
use crate::base::reason::Reason;
use crate::native::codec::Reader;
use crate::native::frame::Piece;
use crate::native::record::{Header, Record};

/// Twice the packets that a sender may have in flight, each of which leaves at most one gap.
const MAX_GAPS: usize = 16_384;

#[derive(Debug, Default)]
pub struct UnorderedLane {
    delivered: RangeSet,
    assemblies: BTreeMap<u64, Assembly>,
    assembly_bytes: usize,
}

impl UnorderedLane {
    pub fn held_bytes(&self) -> usize {
        self.assembly_bytes + self.delivered.len().saturating_sub(1) * size_of::<[u64; 2]>()
    }

    /// The starts of the records that are not yet whole, oldest first.
    pub fn partials(&self) -> impl Iterator<Item = &[u8]> {
        self.assemblies.values().map(|assembly| &assembly.bytes[..])
    }

    pub fn handle_records(
        &mut self,
        sink: &mut Sink<'_>,
        channel: u8,
        offset: u64,
        records: &[u8],
    ) -> Result<(), Reason> {
        let mut reader = Reader(records);
        let position = |reader: Reader<'_>| offset + (records.len() - reader.0.len()) as u64;
        while !reader.is_empty() {
            let start = position(reader);
            let record = Record::read(&mut reader).ok_or(Reason::ProtocolError)?;
            if self.delivered.contains(start) {
                continue;
            }
            if let Some(overtaken) = self.assemblies.remove(&start) {
                self.assembly_bytes -= overtaken.held_bytes();
            }
            sink.deliver_reliable(channel, Delivery::ReliableUnordered, &record)?;
            self.delivered.insert(start..position(reader));
        }
        if self.delivered.len() > MAX_GAPS { Err(Reason::ProtocolError) } else { Ok(()) }
    }

    pub fn handle_piece(
        &mut self,
        sink: &mut Sink<'_>,
        channel: u8,
        piece: &Piece,
        bytes: &[u8],
    ) -> Result<(), Reason> {
        if piece.total > u64::from(sink.config.max_reliable_size) + Header::MAX_SIZE as u64 {
            return Err(Reason::MessageTooLarge);
        }
        if self.delivered.contains(piece.id) {
            return Ok(());
        }
        let known = self.assemblies.remove(&piece.id);
        self.assembly_bytes -= known.as_ref().map_or(0, Assembly::held_bytes);
        let mut assembly = known.unwrap_or_else(|| Assembly::new(piece.total));
        if assembly.add(piece, bytes).ok_or(Reason::ProtocolError)? {
            return self.handle_records(sink, channel, piece.id, &assembly.bytes);
        }
        self.assembly_bytes += assembly.held_bytes();
        self.assemblies.insert(piece.id, assembly);
        Ok(())
    }
}
