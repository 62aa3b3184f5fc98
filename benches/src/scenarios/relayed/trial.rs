//! One client, one server and their relay, with steady messages, bulk data or snapshots.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};
use hawser::LinkConfig;
use hawser::testing::Trace;

use super::bulk::{self, Bulk, BulkPlan};
use super::feed::{self, Feed, Frames};
use super::relay::{CLIENT, Relay, SERVER};
use crate::payload;
use crate::peers::{Connection, Endpoint, Peer, Settings};
use crate::scenarios::flow::{Flow, Traffic};

/// What a client with nothing else to say sends, until the server knows it.
const HELLO: &[u8] = b"hello";
const HELLO_INTERVAL: Duration = Duration::from_millis(200);

/// Times count from the trial's start.
#[derive(Clone)]
pub struct Plan {
    pub name: String,
    pub peer: Peer,
    pub settings: Settings,
    pub link: LinkConfig,
    /// The downlink's capacity, and the uplink's.
    pub traces: Option<[Trace; 2]>,
    /// Sent by the server on the second channel. Its bytes are counted during this span.
    pub feed: Option<(Frames, Range<Duration>)>,
    /// Sent both ways, and timed during this span or until the bulk data has arrived.
    pub steady: Option<(Traffic, Range<Duration>)>,
    /// Sent on the second channel if the settings ask for one.
    pub bulk: Option<BulkPlan>,
    pub limit: Duration,
}

#[derive(Clone, PartialEq)]
pub enum End {
    Complete,
    OutOfTime,
    /// The transport's own words.
    GaveUp(String),
}

pub struct Outcome {
    /// `None` while the trial runs.
    pub end: Option<End>,
    /// The client's and then the server's, or none.
    pub flows: Vec<Flow>,
    pub bulk: Option<Bulk>,
    pub feed: Option<Feed>,
    /// Offered to the relay while the bulk data, or else the snapshots or messages, were timed.
    /// Snapshots count only the server's bytes, and the rest both ways.
    pub wire_bytes: usize,
}

impl Outcome {
    pub fn is_complete(&self) -> bool {
        self.end == Some(End::Complete)
    }

    fn receive(&mut self, now: Duration, sender: usize, message: &[u8]) -> Result<()> {
        match (payload::stream_of(message), &mut self.bulk, &mut self.feed) {
            (None, ..) if message == HELLO => Ok(()),
            (Some(feed::STREAM), _, Some(feed)) if sender == SERVER => feed.receive(now, message),
            (Some(bulk::STREAM), Some(bulk), _) if sender == bulk.sender() => {
                bulk.receive(now, message)?;
                if bulk.took().is_some() {
                    self.flows.iter_mut().for_each(|flow| flow.stop_timing(now));
                }
                Ok(())
            }
            _ => self.flows.get_mut(sender).context("a stray message")?.receive(now, message),
        }
    }
}

pub struct Trial<'a> {
    plan: &'a Plan,
    /// The client and then the server, which learns its connection from the first message.
    sides: [(Box<dyn Endpoint>, Option<Connection>); 2],
    relay: Relay,
    outcome: Outcome,
    next_hello: Duration,
    wrong_delivery: Option<anyhow::Error>,
}

impl<'a> Trial<'a> {
    pub fn start(plan: &'a Plan) -> Result<Self> {
        let transport = plan.peer.transport();
        let (server, port) = transport.listen(1, plan.settings)?;
        let mut relay = Relay::new(port, plan.link)?;
        if let Some(traces) = plan.traces.clone() {
            relay.follow(traces);
        }
        let (client, connection) = transport.connect(relay.port()?, plan.settings)?;
        let flows = plan.steady.iter().flat_map(|(traffic, timed)| {
            [0, 1].map(|side| Flow::new(side, *traffic, timed.clone(), plan.link.seed))
        });
        let bulk = plan.bulk.map(Bulk::new);
        let feed = plan.feed.as_ref().map(|(frames, _)| Feed::new(*frames));
        let outcome = Outcome { end: None, flows: flows.collect(), bulk, feed, wire_bytes: 0 };
        let sides = [(client, Some(connection)), (server, None)];
        Ok(Self { plan, sides, relay, outcome, next_hello: Duration::ZERO, wrong_delivery: None })
    }

