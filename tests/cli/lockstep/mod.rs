//! `serve`, `load`, `replay` and the passes of `token`.

#[cfg(target_os = "linux")]
mod descriptors;
#[cfg(unix)]
mod draining;
pub mod host;
mod load;
mod logs;
mod monitoring;
mod replays;
mod settings;
mod tokens;
