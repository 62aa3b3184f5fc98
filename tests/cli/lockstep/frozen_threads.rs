//! Health while one of the server's threads stands still.

use std::fs;

use nix::libc::{SYS_sendmmsg, SYS_sendmsg};
use nix::sys::ptrace::{self, Options};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

use super::host::{ENDLESS, Host};
use crate::program::eventually;

/// Holds a thread as a debugger would, until it is dropped.
pub struct Frozen(Pid);

impl Frozen {
    pub fn new(host: &Host, name: &str) -> Self {
        let threads = fs::read_dir(format!("/proc/{}/task", host.server.program.id())).unwrap();
        let mut threads = threads.map(|thread| thread.unwrap().path());
        let thread =
            threads.find(|thread| fs::read_to_string(thread.join("comm")).unwrap().trim() == name);
        let id = thread.unwrap().file_name().unwrap().to_str().unwrap().parse().unwrap();
        let id = Pid::from_raw(id);
        ptrace::seize(id, Options::empty()).unwrap();
        ptrace::interrupt(id).unwrap();
        waitpid(id, Some(WaitPidFlag::__WALL)).unwrap();
        Self(id)
    }

    /// Holds the I/O thread as it sends. Unlike between its turns, whoever asks it for figures waits.
    pub fn in_a_turn(host: &Host) -> Self {
        let frozen @ Self(id) = Self::new(host, "hawser-io");
        let sends = [SYS_sendmmsg, SYS_sendmsg].map(|call| format!("{call} "));
        eventually(|| {
            ptrace::syscall(id, None).unwrap();
            waitpid(id, Some(WaitPidFlag::__WALL)).unwrap();
            let call = fs::read_to_string(format!("/proc/{id}/syscall")).unwrap();
            sends.iter().any(|send| call.starts_with(send)).then_some(())
        });
        frozen
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        let _ = ptrace::detach(self.0, None);
    }
}

#[test]
fn a_server_is_unhealthy_while_its_main_loop_or_its_io_thread_is_stuck() {
    let hosts = [(); 2].map(|()| Host::start(&[]));
    let _players = hosts.each_ref().map(|host| host.play("endless", ENDLESS));
    let await_status = |status: &str| {
        for (host, path) in hosts.iter().flat_map(|host| [(host, "/healthz"), (host, "/readyz")]) {
            eventually(|| host.server.get(path).starts_with(status).then_some(()));
        }
    };
    let frozen = [Frozen::new(&hosts[0], "hawser-cli"), Frozen::new(&hosts[1], "hawser-io")];
    await_status("HTTP/1.1 503");
    drop(frozen);
    await_status("HTTP/1.1 200");
}
