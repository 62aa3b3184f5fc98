//! Learning that the server has restarted.
//!
//! A server answers a packet of a connection that it does not know with a hint, which anyone could
//! forge. So the client greets it anew, and believes only a welcome under the same key from another run.

use std::time::Duration;

use crate::base::datagrams::Path;
use crate::base::key::Entropy;
use crate::base::stats::Stats;
use crate::base::time::{Time, millis};
use crate::base::wire::Context;
use crate::native::handshake::{Greeting, ServerRun};
use crate::native::packet::ConnectionId;
use crate::native::session::Session;

/// Each further hint may bring the hello again, but no more often than this.
const HELLO_INTERVAL: Duration = millis(100);
/// The rest after a false alarm, which has cost the server a key exchange.
const REST: Duration = millis(1000);

struct Check {
    greeting: Greeting,
    path: Path,
    since: Time,
    has_had_cookie: bool,
}

pub struct RestartWatch {
    server: ServerRun,
    check: Option<Box<Check>>,
    hello_at: Time,
    /// When to believe a check that has found a new run.
    pub verdict_at: Time,
}

impl RestartWatch {
    pub fn new(server: ServerRun) -> Self {
        Self { server, check: None, hello_at: Time::START, verdict_at: Time::NEVER }
    }

    /// `path` leads to the server, by the carrier that the hint came by.
    pub fn handle_hint(
        &mut self,
        cx: &mut Context,
        stats: &mut Stats,
        entropy: &mut dyn Entropy,
        (id, path): (ConnectionId, Path),
    ) {
        if cx.now >= self.hello_at && self.verdict_at == Time::NEVER {
            let check = self.check.get_or_insert_with(|| {
                let greeting = Greeting::new(&cx.config, entropy, id);
                Box::new(Check { greeting, path, since: cx.now, has_had_cookie: false })
            });
            check.path = path;
            self.greet(cx, stats);
        }
    }

    fn greet(&mut self, cx: &mut Context, stats: &mut Stats) {
        if let Some(Check { greeting, path, .. }) = self.check.as_deref() {
            stats.count_sent(cx.datagrams.push(path, &[&greeting.hello.encode()]));
            self.hello_at = cx.now + HELLO_INTERVAL;
        }
    }

    pub fn handle_cookie(
        &mut self,
        cx: &mut Context,
        stats: &mut Stats,
        body: &[u8],
    ) -> Option<()> {
        let check = self.check.as_mut()?;
        check.greeting.handle_cookie(body)?;
        if !std::mem::replace(&mut check.has_had_cookie, true) {
            self.greet(cx, stats);
        }
        Some(())
    }

    pub fn handle_welcome(&mut self, now: Time, session: &mut Session, body: &[u8]) -> Option<()> {
        let welcomed = self.check.as_mut()?.greeting.read_welcome(body)?;
        if welcomed.run().is_some_and(|run| run.is_successor_of(&self.server)) {
            // It may be a twin that shares the key and the id, so our own server gets a last word.
            session.ask_at_once();
            self.verdict_at = now + session.probe_timeout();
        } else {
            self.stand_down(now);
        }
        Some(())
    }

    pub fn has_restarted(&mut self, now: Time, session: &Session) -> bool {
        if self.check.as_ref().is_some_and(|check| session.last_heard() > check.since) {
            self.stand_down(now);
        }
        now >= self.verdict_at
    }

    fn stand_down(&mut self, now: Time) {
        (self.check, self.hello_at, self.verdict_at) = (None, now + REST, Time::NEVER);
    }
}
