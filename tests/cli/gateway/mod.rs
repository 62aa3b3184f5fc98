//! `gateway`, between clients of the library and ordinary sockets.

mod streams;
mod support;
