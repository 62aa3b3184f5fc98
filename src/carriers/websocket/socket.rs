//! One WebSocket, from its first byte to its last.

use httparse::Header;
use tungstenite::protocol::frame::coding::{CloseCode, OpCode};

use super::frames::{self, BINARY, CLOSE, Decoder, PING, PONG, Received};
use super::upgrade::{self, Refusal};
use crate::base::datagrams::{Datagrams, Path};
use crate::base::key::Entropy;
use crate::base::lookup::Lookup;
use crate::base::peer::PeerId;
use crate::base::reason::Reason;
use crate::base::trim::Trim;

/// With more than this unwritten, a connection holds its data back, and a stranger gets no more.
const SHORT_OUTPUT: usize = 4096;
/// What a connection may write before it hears that it must hold back.
const BURST_PACKETS: usize = 64;
/// The same for a client, in bytes. A host's leg takes a whole batch, for all its guests.
const CLIENT_BURST: usize = 512 << 10;
/// A handshake's packets do not shrink with `max_packet_size`.
const HANDSHAKE_PACKET_SIZE: usize = 2048;

/// Judges a request by its headers, and corrects its path by them.
pub type Admit<'a> = dyn FnMut(&mut Path, &[Header<'_>]) -> Result<(), Reason> + 'a;

enum Stage {
    AwaitingRequest,
    AwaitingResponse {
        proof: String,
    },
    Open,
    /// Its last bytes are in the output, and all input is discarded.
    Closing,
}

/// What some input has led to.
pub enum Progress {
    None,
    Opened,
    /// Our ping has been answered.
    Pong,
    Refused(Refusal),
    Ended,
}

pub struct Socket {
    pub path: Path,
    /// The connection that uses it.
    pub owner: Option<PeerId>,
    /// What its owner was last told.
    pub is_blocked: bool,
    stage: Stage,
    decoder: Decoder,
    max_size: usize,
    /// A client's. What it masks is sealed already, so the masks need not be hard to guess.
    masks: Option<fastrand::Rng>,
    /// The payload of our pings, until one of them is answered.
    ping: Option<[u8; 8]>,
    /// The start of a head or a frame.
    input: Vec<u8>,
    output: Vec<u8>,
    written: usize,
}

impl Socket {
    pub fn accept(path: Path, max_packet_size: usize) -> Self {
        let max_size = max_packet_size.max(HANDSHAKE_PACKET_SIZE);
        Self {
            path,
            owner: None,
            is_blocked: false,
            stage: Stage::AwaitingRequest,
            decoder: Decoder::new(path.is_listening, max_size),
            max_size,
            masks: None,
            ping: None,
            input: Vec::new(),
            output: Vec::new(),
            written: 0,
        }
    }

    pub fn dial(
        path: Path,
        max_packet_size: usize,
        target: &Lookup,
        entropy: &mut dyn Entropy,
    ) -> Self {
        let (request, proof) = upgrade::request(target, path.remote, entropy.bytes());
        Self {
            stage: Stage::AwaitingResponse { proof },
            masks: Some(fastrand::Rng::with_seed(u64::from_le_bytes(entropy.bytes()))),
            output: request.into_bytes(),
            ..Self::accept(Path { is_listening: false, ..path }, max_packet_size)
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Open)
    }

    pub fn is_closing(&self) -> bool {
        matches!(self.stage, Stage::Closing)
    }

    pub fn output(&self) -> &[u8] {
        &self.output[self.written..]
    }

    pub fn has_long_output(&self) -> bool {
        self.output().len() > SHORT_OUTPUT
    }

    pub fn handle_sent(&mut self, count: usize) {
        self.written += count;
        if self.written >= self.output().len() {
            self.output.drain(..std::mem::take(&mut self.written));
        }
    }

