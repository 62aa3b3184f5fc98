//! The link simulator, placed between a wire and its sockets.

use crate::base::carrier::PathRequest;
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::link::{Link, LinkConfig};

pub struct Conditioner {
    pub inbound: Link,
    outbound: Link,
    /// Each waits for the packets that were sent before it.
    closes: Vec<(Time, PathRequest)>,
}

impl Conditioner {
    pub fn new(config: LinkConfig, now: Time) -> Self {
        let (inbound, outbound) = (Link::new(config, 0, now), Link::new(config, 1, now));
        Self { inbound, outbound, closes: Vec::new() }
    }

    pub fn reconfigure(&mut self, config: LinkConfig, now: Time) {
        self.inbound.reconfigure(config, 0, now);
        self.outbound.reconfigure(config, 1, now);
    }

    /// Replaces what is to be sent with what will have crossed the link by `until`.
    pub fn delay(&mut self, until: Time, cx: &mut Context) {
        cx.datagrams.iter().for_each(|(path, datagram)| self.outbound.send(cx.now, path, datagram));
        cx.datagrams.clear();
        while let Some((path, datagram)) = self.outbound.poll_arrived(until) {
            cx.datagrams.push(path, &[datagram]);
        }
        let requests = &mut cx.stream_paths.requests;
        let closes = requests.extract_if(.., |request| matches!(request, PathRequest::Close(_)));
        self.closes.extend(closes.map(|close| (self.outbound.clear_at(), close)));
        requests.extend(self.closes.extract_if(.., |(at, _)| *at <= until).map(|(_, close)| close));
    }

    pub fn poll_deadline(&self) -> Time {
        let links = self.inbound.poll_deadline().min(self.outbound.poll_deadline());
        self.closes.iter().map(|(at, _)| *at).fold(links, Time::min)
    }

    pub fn dropped(&self) -> u64 {
        self.inbound.dropped() + self.outbound.dropped()
    }
}
