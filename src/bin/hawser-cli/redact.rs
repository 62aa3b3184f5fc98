//! Keeps a key or a token out of an error, when it was given where a file's name belongs.

/// Most of a key's 64, so that one with a slip in it is hidden too.
const KEY_DIGITS: usize = 48;
/// How every token starts in Base64.
const TOKEN_PREFIX: &str = "SFdU";
/// Even the smallest token is longer.
const TOKEN_DIGITS: usize = 64;

pub fn secrets(mut text: &str) -> String {
    let mut redacted = String::new();
    while let Some(first) = text.chars().next() {
        let length = secret_length(text);
        match length {
            Some(_) => redacted.push_str("<secret>"),
            None => redacted.push(first),
        }
        text = &text[length.unwrap_or(first.len_utf8())..];
    }
    redacted
}

/// The length of the secret that `text` starts with, if it does.
fn secret_length(text: &str) -> Option<usize> {
    let run = |is_digit: fn(&u8) -> bool| text.bytes().take_while(is_digit).count();
    if text.starts_with(TOKEN_PREFIX) {
        let length = run(|byte| byte.is_ascii_alphanumeric() || b"+/-_=".contains(byte));
        (length >= TOKEN_DIGITS).then_some(length)
    } else {
        Some(run(u8::is_ascii_hexdigit)).filter(|&length| length >= KEY_DIGITS)
    }
}
