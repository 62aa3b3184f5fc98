//! Pressing Play and Stop all day leaves nothing behind. This has a process to itself because it
//! counts the process's threads, descriptors and memory.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::cell::Cell;
use std::fs;
use std::time::{Duration, Instant};

use hawser::{Config, Endpoint, Events, Message, WireKind};

const WIRES: [WireKind; 6] = [
    WireKind::Native,
    WireKind::AckUdp,
    WireKind::CommandTcp,
    WireKind::CommandUdp,
    WireKind::Datagram,
    WireKind::Lockstep,
];
const PATIENCE: Duration = Duration::from_secs(60);

fn count(folder: &str) -> usize {
    fs::read_dir(folder).unwrap().count()
}

/// What all threads have allocated and not freed. Resident memory would also count what the
/// allocator keeps for reuse, which varies by megabytes.
fn heap_bytes() -> usize {
    // SAFETY: it takes no arguments, and only reads the allocator's counters.
    let heap = unsafe { libc::mallinfo2() };
    heap.uordblks + heap.hblkhd
}

/// A server is destroyed just after a client has reached it. Returns its port.
fn cycle(wire: WireKind, port: u16) -> u16 {
    let mut config = Config::new(wire);
    config.linger = Duration::ZERO;
    let [server, client] = [(); 2].map(|()| Endpoint::new(config.clone()).unwrap());
    // This process is known to hold no socket now, but another can take a port while it is free.
    let listen = |port| server.listen("127.0.0.1", port);
    let port = listen(port).or_else(|_| listen(0)).unwrap().port();
    let peer = client.connect("127.0.0.1", port).unwrap();
    // A lockstep host turns this client away, which only the client hears of.
    let witness = if wire == WireKind::Lockstep {
        &client
    } else {
        client.send(&Message::to(peer), &[7; 100]).unwrap();
        &server
    };
    let (started, mut events) = (Instant::now(), Events::new());
    while events.is_empty() {
        assert!(started.elapsed() < PATIENCE, "{wire:?}: nothing happened");
        witness.wait(PATIENCE);
        witness.poll(&mut events).unwrap();
    }
    port
}

#[test]
fn a_thousand_servers_on_one_port_leave_threads_descriptors_and_memory_as_they_were() {
    let (threads, descriptors) = (count("/proc/self/task"), count("/proc/self/fd"));
    for wire in WIRES {
        let ports_lost = Cell::new(0);
        let checked_cycle = |last_port, _| {
            let port = cycle(wire, last_port);
            ports_lost.set(ports_lost.get() + u32::from(last_port != 0 && port != last_port));
            assert!(ports_lost.get() < 10, "{wire:?}: the port is not freed");
            assert_eq!(count("/proc/self/fd"), descriptors, "{wire:?}: a descriptor is still open");
            port
        };
        let port = (0..20).fold(0, checked_cycle);
        let memory = heap_bytes();
        let cycles = if wire == WireKind::Native { 1000 } else { 100 };
        (0..cycles).fold(port, checked_cycle);
        let growth = heap_bytes().saturating_sub(memory);
        assert!(growth < 32 << 10, "{wire:?}: the heap grew by {growth} bytes");
    }
    // A joined thread can stay listed for a moment.
    let started = Instant::now();
    while count("/proc/self/task") > threads && started.elapsed() < PATIENCE {
        std::thread::yield_now();
    }
    assert_eq!(count("/proc/self/task"), threads);
}
