//! Notices the panics that the library catches, even where it has nobody left to tell.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

thread_local! {
    static HAS_PANICKED: Cell<bool> = const { Cell::new(false) };
}

/// Panics if anything on this thread does during `work`, caught or not.
pub fn forbid_panics(work: impl FnOnce()) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            HAS_PANICKED.set(true);
            report(info);
        }));
    });
    HAS_PANICKED.set(false);
    work();
    assert!(!HAS_PANICKED.get(), "the library caught a panic");
}
