//! A network namespace. It has no name, so the kernel removes it with its last user.
//!
//! The benchmark uses this file too.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Command, Stdio};

/// The name of the device that [`Machine::open_tun`] makes.
pub const TUN: &str = "wan";

pub struct Machine(File);

impl Machine {
    /// The calling thread leaves the real network for good.
    pub fn new() -> Self {
        // SAFETY: it takes no pointer.
        check("making a network namespace", unsafe { libc::unshare(libc::CLONE_NEWNET) });
        Self(File::open("/proc/thread-self/ns/net").unwrap())
    }

    /// The sockets, threads and programs that this thread starts from here on are this machine's.
    pub fn enter(&self) {
        // SAFETY: it takes no pointer.
        check("entering a namespace", unsafe {
            libc::setns(self.0.as_raw_fd(), libc::CLONE_NEWNET)
        });
    }

    /// What `ip` can know it by.
    pub fn path(&self) -> String {
        format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd())
    }

    pub fn ip(&self, commands: &[&str]) {
        self.run("ip", "-batch", &commands.join("\n"));
    }

    pub fn nft(&self, script: &str) {
        self.run("nft", "--file", script);
    }

    fn run(&self, program: &str, flag: &str, script: &str) {
        self.enter();
        let spawned = Command::new(program).args([flag, "-"]).stdin(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("{program}: {error}"));
        writeln!(child.stdin.take().unwrap(), "{script}").unwrap();
        assert!(child.wait().unwrap().success(), "{program} failed on:\n{script}");
    }

    /// Gives it an address on a new TUN device, by which all its traffic leaves.
    pub fn plug_in(&self, address: &str) -> File {
        let tun = self.open_tun();
        self.ip(&[
            &format!("address add {address}/24 dev {TUN}"),
            &format!("link set {TUN} up"),
            &format!("route add default dev {TUN}"),
        ]);
        tun
    }

    /// Each read or write of the file is one IP packet.
    pub fn open_tun(&self) -> File {
        self.enter();
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NONBLOCK);
        let file = options.open("/dev/net/tun").expect("/dev/net/tun cannot be opened");
        // SAFETY: all zeros are a valid `ifreq`.
        let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
        request.ifr_name.iter_mut().zip(TUN.bytes()).for_each(|(to, from)| *to = from as _);
        request.ifr_ifru.ifru_flags = (libc::IFF_TUN | libc::IFF_NO_PI) as _;
        // SAFETY: this call takes a pointer to an `ifreq`.
        let status = unsafe { libc::ioctl(file.as_raw_fd(), libc::TUNSETIFF, &mut request) };
        check("making a TUN device", status);
        file
    }
}

fn check(what: &str, status: libc::c_int) {
    assert_eq!(status, 0, "{what} failed: {}", io::Error::last_os_error());
}
