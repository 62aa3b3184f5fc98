//! One client, one server and their relay, with steady messages, bulk data or both.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};
use hawser::LinkConfig;

use super::bulk::{self, Bulk, BulkPlan};
use super::relay::Relay;
use crate::payload;
use crate::peers::{Connection, Endpoint, Peer, Settings};
use crate::scenarios::flow::{Flow, Traffic};

/// Times count from the trial's start.
#[derive(Clone)]
pub struct Plan {
    pub name: String,
    pub peer: Peer,
    pub settings: Settings,
    pub link: LinkConfig,
    /// Sent both ways, and timed during this span or until the bulk data has arrived.
    pub steady: Option<(Traffic, Range<Duration>)>,
    /// Sent by the client, on the second channel if the settings ask for one.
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
    /// Offered to the relay while the bulk data, or else the steady messages, were timed.
    pub wire_bytes: usize,
}

impl Outcome {
    pub fn is_complete(&self) -> bool {
        self.end == Some(End::Complete)
    }

    fn receive(&mut self, now: Duration, sender: usize, message: &[u8]) -> Result<()> {
        match &mut self.bulk {
            Some(bulk) if sender == 0 && payload::stream_of(message) == Some(bulk::STREAM) => {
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
    wrong_delivery: Option<anyhow::Error>,
}

impl<'a> Trial<'a> {
    pub fn start(plan: &'a Plan) -> Result<Self> {
        let transport = plan.peer.transport();
        let (server, port) = transport.listen(1, plan.settings)?;
        let relay = Relay::new(port, plan.link)?;
        let (client, connection) = transport.connect(relay.port()?, plan.settings)?;
        let flows = plan.steady.iter().flat_map(|(traffic, timed)| {
            [0, 1].map(|side| Flow::new(side, *traffic, timed.clone(), plan.link.seed))
        });
        let bulk = plan.bulk.map(Bulk::new);
        let outcome = Outcome { end: None, flows: flows.collect(), bulk, wire_bytes: 0 };
        let sides = [(client, Some(connection)), (server, None)];
        Ok(Self { plan, sides, relay, outcome, wrong_delivery: None })
    }

    pub fn is_running(&self) -> bool {
        self.outcome.end.is_none()
    }

    /// A transport that gives up has a result. One that delivers a wrong message is an error.
    pub fn step(&mut self) -> Result<()> {
        let offered_before = self.relay.offered_bytes();
        self.relay.serve()?;
        let now = self.relay.elapsed();
        let is_timed = match &self.outcome.bulk {
            Some(bulk) => bulk.is_under_way(),
            None => self.plan.steady.as_ref().is_some_and(|(_, timed)| timed.contains(&now)),
        };
        if is_timed {
            self.outcome.wire_bytes += self.relay.offered_bytes() - offered_before;
        }

        let served = self.serve(0).and_then(|()| self.serve(1));
        if let Some(error) = self.wrong_delivery.take() {
            return Err(error.context(format!("{} failed", self.plan.name)));
        }
        let Outcome { end, flows, bulk, .. } = &mut self.outcome;
        let is_complete = flows.iter().all(|flow| flow.is_complete(now))
            && bulk.as_ref().is_none_or(|bulk| bulk.took().is_some());
        *end = match served {
            Err(error) => Some(End::GaveUp(format!("{error:#}"))),
            Ok(()) if is_complete => Some(End::Complete),
            Ok(()) => (now >= self.plan.limit).then_some(End::OutOfTime),
        };
        Ok(())
    }

    fn serve(&mut self, side: usize) -> Result<()> {
        let Self { plan, sides, relay, outcome, wrong_delivery } = self;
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
        if let (0, Some(bulk), Some(to)) = (side, &mut outcome.bulk, *known) {
            bulk.send_due(now, |message| match plan.settings.second_channel.is_some() {
                true => endpoint.send_on_second_channel(to, message),
                false => endpoint.send(to, message),
            })?;
        }
        endpoint.flush()
    }

    pub fn into_parts(self) -> (Outcome, (Relay, [Box<dyn Endpoint>; 2])) {
        (self.outcome, (self.relay, self.sides.map(|(endpoint, _)| endpoint)))
    }
}
