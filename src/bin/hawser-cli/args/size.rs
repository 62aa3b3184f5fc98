//! Sizes as people type them.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;

/// Reads `4096`, `64kB`, `256MiB` and the like.
pub fn parse<T: TryFrom<u64>>(text: &str) -> Result<T> {
    // The dot of `512.000` may be there to mark thousands.
    let is_unclear = text.contains('.') && !text.contains(char::is_alphabetic);
    let size = text.parse::<ByteSize>().ok().filter(|_| !is_unclear);
    let size = size.context("write a size like 4096, 64kB, 256MiB or 1.5GiB")?;
    T::try_from(size.as_u64()).ok().context("it is too large")
}

/// Reads bytes a second, as a size with or without `/s`.
pub fn parse_rate(text: &str) -> Result<u32> {
    let size = text.strip_suffix("/s").unwrap_or(text);
    // As a size, `10Mb` is bytes. As a rate it is usually bits, and would allow eight times as much.
    let is_in_bits = ["bit", "bps"].iter().any(|unit| size.to_ascii_lowercase().contains(unit))
        || (size.ends_with('b') && size.contains(char::is_uppercase));
    ensure!(!is_in_bits, "write it in bytes a second, like 125kB for 1 Mbit/s");
    parse(size)
}

pub fn within(range: RangeInclusive<u32>) -> impl Fn(&str) -> Result<u32> + Clone {
    move |text| {
        let size = parse(text)?;
        ensure!(
            range.contains(&size),
            "it must be from {} to {} bytes",
            range.start(),
            range.end()
        );
        Ok(size)
    }
}
