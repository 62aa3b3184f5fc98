//! parking_lot's locks and mio's waiting, made of loom's parts.
//!
//! Loom has no clock. A wait either times out at once or never does, and in the second case a lost
//! wake-up is a deadlock, which loom reports.

use std::cell::Cell;
use std::io;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

pub use loom::sync::atomic::{AtomicBool, AtomicUsize};
pub use loom::thread;
use mio::{Events, Registry, Token};

// Loom's threads all run on one real thread.
thread_local! {
    /// The longest wait that times out.
    pub static LONGEST_TIMEOUT: Cell<Duration> = Cell::default();
}

fn times_out(timeout: Duration) -> bool {
    timeout <= LONGEST_TIMEOUT.get()
}

#[derive(Default)]
pub struct Mutex<T> {
    inner: loom::sync::Mutex<T>,
    /// Loom blocks a thread that it has interrupted in `try_lock`, as if it were in `lock`. So
    /// attempts race here instead, and are not interrupted after that.
    turnstile: loom::sync::Mutex<()>,
}

pub struct MutexGuard<'a, T> {
    mutex: &'a Mutex<T>,
    /// `None` only during a wait.
    held: Option<loom::sync::MutexGuard<'a, T>>,
}

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self { inner: loom::sync::Mutex::new(value), turnstile: Default::default() }
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard { mutex: self, held: Some(self.inner.lock().unwrap()) }
    }

    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        drop(self.turnstile.lock());
        loom::stop_exploring();
        let held = self.inner.try_lock().ok();
        loom::explore();
        held.is_some().then(|| MutexGuard { mutex: self, held })
    }

    pub fn try_lock_for(&self, timeout: Duration) -> Option<MutexGuard<'_, T>> {
        self.try_lock().or_else(|| (!times_out(timeout)).then(|| self.lock()))
    }
}

impl<T> MutexGuard<'_, T> {
    pub fn unlock_fair(self) {}
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.held.as_ref().unwrap()
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.held.as_mut().unwrap()
    }
}

#[derive(Default)]
pub struct Condvar(loom::sync::Condvar);

impl Condvar {
    pub fn wait_for<T>(&self, guard: &mut MutexGuard<'_, T>, timeout: Duration) {
        if times_out(timeout) {
            guard.held = None;
            *guard = guard.mutex.lock();
        } else {
            guard.held = guard.held.take().map(|held| self.0.wait(held).unwrap());
        }
    }

    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}

loom::lazy_static! {
    /// As in the kernel, a wake-up is kept until one wait has taken it.
    static ref IS_WOKEN: Mutex<bool> = Mutex::default();
    static ref WAKING: Condvar = Condvar::default();
}

/// The real one is there only to give out a `Registry`.
pub struct Poll(mio::Poll);

impl Poll {
    pub fn new() -> io::Result<Self> {
        mio::Poll::new().map(Self)
    }

    pub fn registry(&self) -> &Registry {
        self.0.registry()
    }

    pub fn poll(&mut self, _: &mut Events, timeout: Option<Duration>) -> io::Result<()> {
        let mut is_woken = IS_WOKEN.lock();
        while !std::mem::take(&mut *is_woken) && !timeout.is_some_and(times_out) {
            WAKING.wait_for(&mut is_woken, Duration::MAX);
        }
        Ok(())
    }
}

pub struct Waker;

impl Waker {
    pub fn new(_: &Registry, _: Token) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn wake(&self) -> io::Result<()> {
        *IS_WOKEN.lock() = true;
        WAKING.notify_one();
        Ok(())
    }
}