    pub fn is_running(&self) -> bool {
        self.outcome.end.is_none()
    }

    /// A transport that gives up has a result. One that delivers a wrong message is an error.
    pub fn step(&mut self) -> Result<()> {
        let offered_before = self.offered_bytes();
        self.relay.serve()?;
        let now = self.relay.elapsed();
        let is_timed = match (&self.outcome.bulk, &self.plan.feed, &self.plan.steady) {
            (Some(bulk), ..) => bulk.is_under_way(),
            (_, Some((_, timed)), _) | (.., Some((_, timed))) => timed.contains(&now),
            _ => false,
        };
        if is_timed {
            self.outcome.wire_bytes += self.offered_bytes() - offered_before;
        }

        let served =
            self.greet(now).and_then(|()| self.serve(CLIENT)).and_then(|()| self.serve(SERVER));
        if let Some(error) = self.wrong_delivery.take() {
            return Err(error.context(format!("{} failed", self.plan.name)));
        }
        let Outcome { end, flows, bulk, .. } = &mut self.outcome;
        // Nothing tells that the last snapshot has come, so snapshots run to the limit.
        let is_complete = self.plan.feed.is_none()
            && flows.iter().all(|flow| flow.is_complete(now))
            && bulk.as_ref().is_none_or(|bulk| bulk.is_over(now));
        *end = match served {
            Err(error) => Some(End::GaveUp(format!("{error:#}"))),
            Ok(()) if is_complete => Some(End::Complete),
            Ok(()) => (now >= self.plan.limit).then_some(End::OutOfTime),
        };
        Ok(())
    }

    fn offered_bytes(&self) -> usize {
        let [down, up] = self.relay.offered_bytes();
        if self.plan.feed.is_some() { down } else { down + up }
    }

    fn greet(&mut self, now: Duration) -> Result<()> {
        let is_silent = self.plan.steady.is_none() && self.plan.bulk.is_none();
        if let [(client, Some(to)), (_, None)] = &mut self.sides
            && is_silent
            && now >= self.next_hello
            && client.send(*to, HELLO)?
        {
            self.next_hello = now + HELLO_INTERVAL;
        }
        Ok(())
    }

    fn serve(&mut self, side: usize) -> Result<()> {
        let Self { plan, sides, relay, outcome, wrong_delivery, .. } = self;
        let (endpoint, known) = &mut sides[side];
        endpoint.poll(&mut |connection, message| {
            *known = Some(connection);
            if let Err(error) = outcome.receive(relay.elapsed(), 1 - side, message) {
                wrong_delivery.get_or_insert(error);
            }
            Ok(())
        })?;
        let now = relay.elapsed();
        if let Some(flow) = outcome.flows.get_mut(side) {
            flow.send_due(now, |message| known.map_or(Ok(false), |to| endpoint.send(to, message)))?;
        }
        let mut send = |message: &[u8]| match (*known, plan.settings.second_channel) {
            (None, _) => Ok(false),
            (Some(to), None) => endpoint.send(to, message),
            (Some(to), Some(_)) => endpoint.send_on_second_channel(to, message),
        };
        if let Some(bulk) = outcome.bulk.as_mut().filter(|bulk| bulk.sender() == side) {
            bulk.send_due(now, &mut send)?;
        }
        if let Some(feed) = outcome.feed.as_mut().filter(|_| side == SERVER) {
            feed.send_due(now, &mut send)?;
        }
        endpoint.flush()
    }

    pub fn into_parts(self) -> (Outcome, (Relay, [Box<dyn Endpoint>; 2])) {
        (self.outcome, (self.relay, self.sides.map(|(endpoint, _)| endpoint)))
    }
}
