//! Datagrams on their way to and from the socket.

use std::net::{IpAddr, SocketAddr};

use super::carrier::Carrier;
use super::prefetch::prefetch_beyond;
use super::stream::StreamId;

/// The most that one segmentation-offload send can carry.
const MAX_RUN_SIZE: usize = 65_000;
const MAX_RUN_SEGMENTS: usize = 64;
/// Larger datagrams may need fragmenting, which offload cannot do.
const MAX_SEGMENT_SIZE: usize = 1452;
/// A batch this large is sent before more is made, which keeps it in the cache.
const BATCH_SIZE: usize = 256 << 10;
const BATCH_RUNS: usize = 256;

/// A carrier, and both ends of a datagram's journey on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    /// Behind a trusted proxy it is the client's own address, so that every limit follows that.
    pub remote: SocketAddr,
    /// The address that the peer dialled, where a socket has several.
    pub local_ip: Option<IpAddr>,
    /// The socket that a datagram came in on. `None` leaves the choice to the runtime.
    pub socket: Option<u8>,
    /// False if that socket was only opened to connect out, and so must admit no newcomer.
    pub is_listening: bool,
    /// `remote` seems to be a proxy's, so its being local says nothing of the client.
    pub hides_origin: bool,
    /// The client is a web page.
    pub is_page: bool,
    /// `None` for UDP.
    pub stream: Option<StreamId>,
}

impl Path {
    pub fn to(remote: SocketAddr) -> Self {
        Self {
            remote,
            local_ip: None,
            socket: None,
            is_listening: true,
            hides_origin: false,
            is_page: false,
            stream: None,
        }
    }

    pub fn carrier(&self) -> Carrier {
        match self.stream {
            None => Carrier::Udp,
            Some(id) if id.is_circuit() => Carrier::Relay,
            Some(_) => Carrier::WebSocket,
        }
    }

    pub fn is_relayed(&self) -> bool {
        self.carrier() == Carrier::Relay
    }

    pub fn is_lossless(&self) -> bool {
        self.carrier() == Carrier::WebSocket
    }

    /// Whether both lead to one address by one carrier, whichever socket they use.
    #[inline]
    pub fn is_same(&self, other: &Self) -> bool {
        (self.remote, self.stream) == (other.remote, other.stream)
    }
}

/// A datagram that has arrived. A wire may decrypt it in place.
#[derive(Debug)]
pub struct Arrived<'a> {
    pub path: Path,
    pub bytes: &'a mut [u8],
}

impl Arrived<'_> {
    /// The most that are handed to a wire at once.
    pub const BATCH: usize = 32;
}

/// Consecutive datagrams for one path, all of one size but for a shorter last one.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub path: Path,
    pub segment_size: usize,
    start: usize,
    length: usize,
}

/// A batch that wires write packets straight into.
#[derive(Debug, Default)]
pub struct Datagrams {
    /// Initialised once and reused; `used` marks the end of the batch.
    bytes: Vec<u8>,
    used: usize,
    runs: Vec<Run>,
    has_stream_packets: bool,
}

impl Datagrams {
    /// Room to build a datagram in. It joins the batch at [`Datagrams::commit`].
    pub fn reserve(&mut self, size: usize) -> &mut [u8] {
        if self.bytes.len() < self.used + size {
            self.bytes.resize(self.used + size, 0);
        }
        &mut self.bytes[self.used..self.used + size]
    }

    pub fn commit(&mut self, path: &Path, length: usize) {
        match self.runs.last_mut() {
            Some(run) if run.can_take(path, length) && run.start + run.length == self.used => {
                run.length += length
            }
            _ => {
                self.has_stream_packets |= path.stream.is_some();
                self.runs.push(Run { path: *path, segment_size: length, start: self.used, length })
            }
        }
        self.used += length;
        // Sealing a packet would wait for its bytes to be written to cold memory.
        prefetch_beyond::<_, 256>(&self.bytes[..self.used]);
        prefetch_beyond::<_, 128>(&self.runs);
    }

    /// Adds one datagram made of `parts`, and returns its size.
    pub fn push(&mut self, path: &Path, parts: &[&[u8]]) -> usize {
        let size = parts.iter().map(|part| part.len()).sum();
        let mut room = self.reserve(size);
        for part in parts {
            let (head, rest) = room.split_at_mut(part.len());
            head.copy_from_slice(part);
            room = rest;
        }
        self.commit(path, size);
        size
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// A stream must take them before more are made, or it could not say in time that it is full.
    pub fn has_stream_packets(&self) -> bool {
        self.has_stream_packets
    }

    pub fn is_full(&self) -> bool {
        self.used >= BATCH_SIZE || self.runs.len() >= BATCH_RUNS
    }

    pub fn runs(&self) -> impl Iterator<Item = (&Run, &[u8])> {
        self.runs.iter().map(|run| (run, &self.bytes[run.start..run.start + run.length]))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.runs().flat_map(|(run, bytes)| run.split(bytes).map(|datagram| (&run.path, datagram)))
    }

    /// Removes the datagrams that go through a relay, and passes each on.
    pub fn extract_relayed(&mut self, mut handle: impl FnMut(&Path, &[u8])) {
        for run in self.runs.extract_if(.., |run| run.path.is_relayed()) {
            let bytes = &self.bytes[run.start..run.start + run.length];
            run.split(bytes).for_each(|datagram| handle(&run.path, datagram));
        }
    }

    pub fn drain(&mut self, mut handle: impl FnMut(Arrived<'_>)) {
        for Run { path, segment_size, start, length } in self.runs.drain(..) {
            let datagrams = self.bytes[start..start + length].chunks_mut(segment_size.max(1));
            datagrams.for_each(|bytes| handle(Arrived { path, bytes }));
        }
        self.clear();
    }

    pub fn clear(&mut self) {
        (self.used, self.has_stream_packets) = (0, false);
        self.runs.clear();
    }
}

impl Run {
    fn can_take(&self, path: &Path, length: usize) -> bool {
        (1..=self.segment_size).contains(&length)
            && self.segment_size <= MAX_SEGMENT_SIZE
            && self.path == *path
            && self.length.is_multiple_of(self.segment_size)
            && self.length + length <= MAX_RUN_SIZE.min(self.segment_size * MAX_RUN_SEGMENTS)
    }

    /// The datagrams in this run's `bytes`.
    pub fn split<'a>(&self, bytes: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        // An empty datagram is still a datagram.
        bytes.chunks(self.segment_size.max(1)).chain(bytes.is_empty().then_some(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn runs_split_back_into_the_datagrams_given(
            given in proptest::collection::vec((0..2u16, 0..4usize), 0..200),
        ) {
            let given: Vec<_> = (given.iter().enumerate())
                .map(|(index, &(port, size))| {
                    (Path::to(([127, 0, 0, 1], port).into()), vec![index as u8; size * 600])
                })
                .collect();
            let mut batch = Datagrams::default();
            for (path, bytes) in &given {
                batch.push(path, &[bytes]);
            }
            let split: Vec<_> = batch.iter().map(|(path, bytes)| (*path, bytes.to_vec())).collect();
            assert_eq!(split, given);
        }
    }
}
