//! Frames and records, written from docs/native-wire.md alone.

use std::ops::RangeInclusive;

/// A message: its `service`, `msg_id` and `tag`, and its body.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    pub labels: [u64; 3],
    pub body: Vec<u8>,
}

/// Some bytes of a record that did not fit a packet.
#[derive(Debug)]
pub struct Piece {
    pub id: u64,
    pub size: u64,
    pub position: u64,
    pub bytes: Vec<u8>,
}

/// A repair symbol of such a record.
#[derive(Debug, PartialEq)]
pub struct Repair {
    pub id: u64,
    pub size: u64,
    pub number: u64,
    pub checksum: u32,
    pub symbol: Vec<u8>,
}

/// Those that carry messages start with their channel.
#[derive(Debug)]
pub enum Frame {
    Ping,
    Ack(Vec<RangeInclusive<u64>>),
    Credit(u64),
    Close { reason: u64, code: u64, text: String },
    Discarded(Vec<RangeInclusive<u64>>),
    Clock(u64),
    Challenge(Vec<u8>),
    Response(Vec<u8>),
    Extension,
    Ordered(u8, u64, Vec<u8>),
    Unordered(u8, u64, Vec<u8>),
    UnorderedPiece(u8, Piece),
    Unreliable(u8, Record),
    Sequenced(u8, Record),
    UnreliablePiece(u8, Piece),
    Repair(u8, Repair),
}

/// It panics at whatever the specification does not allow.
pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub fn frame(&mut self) -> Frame {
        let first = self.byte();
        let channel = first & 31;
        match first >> 5 {
            0 => self.control_frame(first),
            1 => Frame::Ordered(channel, self.varint(), self.bytes()),
            2 => Frame::Ordered(channel, self.varint(), self.take(self.0.len() as u64)),
            3 => Frame::Unordered(channel, self.varint(), self.bytes()),
            4 => Frame::UnorderedPiece(channel, self.piece()),
            5 => Frame::Unreliable(channel, self.record()),
            6 => Frame::Sequenced(channel, self.record()),
            _ => Frame::UnreliablePiece(channel, self.piece()),
        }
    }

    fn control_frame(&mut self, first: u8) -> Frame {
        match first {
            0 => Frame::Ping,
            1 | 2 => {
                let _delay = self.varint();
                let gaps = if first == 2 { self.byte() } else { 0 };
                Frame::Ack(self.numbers(gaps))
            }
            3 => Frame::Credit(self.varint()),
            4 => Frame::Close {
                reason: self.varint(),
                code: self.varint(),
                text: String::from_utf8(self.bytes()).unwrap(),
            },
            5 => {
                let gaps = self.byte();
                Frame::Discarded(self.numbers(gaps))
            }
            6 => Frame::Clock(self.varint()),
            7 => Frame::Challenge(self.take(8)),
            8 => Frame::Response(self.take(8)),
            17 => Reader(&self.bytes()).repair(),
            16..32 => {
                self.bytes();
                Frame::Extension
            }
            _ => panic!("there is no control frame {first}"),
        }
    }

    fn numbers(&mut self, gaps: u8) -> Vec<RangeInclusive<u64>> {
        let largest = self.varint();
        let mut ranges = vec![largest - self.varint()..=largest];
        for above in 0..usize::from(gaps) {
            let gap = self.varint() + 1;
            let largest = ranges[above].start() - gap - 1;
            ranges.push(largest - self.varint()..=largest);
        }
        ranges
    }

    fn piece(&mut self) -> Piece {
        let [id, size, position] = [(); 3].map(|()| self.varint());
        Piece { id, size, position, bytes: self.bytes() }
    }

    fn repair(&mut self) -> Frame {
        let (channel, [id, size, number]) = (self.byte(), [(); 3].map(|()| self.varint()));
        let checksum = u32::from_le_bytes(self.take(4).try_into().unwrap());
        Frame::Repair(channel, Repair { id, size, number, checksum, symbol: self.0.to_vec() })
    }

    pub fn record(&mut self) -> Record {
        match self.varint() {
            length @ 8.. => Record { labels: [0; 3], body: self.take(length - 8) },
            mask => {
                let labels = [1, 2, 4].map(|bit| if mask & bit == 0 { 0 } else { self.varint() });
                Record { labels, body: self.bytes() }
            }
        }
    }

    fn bytes(&mut self) -> Vec<u8> {
        let length = self.varint();
        self.take(length)
    }

    fn varint(&mut self) -> u64 {
        let mut value = 0;
        for place in 0..8 {
            let byte = self.byte();
            value |= u64::from(byte & 0x7f) << (7 * place);
            if byte < 0x80 {
                return value;
            }
        }
        panic!("a varint has at most eight bytes");
    }

    fn byte(&mut self) -> u8 {
        self.take(1)[0]
    }

    fn take(&mut self, length: u64) -> Vec<u8> {
        self.0.split_off(..length as usize).expect("the frame is whole").to_vec()
    }
}
