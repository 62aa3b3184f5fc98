//! A server that sends what games send, and what its client sees of it.

use std::time::Duration;

use hawser::{Delivery, EventKind, Stats};

use crate::support::*;

pub const STATE: usize = 0;
pub const COMMANDS: usize = 1;
const DOWNLOAD: usize = 2;
const CHUNK: usize = 10_000;

/// Messages of one size, so many in each frame.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    pub size: usize,
    pub per_frame: u16,
    pub hertz: u64,
    pub delivery: Delivery,
}

pub fn state(size: usize, hertz: u64) -> Option<Stream> {
    Some(Stream { size, per_frame: 1, hertz, delivery: Delivery::UnreliableSequenced })
}

pub fn commands(size: usize) -> Option<Stream> {
    Some(Stream { size, per_frame: 1, hertz: 60, delivery: Delivery::ReliableOrdered })
}

#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub sent_at_ms: u64,
    pub age_ms: u64,
    /// Its place in its frame.
    pub position: u16,
}

pub struct Traffic {
    pub pair: Pair,
    /// By channel. The client sends commands too.
    pub streams: [Option<Stream>; 2],
    pub arrivals: [Vec<Arrival>; 2],
    pub sent: [usize; 2],
    pub downloads: bool,
    pub downloaded: usize,
    download_queued: usize,
}

impl Traffic {
    pub fn new(pair: Pair, streams: [Option<Stream>; 2]) -> Self {
        let (arrivals, sent) = Default::default();
        Self { pair, streams, arrivals, sent, downloads: false, downloaded: 0, download_queued: 0 }
    }

    pub fn now_ms(&self) -> u64 {
        self.pair.world.elapsed().as_millis() as u64
    }

    /// Forgets the arrivals so far, and runs on.
    pub fn measure(&mut self, span: Duration) {
        (self.arrivals, self.sent) = Default::default();
        self.run(span);
    }

    pub fn run(&mut self, span: Duration) {
        for _ in 0..span.as_millis() {
            self.send();
            self.pair.run(ms(1));
            self.pair.server.seen.clear();
            let now = self.now_ms();
            for Seen { event, data } in self.pair.client.seen.drain(..) {
                assert_ne!(event.kind, EventKind::Disconnected);
                match (event.kind, usize::from(event.channel)) {
                    (EventKind::Message, DOWNLOAD) => self.downloaded += data.len(),
                    (EventKind::Message, channel) => {
                        let (sent_at_ms, position) = (u64::from(event.tag), event.msg_id);
                        let age_ms = now - sent_at_ms;
                        self.arrivals[channel].push(Arrival { sent_at_ms, age_ms, position });
                    }
                    _ => {}
                }
            }
        }
    }

    fn send(&mut self) {
        let (now, Pair { client, server, .. }) = (self.now_ms(), &self.pair);
        let on = |channel: usize| self.pair.message(0).channel(channel as u8);
        for (channel, stream) in self.streams.iter().enumerate() {
            let Some(stream) = stream.filter(|it| now * it.hertz % 1000 < it.hertz) else {
                continue;
            };
            for position in 0..stream.per_frame {
                let message = on(channel).delivery(stream.delivery).labels(0, position, now as u32);
                server.send(&message, &vec![0; stream.size]).unwrap();
                self.sent[channel] += 1;
            }
            if channel == COMMANDS {
                client.send(&on(channel), &[0; 64]).unwrap();
            }
        }
        while self.downloads && self.download_queued < self.downloaded + 2_000_000 {
            server.send(&on(DOWNLOAD), &[0; CHUNK]).unwrap();
            self.download_queued += CHUNK;
        }
    }

    /// In ms, at a percentile of the messages that arrived.
    pub fn age(&self, channel: usize, percentile: usize) -> u64 {
        let mut ages = Vec::from_iter(self.arrivals[channel].iter().map(|arrival| arrival.age_ms));
        ages.sort_unstable();
        ages[(ages.len() - 1) * percentile / 100]
    }

    pub fn stats(&self) -> Stats {
        self.pair.server.stats().unwrap()
    }
}
