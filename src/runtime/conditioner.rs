//! The link simulator, placed between a wire and its sockets.

use crate::base::datagrams::Datagrams;
use crate::base::time::Time;
use crate::link::{Link, LinkConfig};

pub struct Conditioner {
    pub inbound: Link,
    outbound: Link,
}

impl Conditioner {
    pub fn new(config: LinkConfig, now: Time) -> Self {
        Self { inbound: Link::new(config, 0, now), outbound: Link::new(config, 1, now) }
    }

    pub fn reconfigure(&mut self, config: LinkConfig, now: Time) {
        self.inbound.reconfigure(config, 0, now);
        self.outbound.reconfigure(config, 1, now);
    }

    /// Replaces a batch with the datagrams that will have crossed the link by `until`.
    pub fn delay(&mut self, now: Time, until: Time, datagrams: &mut Datagrams) {
        datagrams.iter().for_each(|(path, datagram)| self.outbound.send(now, path, datagram));
        datagrams.clear();
        while let Some((path, datagram)) = self.outbound.poll_arrived(until) {
            datagrams.push(path, &[datagram]);
        }
    }

    pub fn poll_deadline(&self) -> Time {
        self.inbound.poll_deadline().min(self.outbound.poll_deadline())
    }

    pub fn dropped(&self) -> u64 {
        self.inbound.dropped() + self.outbound.dropped()
    }
}
