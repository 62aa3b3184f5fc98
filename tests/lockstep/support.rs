use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use hawser::lockstep::{Frame, MatchInfo, MatchSettings, Pass};
use hawser::testing::World;
use hawser::{
    Config, Endpoint, Error, EventKind, Events, LinkConfig, PeerId, Reason, SecretKey,
    TokenRequest, WireKind,
};

pub const ROOM: u64 = 0xfeed;
pub const TICK: Duration = Duration::from_millis(66);

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn link(seed: u64, rtt_ms: u64, loss: f64) -> LinkConfig {
    let mut link = LinkConfig::default();
    (link.seed, link.delay, link.loss) = (seed, ms(rtt_ms) / 2, loss);
    link
}

pub fn config(edit: impl FnOnce(&mut Config)) -> Config {
    let mut config = Config::new(WireKind::Lockstep);
    edit(&mut config);
    config
}

pub fn settings(seats: u32, edit: impl FnOnce(&mut MatchSettings)) -> MatchSettings {
    let mut settings = MatchSettings::new(seats);
    edit(&mut settings);
    settings
}

/// A checksum for each frame number, if the client reports any.
pub type Checksum = Option<fn(u32) -> u64>;

/// What must be the same on every client.
pub type Content = (u32, u64, u64, u64, Vec<(u32, Vec<u8>)>);

pub fn content(frame: &Frame) -> Content {
    let inputs = frame.inputs().map(|input| (input.seat, input.data.to_vec())).collect();
    (frame.number, frame.present, frame.joined, frame.left, inputs)
}

/// The number at the start of an input.
pub fn number(input: &[u8]) -> u32 {
    u32::from_le_bytes(input[..4].try_into().unwrap())
}

/// An endpoint, and all that it has reported.
pub struct Node {
    pub endpoint: Arc<Endpoint>,
    pub peer: PeerId,
    pub frames: Vec<Content>,
    /// When each frame was polled.
    pub arrivals: Vec<Duration>,
    pub infos: Vec<(EventKind, MatchInfo)>,
    pub rosters: Vec<MatchInfo>,
    /// Each room message's sender, whether it was for chosen seats, and its body.
    pub chat: Vec<(u32, bool, Vec<u8>)>,
    pub dropped: Vec<u32>,
    pub reasons: Vec<Reason>,
    /// The events about connections, other than their ends.
    pub news: Vec<(EventKind, PeerId)>,
    pub is_polling: bool,
    /// Sends a numbered 16-byte input for each frame that it gets.
    pub is_playing: bool,
    pub inputs_sent: u32,
    /// If set, it reports this function of each frame's number as its checksum.
    pub checksum: Checksum,
}

impl Node {
    pub fn new(endpoint: Arc<Endpoint>, peer: PeerId) -> Self {
        let (frames, arrivals, infos, rosters, chat, dropped, reasons, news) = Default::default();
        Self {
            endpoint,
            peer,
            frames,
            arrivals,
            infos,
            rosters,
            chat,
            dropped,
            reasons,
            news,
            is_polling: true,
            is_playing: false,
            inputs_sent: 0,
            checksum: None,
        }
    }

    pub fn send_input(&mut self) -> Result<(), hawser::Error> {
        self.endpoint.send_input(self.peer, &u128::from(self.inputs_sent + 1).to_le_bytes())?;
        self.inputs_sent += 1;
        Ok(())
    }

    pub fn poll(&mut self, now: Duration) {
        let mut events = Events::new();
        // A closed endpoint has nothing more to report.
        let _ = self.endpoint.poll(&mut events);
        for (event, data) in events.iter() {
            match event.kind {
                EventKind::Frame => {
                    self.frames.push(content(&Frame::parse(data).unwrap()));
                    self.arrivals.push(now);
                    // Either can race with the end of the match.
                    let _ = self.checksum.map(|of| {
                        self.endpoint.report_checksum(self.peer, event.tag, of(event.tag))
                    });
                    let _ = self.is_playing.then(|| self.send_input());
                }
                EventKind::InputDropped => self.dropped.push(event.tag),
                EventKind::Disconnected => self.reasons.extend(event.reason),
                EventKind::Roster => self.rosters.push(MatchInfo::parse(data).unwrap()),
                EventKind::RoomMessage => {
                    self.chat.push((event.tag, event.msg_id == 1, data.to_vec()))
                }
                EventKind::Message => {}
                EventKind::Connected
                | EventKind::ConnectRequest
                | EventKind::RequestEnded
                | EventKind::Available
                | EventKind::Unavailable => self.news.push((event.kind, event.peer)),
                kind => self.infos.push((kind, MatchInfo::parse(data).unwrap())),
            }
        }
    }

    pub fn all(&self, kind: EventKind) -> Vec<&MatchInfo> {
        self.infos.iter().filter(|(seen, _)| *seen == kind).map(|(_, info)| info).collect()
    }

    pub fn roster(&self) -> &MatchInfo {
        self.rosters.last().expect("a roster has come")
    }

