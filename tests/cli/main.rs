//! The real `hawser-cli`, on loopback.

mod addresses;
mod closed_pipes;
mod echo;
mod errors;
mod escaping;
mod full_queue;
mod key_files;
mod lockstep;
mod ping;
mod program;
mod secrets;
#[cfg(unix)]
mod signals;
mod support;
mod tokens;