    /// Adds the packets that `bytes` complete to `arrived`. `scratch` is any buffer.
    pub fn handle_received(
        &mut self,
        bytes: &[u8],
        admit: &mut Admit<'_>,
        scratch: &mut Vec<u8>,
        arrived: &mut Datagrams,
    ) -> Progress {
        scratch.clear();
        scratch.append(&mut self.input);
        scratch.extend_from_slice(bytes);
        let (mut used, mut progress) = match self.read_head(scratch, admit) {
            Ok(Some(length)) => (length, Progress::Opened),
            Ok(None) => (0, Progress::None),
            Err(refusal) => {
                if self.path.is_listening {
                    self.output = refusal.response().into_bytes();
                }
                self.stage = Stage::Closing;
                return Progress::Refused(refusal);
            }
        };
        if self.is_open() {
            let (path, mut last_ping) = (self.path, None);
            let read = self.decoder.read(&mut scratch[used..], &mut |received| match received {
                // No packet is so short, and each would take more to queue than it took to send.
                Received::Packet(packet) if packet.len() < 5 => {}
                Received::Packet(packet) => _ = arrived.push(&path, &[packet]),
                Received::Ping(payload) => last_ping = Some(payload.to_vec()),
                Received::Pong(payload) => {
                    if self.ping.take_if(|ping| ping == payload).is_some() {
                        progress = Progress::Pong;
                    }
                }
            });
            if let Some(payload) = last_ping.filter(|_| !self.has_long_output()) {
                self.write(PONG, &payload);
            }
            match read {
                Ok(length) => used += length,
                Err(code) => {
                    self.close(code);
                    progress = Progress::Ended;
                }
            }
        }
        if !self.is_closing() {
            self.input.extend_from_slice(&scratch[used..]);
        }
        progress
    }

    /// The length of the head, if these bytes complete one.
    fn read_head(&mut self, bytes: &[u8], admit: &mut Admit<'_>) -> Result<Option<usize>, Refusal> {
        let length = match &self.stage {
            Stage::AwaitingRequest => {
                upgrade::read_request(bytes, &mut |headers| admit(&mut self.path, headers))?.map(
                    |(length, response)| {
                        self.output = response.into_bytes();
                        length
                    },
                )
            }
            Stage::AwaitingResponse { proof } => upgrade::read_response(bytes, proof)?,
            Stage::Open | Stage::Closing => None,
        };
        if length.is_some() {
            (self.stage, self.input) = (Stage::Open, Vec::new());
        }
        Ok(length)
    }

    /// Says whether the packet was taken.
    pub fn send(&mut self, packet: &[u8]) -> bool {
        let burst = match self.owner {
            None => 0,
            Some(_) if self.path.is_listening => BURST_PACKETS * self.max_size,
            Some(_) => CLIENT_BURST,
        };
        let has_room = self.is_open() && self.output().len() <= SHORT_OUTPUT + burst;
        if has_room {
            self.write(BINARY, packet);
        }
        has_room
    }

    pub fn ping(&mut self, entropy: &mut dyn Entropy) {
        if self.is_open() && !self.has_long_output() {
            let payload = *self.ping.get_or_insert_with(|| entropy.bytes());
            self.write(PING, &payload);
        }
    }

    pub fn close(&mut self, code: CloseCode) {
        if self.is_open() {
            self.write(CLOSE, &u16::from(code).to_be_bytes());
        }
        self.stage = Stage::Closing;
    }

    fn write(&mut self, opcode: OpCode, payload: &[u8]) {
        let mask = self.masks.as_mut().map(|masks| masks.u32(..).to_le_bytes());
        frames::write(&mut self.output, opcode, mask, payload);
    }

    pub fn trim(&mut self) {
        self.output.trim();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pong_counts_once_and_only_with_the_pings_payload() {
        let accepted = Socket::accept(Path::to(([127, 0, 0, 1], 9).into()), 1200);
        let mut socket = Socket { stage: Stage::Open, ..accepted };
        socket.ping(&mut fastrand::Rng::with_seed(0));
        let asked = socket.output()[2..].to_vec();
        let counted = [&[][..], &[0; 8], &asked[..7], &asked, &asked].map(|payload| {
            let (mut pong, mut scratch, mut arrived) = Default::default();
            frames::write(&mut pong, PONG, Some([1; 4]), payload);
            let admit = &mut |_: &mut Path, _: &[Header<'_>]| Ok(());
            matches!(
                socket.handle_received(&pong, admit, &mut scratch, &mut arrived),
                Progress::Pong
            )
        });
        assert_eq!(counted, [false, false, false, true, false]);
    }
}
