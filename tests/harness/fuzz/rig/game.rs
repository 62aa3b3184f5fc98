//! What a game does meanwhile. Its calls may be refused, as any game's may.

use super::machine::KNOWN_NAME;
use super::{REACHABLE, Rig};
use crate::testing::fuzz::script::Script;
use crate::{ConnectOptions, Delivery, Endpoint, Events, Message, PeerId, WireKind};

const DELIVERIES: [Delivery; 5] = [
    Delivery::Default,
    Delivery::ReliableOrdered,
    Delivery::ReliableUnordered,
    Delivery::Unreliable,
    Delivery::UnreliableSequenced,
];

impl Rig {
    pub fn play(&mut self, script: &mut Script<'_>) {
        let peer = script.recent(&mut self.audit.present).copied().unwrap_or_default();
        let endpoint = &self.endpoint;
        match script.below(32) {
            0..10 => {
                self.poll();
                self.answer(script);
            }
            10..24 => self.send(script, peer),
            24 if script.one_in(8) => {
                let calls = [Endpoint::disconnect_with, Endpoint::kick];
                let end = script.pick(&calls);
                let result = end(endpoint, peer, script.near32(0), &script.text());
                self.audit.sent_away.extend(result.is_ok().then_some(peer));
            }
            25 => _ = endpoint.set_uuid(script.below(3) as u32),
            26 => _ = endpoint.set_heartbeats(!script.one_in(2)),
            27 => _ = endpoint.set_reachable(!script.one_in(2)),
            28 => _ = endpoint.server_clock(peer),
            29 if script.one_in(8) => {
                self.machine.lock().has_lost_routes = script.one_in(2);
                _ = endpoint.network_changed();
            }
            30 => {
                let token = [&b"HWT\x01"[..], &script.filler(80)].concat();
                _ = endpoint.renew_token(peer, (!script.one_in(4)).then_some(&token));
            }
            _ => match script.below(8) {
                0 => _ = endpoint.pause(peer),
                1 | 2 => _ = endpoint.resume(peer),
                3 => _ = endpoint.watch_queue(peer, script.pick(&[0, 2000])),
                4 => _ = endpoint.finish(peer),
                _ => _ = endpoint.peer_stats(peer),
            },
        }
    }

    pub fn poll(&mut self) {
        let mut events = Events::new();
        self.endpoint.poll(&mut events).expect("the endpoint is running");
        events.iter().for_each(|(event, data)| self.audit.check(&self.config, event, data));
    }

    fn answer(&mut self, script: &mut Script<'_>) {
        for &peer in &self.audit.requests {
            _ = match script.below(8) {
                7 => self.endpoint.refuse(peer, script.near32(0), &script.text()),
                6 => continue,
                _ => self.endpoint.accept(peer),
            };
        }
    }

    /// Connects to an address, to a name with several, or to a name with none.
    pub fn dial(&mut self, script: &mut Script<'_>, options: ConnectOptions) {
        let address = script.pick(&REACHABLE);
        let host = match script.below(16) {
            15 => "unknown.test".to_owned(),
            12.. => KNOWN_NAME.to_owned(),
            _ => address.ip().to_string(),
        };
        self.audit.present.extend(self.endpoint.connect_with(&host, address.port(), options));
    }

    fn send(&mut self, script: &mut Script<'_>, peer: PeerId) {
        self.sends += 1;
        let message = Message::to(peer)
            .channel(script.pick(&[0, 0, 1, 30]))
            .delivery(script.pick(&DELIVERIES))
            .labels(0, script.pick(&[0, 300]), script.near32(0))
            .receipt(script.pick(&[0, self.sends]));
        // The stream wire refuses most of that.
        let is_plain = self.config.wire == WireKind::Stream && !script.one_in(4);
        let message = if is_plain { Message::to(peer) } else { message };
        let body = if script.one_in(3) {
            vec![0; script.pick(&[1100, 3000, 20_000])]
        } else {
            script.filler(70_000)
        };
        let is_accepted = match script.one_in(4) {
            true => self.endpoint.send_many(&message, [peer], &body).is_ok_and(|no| no.is_empty()),
            false => self.endpoint.send(&message, &body).is_ok(),
        };
        if is_accepted {
            self.audit.expect_receipt(message.receipt);
        }
    }
}
