//! `gateway`, between clients of the library and ordinary sockets.

mod admission;
#[cfg(target_os = "linux")]
mod crowd;
mod datagrams;
#[cfg(unix)]
mod draining;
#[cfg(target_os = "linux")]
mod names;
mod proxy_protocol;
mod stalls;
mod streams;
mod support;
mod targets;
