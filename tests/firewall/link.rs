//! A thread that passes the packets of two TUN devices through the link model. Not every kernel has netem.
//!
//! The benchmark uses this file too.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hawser::LinkConfig;
use hawser::testing::OneWayLink;

/// How soon an idle thread sees that it should stop.
const LONGEST_WAIT: Duration = Duration::from_millis(5);

pub struct Link {
    is_stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Link {
    pub fn new(ends: [File; 2], config: LinkConfig) -> Self {
        let is_stopped = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_stopped);
        Self { is_stopped, thread: Some(thread::spawn(move || carry(&ends, config, &flag))) }
    }

    pub fn stop(&mut self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        self.thread.take().into_iter().for_each(|thread| thread.join().unwrap());
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.stop();
    }
}

fn carry(ends: &[File; 2], config: LinkConfig, is_stopped: &AtomicBool) {
    let mut links = [0, 1].map(|receiver| OneWayLink::new(config, receiver));
    let (start, mut packet) = (Instant::now(), [0; 2048]);
    while !is_stopped.load(Ordering::Relaxed) {
        for (receiver, link) in links.iter_mut().enumerate() {
            let (mut from, mut to) = (&ends[1 - receiver], &ends[receiver]);
            while let Ok(size) = from.read(&mut packet) {
                link.send(start.elapsed(), &packet[..size]);
            }
            while let Some(arrived) = link.poll_arrived(start.elapsed()) {
                to.write_all(arrived).unwrap();
            }
        }
        let next = links[0].next_arrival().min(links[1].next_arrival());
        wait_for_packet(ends, next.saturating_sub(start.elapsed()).min(LONGEST_WAIT));
    }
}

fn wait_for_packet(ends: &[File; 2], longest: Duration) {
    let watch = |end: &File| libc::pollfd { fd: end.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    let (mut watched, mut timeout) = (ends.each_ref().map(watch), libc::timespec::default());
    timeout.tv_nsec = longest.subsec_nanos() as _;
    // SAFETY: the pointers are those of two `pollfd`s and a `timespec`, and the mask may be null.
    unsafe { libc::ppoll(watched.as_mut_ptr(), 2, &timeout, std::ptr::null()) };
}
