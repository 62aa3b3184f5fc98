//! When a peer that acknowledges nothing is reported unavailable, and when it is given up.

use std::time::Duration;

use crate::base::config::Config;
use crate::base::reason::Reason;
use crate::base::report::Report;
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::compat::udp::Remote;

/// The longest silence before the game is told, as on the native wire.
const MAX_UNREPORTED_SILENCE: Duration = Duration::from_secs(2);
/// An old client is silent while it loads a scene, and then carries on. So a server waits this many
/// timeouts more, up to a limit.
const GRACE_TIMEOUTS: u32 = 9;
const MAX_GRACE: Duration = Duration::from_secs(9);

#[derive(Default)]
pub struct Liveness {
    /// When we began to wait for an ack, if anything sent since the last one could have had it.
    pub waiting_since: Option<Time>,
    is_unavailable: bool,
}

impl Liveness {
    fn silent_since(&self, config: &Config, remote: &Remote) -> Option<Time> {
        // A client that has not earned a heartbeat has had nothing to acknowledge.
        let is_beating = !remote.is_server && config.ack.heartbeats;
        self.waiting_since.or(is_beating.then_some(remote.last_heard))
    }

    /// How long an ack has been awaited, once that is longer than a loss would explain.
    pub fn overdue(&self, cx: &Context, remote: &Remote) -> Option<Duration> {
        let silence = cx.now - self.silent_since(&cx.config, remote)?;
        (silence > cx.config.ack.loss_timeout).then_some(silence)
    }

    /// Whether it is a client that has stopped, and would only find resends piled up.
    pub fn is_stalled(&self, cx: &Context, remote: &Remote) -> bool {
        self.is_unavailable && !remote.is_server && cx.now - remote.last_heard > cx.config.timeout
    }

    /// Returns when to call again, or why the connection must end.
    pub fn poll(&mut self, cx: &mut Context, remote: &Remote) -> Result<Time, Reason> {
        let (since, timeout) = (self.silent_since(&cx.config, remote), cx.config.timeout);
        let since = since.unwrap_or(Time::NEVER);
        let grace = (timeout * GRACE_TIMEOUTS).min(MAX_GRACE);
        let ends_at = since + if remote.is_server { timeout } else { timeout + grace };
        if cx.now >= ends_at {
            let was_heard = remote.stats.packets_received > 0;
            return Err(if was_heard { Reason::Timeout } else { Reason::NoAnswer });
        }
        let unavailable_at = since + timeout.min(MAX_UNREPORTED_SILENCE);
        let was_unavailable = std::mem::replace(&mut self.is_unavailable, cx.now >= unavailable_at);
        match (was_unavailable, self.is_unavailable) {
            (false, true) => {
                cx.events.raise(remote.peer, Report::Unavailable(Some(&Reason::Timeout.into())))
            }
            (true, false) => cx.events.raise(remote.peer, Report::Available),
            _ => {}
        }
        Ok(if self.is_unavailable { ends_at } else { unavailable_at })
    }
}
