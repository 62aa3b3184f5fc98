//! One message as bytes of a stream, and back.

use std::collections::VecDeque;

use crate::base::config::{ByteOrder, Framing, LengthField};
use crate::base::error::Error;
use crate::base::message::{Delivery, Message};
use crate::compat::command;

/// Refuses a message that would not come out of the stream as it went in, unless it is just too large.
pub fn check(framing: &Framing, message: &Message, body: &[u8]) -> Result<(), Error> {
    let label_size = if let Framing::LengthField(field) = framing { field.label_size() } else { 0 };
    let kept = labelled(label_size, label(label_size, message));
    if (kept.service, kept.msg_id, kept.tag) != (message.service, message.msg_id, message.tag) {
        let room = [
            "no label",
            "only a msg_id below 256",
            "only a msg_id",
            "only a tag below 16777216",
            "only a tag",
        ];
        return Err(Error::Unsupported(format!("this framing can carry {}", room[label_size])));
    }
    let (size, shortest) = (body.len(), *framing.body_sizes().start() as usize);
    if size < shortest {
        let text = format!("the message is {size} bytes, but its framing needs {shortest} or more");
        return Err(Error::InvalidArgument(text));
    }
    if let Framing::Delimiter(delimiter) = framing {
        // The body's end and the delimiter's start can make a delimiter too.
        let mut search = Search::default();
        let mut finds = |bytes| search.find_end(delimiter, bytes).is_some();
        if finds(body) || finds(&delimiter[..delimiter.len() - 1]) {
            return Err(Error::InvalidArgument("the message holds the delimiter".to_owned()));
        }
    }
    Ok(())
}

/// Appends the frame of a message that has been checked.
pub fn write(framing: &Framing, message: &Message, body: &[u8], stream: &mut VecDeque<u8>) {
    let start = stream.len();
    if let Framing::LengthField(field) = framing {
        stream.extend(&field.magic[..]);
        stream.resize(start + field.strip as usize, 0);
    }
    stream.extend(body);
    match framing {
        Framing::None => {}
        Framing::Delimiter(delimiter) => stream.extend(&delimiter[..]),
        Framing::LengthField(field) => {
            let length = (stream.len() - start) as i64 - field.frame_size(0);
            let label = label(field.label_size(), message);
            for (part, number) in [(Part::Length, length as u64), (Part::Label, label)] {
                for index in 0..part.size(field) {
                    stream[start + part.position(field, index)] = (number >> (8 * index)) as u8;
                }
            }
        }
    }
}

/// The message in a whole frame, and its body.
pub fn read<'a>(framing: &Framing, frame: &'a [u8]) -> (Message, &'a [u8]) {
    let (message, body) = match framing {
        Framing::None => (Message::default(), frame),
        Framing::Delimiter(delimiter) => {
            (Message::default(), &frame[..frame.len() - delimiter.len()])
        }
        Framing::LengthField(field) => {
            let message = labelled(field.label_size(), Part::Label.read(field, frame));
            (message, &frame[field.strip as usize..])
        }
    };
    (message.delivery(Delivery::ReliableOrdered), body)
}

/// The size that a frame claims, once its length has come.
pub fn claimed_size(field: &LengthField, start: &[u8]) -> Option<i64> {
    let has_length = start.len() >= field.place().end;
    has_length.then(|| field.frame_size(Part::Length.read(field, start) as u32))
}

/// The numbers in a header.
#[derive(Clone, Copy)]
enum Part {
    Length,
    Label,
}

impl Part {
    fn size(self, field: &LengthField) -> usize {
        match self {
            Self::Length => field.width as usize,
            Self::Label => field.label_size(),
        }
    }

    /// Where a frame has this number's byte `index`, counting from the lowest.
    fn position(self, field: &LengthField, index: usize) -> usize {
        let index = match field.order {
            ByteOrder::LittleEndian => index,
            ByteOrder::BigEndian => self.size(field) - 1 - index,
        };
        let (length, after_magic) = (field.place(), field.magic.len() + index);
        match self {
            Self::Length => length.start + index,
            Self::Label if after_magic < length.start => after_magic,
            Self::Label => after_magic + length.len(),
        }
    }

    fn read(self, field: &LengthField, frame: &[u8]) -> u64 {
        let byte = |index| u64::from(frame[self.position(field, index)]) << (8 * index);
        (0..self.size(field)).map(byte).sum()
    }
}

/// The number that stands for a message's labels in `size` bytes. Only the command wire has eight.
fn label(size: usize, message: &Message) -> u64 {
    let number: u64 = match size {
        0..=2 => message.msg_id.into(),
        3..=4 => message.tag.into(),
        _ => return u64::from_le_bytes(command::encode_header(message)),
    };
    number & ((1 << (8 * size)) - 1)
}

fn labelled(size: usize, label: u64) -> Message {
    match size {
        0..=2 => Message::default().labels(0, label as u16, 0),
        3..=4 => Message::default().labels(0, 0, label as u32),
        _ => command::decode_header(label.to_le_bytes()),
    }
}

/// Looks for a delimiter in bytes that come in parts, and looks at each byte once.
#[derive(Debug, Default)]
pub struct Search {
    /// The last eight bytes, the newest lowest.
    window: u64,
    seen: usize,
}

impl Search {
    /// How many of `bytes` it takes to complete the delimiter. The search then starts afresh.
    pub fn find_end(&mut self, delimiter: &[u8], bytes: &[u8]) -> Option<usize> {
        let shift_in = |window: u64, &byte| window << 8 | u64::from(byte);
        let wanted = delimiter.iter().fold(0, shift_in);
        let mask = u64::MAX >> (64 - 8 * delimiter.len());
        let last = bytes.iter().position(|byte| {
            (self.window, self.seen) = (shift_in(self.window, byte), self.seen + 1);
            self.window & mask == wanted && self.seen >= delimiter.len()
        })?;
        self.seen = 0;
        Some(last + 1)
    }
}
