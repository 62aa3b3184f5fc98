//! A client's endpoint, the relay that it is behind, and the troubles that befall both.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use hawser::{Carrier, CarrierChoice, Endpoint, LinkConfig, PeerId, WireKind};

use crate::closing::Closing;
use crate::diary::note;
use crate::relay::Relay;
use crate::room::Player;
use crate::server::Server;
use crate::tally::Count;
use crate::trouble::Trouble::{
    BadLink, Firewall, Handover, Narrowing, Outage, Rebinding, SocketErrors, Stall,
};
use crate::trouble::{Change, Schedule, Trouble, break_sockets, heal_sockets, up_to};
use crate::wires;

pub struct Client {
    wire: WireKind,
    visit: u16,
    pub seat: u32,
    pub endpoint: Arc<Endpoint>,
    pub peer: PeerId,
    pub relay: Option<Relay>,
    pub player: Option<Player>,
    pub troubles: Schedule,
    pub is_connected: bool,
    /// Its game has called `disconnect` or `kick`.
    pub has_left: bool,
    pub closing: Option<Closing>,
    /// The link between troubles.
    calm: LinkConfig,
    /// As last seen, once it is connected.
    carrier: Option<Carrier>,
}

impl Client {
    pub fn connect(visit: u16, seat: u32, server: &Server, random: &mut Rng) -> Self {
        let (wire, threadless) = (server.wire, random.u8(..3) == 0);
        let mut config = wires::config(wire, threadless);
        config.uuid = u32::from(visit) + 1;
        let [is_forced, is_firewalled] =
            [(); 2].map(|()| wires::is_native(wire) && random.u8(..5) == 0);
        if is_forced {
            config.carrier = CarrierChoice::WebSocket;
        }
        Count::OnlyWebSocket.add_many(wire, is_forced.into());
        Count::Firewalled.add_many(wire, is_firewalled.into());
        let endpoint = Arc::new(Endpoint::new(config).unwrap());
        if threadless {
            // The meddler's calls would do its I/O, and cut its stalls short.
            Count::Threadless.add(wire);
        } else {
            server.meddler.add(&endpoint);
        }
        let mut relay = (wire != WireKind::CommandTcp).then(|| Relay::new(visit, server.address));
        relay.iter_mut().for_each(|relay| relay.drops_udp = is_firewalled);
        let address = relay.as_ref().map_or(server.address, Relay::address);
        let (host, port) = (address.ip().to_string(), address.port());
        let (peer, player) = if let Some(room) = server.rooms.last() {
            let player = Player::new(visit, room, random);
            let token = room.token(seat, &server.endpoint, &server.token_key);
            (endpoint.join_match(&host, port, &token, player.frame).unwrap(), Some(player))
        } else {
            (endpoint.connect(&host, port).unwrap(), None)
        };
        note(format_args!("visit {visit}: connects, threadless: {threadless}"));
        note(format_args!("visit {visit}: forced: {is_forced}, firewalled: {is_firewalled}"));
        let troubles = Schedule::new(Duration::from_secs(2), random);
        let (is_connected, has_left, closing, calm, carrier) = Default::default();
        Self {
            wire,
            visit,
            seat,
            endpoint,
            peer,
            relay,
            player,
            troubles,
            is_connected,
            has_left,
            closing,
            calm,
            carrier,
        }
    }

    pub fn watch_carrier(&mut self) {
        let Ok(info) = self.endpoint.peer_info(self.peer) else { return };
        if self.is_connected
            && self.carrier.replace(info.carrier).is_some_and(|old| old != info.carrier)
        {
            note(format_args!("visit {}: moves to {:?}", self.visit, info.carrier));
            if info.carrier == Carrier::Udp { Count::Returns } else { Count::FallBacks }
                .add(self.wire);
        }
    }

    /// Starts or stops a trouble, if one is due, and returns the one that it started.
    pub fn suffer(&mut self, may_start: bool, may_move: bool, random: &mut Rng) -> Option<Trouble> {
        let choices: &[_] = match self.wire {
            _ if !may_start => &[],
            WireKind::CommandTcp => &[Stall],
            // A handshake needs a socket, one address, and packets of the full size.
            _ if !self.is_connected => &[Stall, BadLink, Outage],
            _ if !may_move => &[Stall, SocketErrors, BadLink, Outage],
            wire if wires::is_native(wire) => {
                &[Stall, SocketErrors, BadLink, Outage, Rebinding, Handover, Narrowing, Firewall]
            }
            _ => &[Stall, SocketErrors, BadLink, Outage, Rebinding, Handover],
        };
        match self.troubles.poll(choices, random)? {
            Change::Start(trouble) => {
                note(format_args!("visit {}: {trouble:?}", self.visit));
                self.start(trouble, random).add(self.wire);
                return Some(trouble);
            }
            Change::Stop(BadLink | Outage) => self.set_link(self.calm),
            Change::Stop(SocketErrors) => heal_sockets(&self.endpoint),
            Change::Stop(_) => {}
        }
        note(format_args!("visit {}: calm", self.visit));
        None
    }

    fn start(&mut self, trouble: Trouble, random: &mut Rng) -> Count {
        let mut link = self.calm;
        link.seed = random.u64(..);
        match trouble {
            Stall => Count::Stalls,
            SocketErrors => {
                break_sockets(&self.endpoint, random);
                Count::SocketErrors
            }
            BadLink => {
                [link.delay, link.jitter] =
                    [80, 20].map(|most| up_to(Duration::from_millis(most), random));
                [link.loss, link.duplicate, link.reorder, link.outage] =
                    [0.3, 0.2, 0.3, 0.1].map(|most| most * random.f64());
                self.set_link(link);
                Count::BadLinks
            }
            Outage => {
                link.loss = 1.0;
                self.set_link(link);
                Count::Outages
            }
            Narrowing => {
                self.calm.max_packet_size = Some(random.usize(508..1200));
                self.set_link(self.calm);
                Count::Narrowings
            }
            Firewall => {
                self.relay.iter_mut().for_each(|relay| relay.drops_udp = !relay.drops_udp);
                Count::Firewalls
            }
            Rebinding | Handover => {
                let is_new_network = trouble == Handover || random.bool();
                self.relay.iter_mut().for_each(|relay| relay.rebind(is_new_network));
                if trouble == Handover {
                    self.endpoint.network_changed().unwrap();
                }
                Count::Moves
            }
        }
    }

    fn set_link(&self, link: LinkConfig) {
        self.endpoint.set_link(Some(link)).unwrap();
    }
}