    pub fn ending(&self) -> Option<&MatchInfo> {
        self.all(EventKind::MatchEnded).pop()
    }

    pub fn peers_with(&self, kind: EventKind) -> Vec<PeerId> {
        self.news.iter().filter(|(seen, _)| *seen == kind).map(|&(_, peer)| peer).collect()
    }

    /// The numbers of a seat's inputs, in the order in which the frames hold them.
    pub fn applied(&self, seat: u32) -> Vec<u32> {
        let inputs = self.frames.iter().flat_map(|frame| &frame.4).filter(|input| input.0 == seat);
        inputs.map(|(_, data)| number(data)).collect()
    }
}

/// A host and its clients.
pub struct Arena {
    pub world: World,
    pub host: Node,
    pub address: SocketAddr,
    pub settings: MatchSettings,
    pub clients: Vec<Node>,
}

fn token_key() -> SecretKey {
    SecretKey::from_bytes([9; 32])
}

impl Arena {
    pub fn new(mut config: Config, settings: MatchSettings) -> Self {
        let mut world = World::new(0);
        config.token_key = Some(token_key());
        let (host, address) = world.add(config);
        host.listen("", 0).unwrap();
        // A test may put a plain native server in the host's place.
        let _ = host.record_matches("replays".as_ref());
        Self { world, host: Node::new(host, PeerId(0)), address, settings, clients: Vec::new() }
    }

    /// A match that is under way, with a player behind each link.
    pub fn playing(settings: MatchSettings, link: impl Fn(u32) -> LinkConfig) -> Self {
        let mut arena = Self::new(config(|_| {}), settings);
        (0..settings.seats).for_each(|seat| arena.sit(seat, 0, link(seat)).is_playing = true);
        arena.run_until(ms(30_000), |arena| {
            arena.clients.iter().all(|client| !client.frames.is_empty())
        });
        arena
    }

    /// Endpoints get their addresses in order, and the host came first.
    pub fn address_of(&self, client: usize) -> SocketAddr {
        SocketAddr::new(self.address.ip(), self.address.port() + 1 + client as u16)
    }

    pub fn say(&self, client: usize, seats: Option<u64>, text: &[u8]) -> Result<(), Error> {
        self.clients[client].endpoint.send_to_room(self.clients[client].peer, seats, text)
    }

    pub fn token(&mut self, player: u64, data: Vec<u8>) -> Vec<u8> {
        let mut request = TokenRequest::new(self.host.endpoint.public_key(), player);
        request.data = data;
        self.world.issue(&request, &token_key())
    }

    pub fn pass(&self, seat: Option<u32>) -> Vec<u8> {
        Pass::new(ROOM, seat, self.settings).encode().unwrap()
    }

    /// Adds a client whose token says this.
    pub fn enter(&mut self, config: Config, player: u64, pass: Vec<u8>, synced: u32) -> &mut Node {
        let token = self.token(player, pass);
        let (endpoint, _) = self.world.add(config);
        let peer = endpoint.join_match("127.0.0.1", self.address.port(), &token, synced).unwrap();
        self.clients.push(Node::new(endpoint, peer));
        self.clients.last_mut().unwrap()
    }

    /// Adds the rightful player of a seat.
    pub fn sit(&mut self, seat: u32, synced: u32, link: LinkConfig) -> &mut Node {
        let patient = config(|config| config.connect_timeout = ms(30_000));
        let client = self.enter(patient, 100 + u64::from(seat), self.pass(Some(seat)), synced);
        client.endpoint.set_link(Some(link)).unwrap();
        client
    }

    /// Lets time pass, and then has everyone poll.
    pub fn step(&mut self, span: Duration) {
        self.world.advance(span);
        let nodes = self.clients.iter_mut().chain([&mut self.host]);
        nodes.filter(|node| node.is_polling).for_each(|node| node.poll(self.world.elapsed()));
    }

    pub fn run_in_steps(&mut self, span: Duration, step: Duration) {
        (0..span.as_millis() / step.as_millis()).for_each(|_| self.step(step));
    }

    pub fn run(&mut self, span: Duration) {
        self.run_in_steps(span, ms(1));
    }

    #[track_caller]
    pub fn run_until(&mut self, limit: Duration, is_done: impl Fn(&Self) -> bool) -> Duration {
        let start = self.world.elapsed();
        while !is_done(self) {
            let reasons = || self.clients.iter().map(|client| &client.reasons).collect::<Vec<_>>();
            assert!(self.world.elapsed() - start < limit, "not done in {limit:?}: {:?}", reasons());
            self.run(ms(1));
        }
        self.world.elapsed() - start
    }

    /// Stops the inputs, lets the last of them land, and ends the match.
    pub fn finish(&mut self) {
        self.clients.iter_mut().for_each(|client| client.is_playing = false);
        self.run_in_steps(ms(8000), ms(10));
        self.host.endpoint.end_match(ROOM).unwrap();
        self.run_in_steps(ms(10_000), ms(10));
    }
}
