//! Learning that the server has restarted.
//!
//! A server answers a packet of a connection that it does not know with a hint, which anyone could
//! forge. So the client greets it anew, and believes only a welcome under the same key from another run.

use std::time::Duration;

use crate::base::datagrams::Path;
use crate::base::key::Entropy;
use crate::base::reason::Reason;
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
/// The last word of our own server. At 20% loss each way, all fail about once in 200,000.
const LAST_PINGS: u8 = 12;
/// Pings that arrive together would share one ack.
const PING_SPACING: Duration = millis(1);

struct Check {
    greeting: Greeting,
    path: Path,
    since: Time,
    has_had_cookie: bool,
    /// Once another run has answered: the pings that are left, and when the next step is due.
    countdown: Option<(u8, Time)>,
}

pub struct RestartWatch {
    server: ServerRun,
    check: Option<Box<Check>>,
    hello_at: Time,
}

impl RestartWatch {
    pub fn new(server: ServerRun) -> Self {
        Self { server, check: None, hello_at: Time::START }
    }

    /// `path` leads to the server, by the carrier that the hint came by.
    pub fn handle_hint(
        &mut self,
        cx: &mut Context,
        stats: &mut Stats,
        entropy: &mut dyn Entropy,
        (id, path): (ConnectionId, Path),
    ) {
        if cx.now >= self.hello_at {
            let check = self.check.get_or_insert_with(|| {
                let greeting = Greeting::new(&cx.config, entropy, id);
                Box::new(Check {
                    greeting,
                    path,
                    since: cx.now,
                    has_had_cookie: false,
                    countdown: None,
                })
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
        let check = self.check.as_mut().filter(|check| check.countdown.is_none())?;
        check.greeting.handle_cookie(body)?;
        if !std::mem::replace(&mut check.has_had_cookie, true) {
            self.greet(cx, stats);
        }
        Some(())
    }

    pub fn handle_welcome(&mut self, now: Time, body: &[u8]) -> Option<()> {
        let check = self.check.as_mut()?;
        let welcomed = check.greeting.read_welcome(body)?;
        if welcomed.run().is_some_and(|run| run.is_successor_of(&self.server)) {
            // It may be a twin that shares the key and the id. If so, no later hint proves anything.
            (check.countdown, self.hello_at) = (Some((LAST_PINGS, now)), Time::NEVER);
        } else {
            (self.check, self.hello_at) = (None, now + REST);
        }
        Some(())
    }

    /// Returns when to call again. An answer may take `patience` longer than a probe timeout.
    pub fn poll(
        &mut self,
        cx: &mut Context,
        stats: &mut Stats,
        session: &mut Session,
        patience: Duration,
    ) -> Result<Time, Reason> {
        if self.check.take_if(|check| session.last_heard() > check.since).is_some() {
            self.hello_at = self.hello_at.max(cx.now + REST);
        }
        let Some(Check { countdown: Some((pings, due_at)), .. }) = self.check.as_deref_mut() else {
            return Ok(Time::NEVER);
        };
        if *pings > 0 && cx.now >= *due_at {
            session.ping(cx.now, &mut cx.datagrams, stats);
            *pings -= 1;
            // The first gets a probe timeout to be answered, and the last at least a round trip.
            let rest = session.probe_timeout().saturating_sub(PING_SPACING * LAST_PINGS.into());
            let wait = if *pings > 0 { Duration::ZERO } else { rest.max(session.timing().0) };
            *due_at = cx.now + PING_SPACING + wait;
        }
        let next = if *pings > 0 { *due_at } else { *due_at + patience };
        if cx.now < next { Ok(next) } else { Err(Reason::ServerRestarted) }
    }

    pub fn poll_deadline(&self) -> Time {
        self.check.as_ref().and_then(|check| check.countdown).map_or(Time::NEVER, |(_, at)| at)
    }
}
