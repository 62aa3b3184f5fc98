//! Finding the frames in a stream that may be cut anywhere.

use super::frame::{self, Search};
use crate::base::config::{Framing, LengthField};
use crate::base::message::Message;
use crate::base::reason::{CloseReason, Reason};

/// The room that is kept after a large frame, as its peer may never be visited again.
const KEPT_BYTES: usize = 64 << 10;

#[derive(Debug, Default)]
pub struct Splitter {
    /// The start of a frame whose end has not come.
    partial: Vec<u8>,
    search: Search,
}

/// How many more bytes belong to the frame under way.
enum Reach {
    ToEnd(usize),
    Partway(usize),
}

impl Splitter {
    pub fn held_bytes(&self) -> usize {
        self.partial.len()
    }

    pub fn trim(&mut self) {
        self.partial.shrink_to(1024);
    }

    /// Passes on each message that `bytes` completes. The stream cannot be followed past an error.
    pub fn push(
        &mut self,
        framing: &Framing,
        max_size: usize,
        mut bytes: &[u8],
        pass_on: &mut dyn FnMut(Message, &[u8]),
    ) -> Result<(), CloseReason> {
        while !bytes.is_empty() {
            let reach = match framing {
                Framing::None => Reach::ToEnd(bytes.len().min(max_size)),
                Framing::LengthField(field) => self.follow_length(field, max_size, &mut bytes)?,
                Framing::Delimiter(delimiter) => self.seek_delimiter(delimiter, max_size, bytes)?,
            };
            let (Reach::ToEnd(count) | Reach::Partway(count)) = reach;
            let mut frame = bytes.split_off(..count).unwrap_or_default();
            if !self.partial.is_empty() || matches!(reach, Reach::Partway(_)) {
                self.partial.extend_from_slice(frame);
                frame = &self.partial;
            }
            if let Reach::ToEnd(_) = reach {
                let (message, body) = frame::read(framing, frame);
                pass_on(message, body);
                self.partial.clear();
                self.partial.shrink_to(KEPT_BYTES);
            }
        }
        Ok(())
    }

    /// It takes from `bytes` what completes a header that was cut.
    fn follow_length(
        &mut self,
        field: &LengthField,
        max_size: usize,
        bytes: &mut &[u8],
    ) -> Result<Reach, CloseReason> {
        let mut start = *bytes;
        if !self.partial.is_empty() {
            let missing = field.place().end.saturating_sub(self.partial.len()).min(bytes.len());
            self.partial.extend_from_slice(bytes.split_off(..missing).unwrap_or_default());
            start = &self.partial;
        }
        let malformed = |cause: String| Err(CloseReason::because(Reason::ProtocolError, cause));
        if start.iter().zip(&field.magic).any(|(byte, magic)| byte != magic) {
            return malformed("a packet does not start with the magic number".to_owned());
        }
        match frame::claimed_size(field, start) {
            Some(size) if size < field.shortest_frame() as i64 => {
                malformed(format!("a packet claims to be {size} bytes long"))
            }
            Some(size) if size - i64::from(field.strip) > max_size as i64 => {
                Err(Reason::MessageTooLarge.into())
            }
            Some(size) if size as usize <= self.partial.len() + bytes.len() => {
                Ok(Reach::ToEnd(size as usize - self.partial.len()))
            }
            _ => Ok(Reach::Partway(bytes.len())),
        }
    }

    fn seek_delimiter(
        &mut self,
        delimiter: &[u8],
        max_size: usize,
        bytes: &[u8],
    ) -> Result<Reach, CloseReason> {
        let room = max_size + delimiter.len() - self.partial.len();
        match self.search.find_end(delimiter, &bytes[..room.min(bytes.len())]) {
            Some(count) => Ok(Reach::ToEnd(count)),
            None if bytes.len() < room => Ok(Reach::Partway(bytes.len())),
            None => Err(Reason::MessageTooLarge.into()),
        }
    }
}
