//! The datagram wire: the game's bytes with no header, and a ping that tells a client whether its
//! server is there.

use super::udp::{Dialect, Remote, Sender, Session};
use crate::base::config::Config;
use crate::base::message::{Delivery, Message};
use crate::base::reason::Reason;
use crate::base::report::Report;
use crate::base::time::Time;
use crate::base::wire::Context;

pub const PING: &[u8] = &[0];

pub const DATAGRAM: Dialect = Dialect {
    header_size: 0,
    server_has_many_ports: false,
    sender: Datagram::sender,
    new_session: |cx| Box::new(Datagram::new(cx)),
};

/// A client's view of its server. A server needs none of it.
struct Datagram {
    is_available: bool,
    /// What the game last said about the network.
    is_reachable: bool,
    ping_at: Time,
    /// Set by the first ping that is still unanswered.
    give_up_at: Time,
}

impl Datagram {
    fn new(cx: &Context) -> Self {
        Self {
            is_available: true,
            is_reachable: true,
            ping_at: Self::next_ping(cx),
            give_up_at: Time::NEVER,
        }
    }

    fn sender(config: &Config, datagram: &[u8]) -> Sender {
        if config.ping.interval.is_some() && datagram == PING {
            Sender::Ping
        } else {
            Sender::Address
        }
    }

    fn set_available(&mut self, cx: &mut Context, remote: &Remote, is_available: bool) {
        if std::mem::replace(&mut self.is_available, is_available) != is_available {
            let report = if is_available { Report::Available } else { Report::Unavailable(None) };
            cx.events.raise(remote.peer, report);
        }
    }

    fn next_ping(cx: &Context) -> Time {
        cx.config.ping.interval.map_or(Time::NEVER, |interval| cx.now + interval)
    }
}

impl Session for Datagram {
    fn handle_datagram(&mut self, cx: &mut Context, remote: &mut Remote, datagram: &[u8]) {
        if remote.is_server {
            (self.ping_at, self.give_up_at) = (Self::next_ping(cx), Time::NEVER);
            self.set_available(cx, remote, true);
        }
        if Self::sender(&cx.config, datagram) != Sender::Ping {
            remote.deliver(cx, &Message::to(remote.peer).delivery(Delivery::Unreliable), datagram);
        } else if !remote.is_server {
            remote.transmit(cx, &[PING]);
        }
    }

    fn poll_transmit(&mut self, cx: &mut Context, remote: &mut Remote) -> Result<Time, Reason> {
        let queue_deadline = remote.transmit_queue(cx, |_| []);
        if !remote.is_server {
            return Ok(queue_deadline);
        }
        match (std::mem::replace(&mut self.is_reachable, cx.is_reachable), cx.is_reachable) {
            (true, false) => self.give_up_at = cx.now,
            (false, true) if cx.config.ping.interval.is_some() => self.ping_at = cx.now,
            (false, true) => self.set_available(cx, remote, true),
            _ => {}
        }
        if cx.now >= self.give_up_at {
            self.give_up_at = Time::NEVER;
            self.set_available(cx, remote, false);
        }
        if cx.now >= self.ping_at {
            remote.transmit(cx, &[PING]);
            self.ping_at = Self::next_ping(cx);
            self.give_up_at = self.give_up_at.min(cx.now + cx.config.ping.timeout);
        }
        Ok(queue_deadline.min(self.ping_at).min(self.give_up_at))
    }
}
