//! What threads meet through. `cargo xtask loom` puts the model's versions in their place.

#[cfg(all(test, hawser_loom))]
pub use super::model::sync::*;
#[cfg(not(all(test, hawser_loom)))]
pub use {
    mio::{Poll, Waker},
    parking_lot::{Condvar, Mutex, MutexGuard},
    std::sync::atomic::{AtomicBool, AtomicUsize},
    std::thread,
};

/// What a thread runs. Each type of closure would add its own 6 kB of code for starting one.
pub type Task = Box<dyn FnOnce() + Send>;
