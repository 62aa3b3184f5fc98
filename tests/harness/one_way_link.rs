//! The link model on its own, so that other transports can cross the same links.

use std::net::Ipv4Addr;
use std::time::Duration;

use super::network::FIRST_PORT;
use crate::base::datagrams::Path;
use crate::base::time::Time;
use crate::link::trace::{Playback, Trace};
use crate::link::{Link, LinkConfig};

/// One direction of a bad link. Times count from its start.
pub struct OneWayLink(Link);

impl OneWayLink {
    /// It has the same outages as the link to a new [`World`](super::World)'s endpoint number
    /// `receiver`, counted from 0.
    pub fn new(config: LinkConfig, receiver: u16) -> Self {
        Self(Link::new(config, u64::from(FIRST_PORT) + u64::from(receiver), Time::START))
    }

    /// From `now` on, its capacity follows `trace`.
    pub fn follow(&mut self, now: Duration, trace: Trace) {
        self.0.trace = Some(Playback::new(trace, Time::START + now));
    }

    /// Offers a datagram to the link.
    pub fn send(&mut self, now: Duration, datagram: &[u8]) {
        self.0.send(Time::START + now, &Path::to((Ipv4Addr::LOCALHOST, 0).into()), datagram);
    }

    /// The next datagram that has arrived by `now`.
    pub fn poll_arrived(&mut self, now: Duration) -> Option<&[u8]> {
        self.0.poll_arrived(Time::START + now).map(|(_, datagram)| &*datagram)
    }

    /// When the next datagram arrives: centuries away if none is in transit.
    pub fn next_arrival(&self) -> Duration {
        self.0.poll_deadline() - Time::START
    }
}
