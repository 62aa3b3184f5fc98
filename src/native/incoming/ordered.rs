//! One channel's ordered stream, back into messages.

use super::Sink;
use super::reassembly::Reorder;
use crate::base::message::Delivery;
use crate::base::reason::Reason;
use crate::base::trim::Trim;
use crate::native::codec::Reader;
use crate::native::record::{Header, Record};

#[derive(Debug, Default)]
pub struct OrderedLane {
    reorder: Reorder,
    /// The start of a record whose end has not come.
    partial: Vec<u8>,
}

impl OrderedLane {
    pub fn held_bytes(&self) -> usize {
        self.reorder.held_bytes() + self.partial.len()
    }

    pub fn partial(&self) -> &[u8] {
        &self.partial
    }

    #[inline]
    pub fn handle_frame(
        &mut self,
        sink: &mut Sink<'_>,
        channel: u8,
        offset: u64,
        bytes: &[u8],
    ) -> Result<(), Reason> {
        self.reorder.insert(offset, bytes, |fresh| {
            let mut reader = Reader(fresh);
            while !self.partial.is_empty() {
                match missing_bytes(&self.partial, sink)? {
                    0 => {
                        let record = Record::parse(&self.partial).ok_or(Reason::ProtocolError)?;
                        sink.deliver_reliable(channel, Delivery::ReliableOrdered, &record)?;
                        self.partial.clear();
                    }
                    _ if reader.is_empty() => return Ok(()),
                    missing => {
                        let (head, tail) = reader.0.split_at(missing.min(reader.0.len()));
                        self.partial.extend_from_slice(head);
                        reader = Reader(tail);
                    }
                }
            }
            while let Some(record) = Record::read(&mut reader) {
                sink.deliver_reliable(channel, Delivery::ReliableOrdered, &record)?;
            }
            self.partial.extend_from_slice(reader.rest());
            missing_bytes(&self.partial, sink).map(drop)
        })
    }

    pub fn trim(&mut self) {
        self.partial.trim();
    }
}

/// How many more bytes are known to belong to the record that `partial` starts.
#[inline(always)]
fn missing_bytes(partial: &[u8], sink: &Sink<'_>) -> Result<usize, Reason> {
    let mut reader = Reader(partial);
    match Header::read(&mut reader) {
        Some(header) if header.length > sink.config.max_reliable_size as usize => {
            Err(Reason::MessageTooLarge)
        }
        Some(header) => Ok(header.length - reader.0.len()),
        None if partial.len() < Header::MAX_SIZE => Ok(1),
        None => Err(Reason::ProtocolError),
    }
}
