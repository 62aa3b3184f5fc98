//! `serve`, `load`, `replay` and the passes of `token`.

#[cfg(unix)]
mod draining;
mod host;
mod load;
mod logs;
mod monitoring;
mod replays;
mod settings;
mod tokens;
