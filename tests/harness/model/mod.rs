//! What loom needs to run a real endpoint. The scenarios are in `endpoint/interleavings.rs`.

pub mod platform;
pub mod sync;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use sync::thread::{Builder, JoinHandle};

/// How often a schedule may interrupt a thread that could go on, unless `LOOM_MAX_PREEMPTIONS` says.
const PREEMPTIONS: usize = 5;
/// Loom's own stacks are too small for a turn.
const STACK_SIZE: usize = 1 << 16;

/// Which waits end by themselves.
#[derive(Clone, Copy)]
pub enum Timeouts {
    None,
    /// Send coalescing, receive batching and a short linger.
    Short,
}

/// Runs `scenario` under every schedule of its threads.
pub fn check(timeouts: Timeouts, scenario: impl Fn() + Copy + Send + Sync + 'static) {
    sync::LONGEST_TIMEOUT.set(match timeouts {
        Timeouts::None => Duration::ZERO,
        Timeouts::Short => Duration::from_millis(10),
    });
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(PREEMPTIONS);
    let schedules = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&schedules);
    model.check(move || {
        counter.fetch_add(1, Ordering::Relaxed);
        spawn(scenario).join().unwrap();
    });
    print!("{schedules:?} schedules, ");
}

pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    Builder::new().stack_size(STACK_SIZE).spawn(work).unwrap()
}
