//! When a lane's unreliable messages outrun the link, and which of them are then stale.
//!
//! A burst that the link is working off is no overload, however large. A backlog that does not shrink is.
//! The lane then skips to the game's newest frame. It skips whole frames, or the last messages of every
//! frame would starve.

use std::time::Duration;

use crate::base::time::{Time, millis};

/// Messages belong to one frame of the game while they follow this closely, for at most so long.
pub const SAME_FRAME: Duration = millis(8);
const LONGEST_FRAME: Duration = millis(16);
/// A shorter wait is the ordinary rhythm of acks on a slow link.
const NOTABLE_WAIT: Duration = millis(50);
/// A backlog is an overload once it has failed to shrink by a tenth in two such intervals in a row.
const INTERVAL: Duration = millis(150);
/// An overload is over once every frame of this long has found the lane empty.
const RECOVERY: Duration = millis(100);

#[derive(Debug)]
struct Watch {
    since: Time,
    backlog: u64,
    has_stuck: bool,
}

/// Offsets count the bytes of all the lane's records.
#[derive(Debug, Default)]
pub struct Freshness {
    pushed_at: Time,
    frame_at: Time,
    /// Where the newest frame starts, and the one before it.
    newest: u64,
    previous: u64,
    has_new_frame: bool,
    watch: Option<Watch>,
    /// During an overload, when there last was a backlog.
    overloaded_at: Option<Time>,
}

impl Freshness {
    /// Returns whether the message at `offset` starts a frame.
    #[inline]
    pub fn handle_push(&mut self, now: Time, offset: u64) -> bool {
        let starts_frame = now - self.pushed_at > SAME_FRAME || now - self.frame_at > LONGEST_FRAME;
        self.pushed_at = now;
        if starts_frame {
            (self.previous, self.newest) = (self.newest, offset);
            (self.frame_at, self.has_new_frame) = (now, true);
        }
        starts_frame
    }

    /// At each new frame, looks at what is left of the older ones. All below `sent` has left, and the next
    /// message has `waited`. A backlog proves nothing while the sender `is_searching` for the path's rate.
    #[inline]
    pub fn watch(
        &mut self,
        now: Time,
        sent: u64,
        waited: Duration,
        is_searching: impl Fn() -> bool,
    ) {
        if !std::mem::take(&mut self.has_new_frame) {
            return;
        }
        let backlog = self.newest.saturating_sub(sent);
        self.overloaded_at = match self.overloaded_at {
            Some(_) if backlog > 0 => Some(now),
            last => last.filter(|&last| now - last < RECOVERY),
        };
        self.watch = match self.watch.take() {
            _ if backlog == 0 || waited < NOTABLE_WAIT => None,
            None => Some(Watch { since: now, backlog, has_stuck: false }),
            Some(watch) if now - watch.since < INTERVAL => Some(watch),
            Some(watch) => {
                let has_stuck = backlog > watch.backlog / 10 * 9 && !is_searching();
                if has_stuck && watch.has_stuck {
                    self.handle_overload(now);
                }
                Some(Watch { since: now, backlog, has_stuck })
            }
        };
    }

    pub fn handle_overload(&mut self, now: Time) {
        self.overloaded_at = Some(now);
    }

    pub fn is_overloaded(&self) -> bool {
        self.overloaded_at.is_some()
    }

    /// Under overload, the messages below this offset are stale. The lane's records reach to `end`.
    pub fn stale_end(&self, end: u64) -> u64 {
        // A few small messages replace no snapshot.
        let replaces_previous = end - self.newest >= (self.newest - self.previous) / 2;
        if replaces_previous { self.newest } else { self.previous }
    }
}
