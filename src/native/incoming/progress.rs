//! How much of a large reliable message has arrived.

use super::{Incoming, Lanes};
use crate::base::message::Delivery;
use crate::base::progress::Progress;
use crate::native::codec::Reader;
use crate::native::record::Header;

impl Incoming {
    pub fn progress(&self, channel: u8) -> Option<Progress> {
        let ordered = self.ordered.find(channel).map(|lane| lane.partial());
        ordered.and_then(|start| measure(start, Delivery::ReliableOrdered)).or_else(|| {
            let mut starts = self.unordered.find(channel)?.partials();
            starts.find_map(|start| measure(start, Delivery::ReliableUnordered))
        })
    }
}

impl<T> Lanes<T> {
    fn find(&self, channel: u8) -> Option<&T> {
        self.0.iter().find(|(held, _)| *held == channel).map(|(_, lane)| lane)
    }
}

/// The progress of the record that `start` begins, if its header is there and it is a large one.
fn measure(start: &[u8], delivery: Delivery) -> Option<Progress> {
    let mut reader = Reader(start);
    let Header { service, msg_id, tag, length } = Header::read(&mut reader)?;
    let (done, total) = (reader.0.len() as u32, length as u32);
    let progress = Progress { done, total, service, msg_id, tag, delivery };
    (total >= Progress::MIN_SIZE && done < total).then_some(progress)
}
