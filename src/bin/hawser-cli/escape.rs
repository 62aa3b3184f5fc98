//! Bytes from the network, made safe for a log or a terminal.

use std::fmt::{self, Write};

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Enough for any disconnect text or connect payload.
const MAX_CHARACTERS: usize = 512;

/// Displays within one line, with no control codes. Text in any script stays as it is.
pub struct Escaped<'a>(pub &'a [u8]);

/// Like [`Escaped`], between quotes that it cannot close, so that it cannot forge a log field.
pub struct Quoted<'a>(pub &'a [u8]);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        escape(f, self.0, &['\\'])
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        escape(f, self.0, &['\\', '"'])?;
        f.write_char('"')
    }
}

fn escape(f: &mut fmt::Formatter<'_>, bytes: &[u8], reserved: &[char]) -> fmt::Result {
    let mut pieces = bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().map(Err)));
    for piece in pieces.by_ref().take(MAX_CHARACTERS) {
        match piece {
            Ok(character) if reserved.contains(&character) || steers_display(character) => {
                write!(f, "{}", character.escape_default())?
            }
            Ok(character) => f.write_char(character)?,
            Err(byte) => write!(f, "\\x{byte:02x}")?,
        }
    }
    pieces.next().map_or(Ok(()), |_| f.write_str("..."))
}

fn steers_display(character: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    // Persian, Indic scripts and emoji are spelled with these two.
    let is_joiner = matches!(character, '\u{200c}' | '\u{200d}');
    let category = character.general_category();
    !is_joiner && matches!(category, Control | Format | LineSeparator | ParagraphSeparator)
}
