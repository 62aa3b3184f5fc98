//! Versions and error texts.

use std::ffi::c_char;
use std::panic::catch_unwind;

use super::args::{Out, cut};
use super::constants::*;
use super::guard::{Failure, guard, read_last_failure};
use crate::Reason;

/// # Safety
/// `buffer` is null or has room for `size` bytes.
pub(super) unsafe fn copy_out(text: &str, buffer: *mut c_char, size: u32) -> u32 {
    if !buffer.is_null() && size > 0 {
        let end = cut(text, size as usize - 1).len();
        // SAFETY: `end` is below `size`.
        unsafe {
            buffer.copy_from_nonoverlapping(text.as_ptr().cast(), end);
            buffer.add(end).write(0);
        }
    }
    text.len() as u32
}

/// The library's `HAWSER_ABI_VERSION`. It goes up when calls or fields are added, so a program
/// works with any library whose number is at least that of its header.
#[unsafe(no_mangle)]
pub extern "C" fn hawser_abi_version() -> u32 {
    HAWSER_ABI_VERSION
}

/// Copies the library's release, such as "1.2.3", in the manner of `hawser_last_error`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_version(buffer: *mut c_char, size: u32) -> u32 {
    // SAFETY: the header's pointer rules.
    unsafe { copy_out(env!("CARGO_PKG_VERSION"), buffer, size) }
}

/// Copies the text of the calling thread's last failure. A later success does not clear it.
///
/// Returns the length of the whole text without its NUL. The copy is NUL-terminated UTF-8, cut at
/// a character to fit `size`. `buffer` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_last_error(buffer: *mut c_char, size: u32) -> u32 {
    let text = catch_unwind(|| read_last_failure(Failure::to_string)).ok().flatten();
    // SAFETY: the header's pointer rules.
    unsafe { copy_out(&text.unwrap_or_default(), buffer, size) }
}

/// Writes the `HAWSER_CAUSE_` value of the calling thread's last failure, for code that has to tell
/// apart failures that share a status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_last_error_cause(cause: *mut u32) -> HawserStatus {
    guard(|| {
        // SAFETY: the header's pointer rules.
        let out = unsafe { Out::new("cause", cause) }?;
        out.set(read_last_failure(Failure::cause).unwrap_or(HAWSER_CAUSE_OTHER));
        Ok(())
    })
}

/// Copies the English sentence for a `HAWSER_REASON_` value, in the manner of `hawser_last_error`.
/// It is empty for a value that names no reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_reason_text(reason: u32, buffer: *mut c_char, size: u32) -> u32 {
    let text = Reason::from_code(reason.into()).map_or("", Reason::text);
    // SAFETY: the header's pointer rules.
    unsafe { copy_out(text, buffer, size) }
}
