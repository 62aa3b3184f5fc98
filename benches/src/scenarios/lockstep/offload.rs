//! Bots share sockets, so the kernel could move several of their packets as one. It could not do
//! that for real players, and does not for the floor's bots.

use std::os::fd::{BorrowedFd, RawFd};
use std::{fs, io};

use anyhow::{Result, ensure};
use libc::c_int;
use socket2::{SockRef, Type};

pub fn forbid_merging() -> Result<()> {
    set_on_udp_sockets(libc::SOL_UDP, libc::UDP_GRO, 0)
}

/// The kernel refuses to segment for a socket without checksums, which loopback never computes.
pub fn forbid_segmenting() -> Result<()> {
    set_on_udp_sockets(libc::SOL_SOCKET, libc::SO_NO_CHECK, 1)
}

/// The library does not show its sockets, so this sets an option on all that the process has.
fn set_on_udp_sockets(level: c_int, name: c_int, value: c_int) -> Result<()> {
    let is_udp = |&descriptor: &RawFd| {
        // SAFETY: it is only asked for its type, which fails harmlessly if it has been closed.
        let borrowed = unsafe { BorrowedFd::borrow_raw(descriptor) };
        SockRef::from(&borrowed).r#type().is_ok_and(|kind| kind == Type::DGRAM)
    };
    let sockets: Vec<_> = fs::read_dir("/proc/self/fd")?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(is_udp)
        .collect();
    ensure!(!sockets.is_empty(), "the process has no UDP socket");
    for socket in sockets {
        let size = size_of_val(&value) as libc::socklen_t;
        // SAFETY: the pointer and the size are those of `value`.
        let status =
            unsafe { libc::setsockopt(socket, level, name, (&raw const value).cast(), size) };
        ensure!(status == 0, "cannot switch off an offload: {}", io::Error::last_os_error());
    }
    Ok(())
}
