//! Two ends that send numbered messages, and check that each arrives exactly once and in order.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hawser::{
    Carrier, Config, ConnectOptions, Endpoint, EventKind, Events, Message, PeerId, PeerInfo,
    Reason, SecretKey,
};

use crate::machine::Machine;
use crate::network::{Network, SERVER};

/// Each server has a machine to itself.
const PORT: u16 = 7777;
const SEND_INTERVAL: Duration = Duration::from_millis(20);
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(20);
/// Its messages are only weighed.
pub const BULK_CHANNEL: u8 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Talkers {
    Both,
    Server,
    Nobody,
}

impl fmt::Display for Talkers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Both => "both send",
            Self::Server => "the server sends",
            Self::Nobody => "idle",
        })
    }
}

pub struct End {
    machine: Arc<Machine>,
    endpoint: Endpoint,
    pub peer: Option<PeerId>,
    pub ending: Option<Reason>,
    sent_at: Vec<Instant>,
    received: usize,
    pub bulk_bytes: usize,
    /// From the other end's send to this end's poll.
    pub delays: Vec<Duration>,
}

impl End {
    fn new(machine: &Arc<Machine>, config: Config) -> Self {
        machine.enter();
        let (machine, endpoint) = (Arc::clone(machine), Endpoint::new(config).unwrap());
        let (peer, ending, sent_at, received, bulk_bytes, delays) = Default::default();
        Self { machine, endpoint, peer, ending, sent_at, received, bulk_bytes, delays }
    }

    fn listening(network: &Network, key: &SecretKey) -> Self {
        let mut config = Config::default();
        config.secret_key = Some(key.clone());
        let server = Self::new(&network.server, config);
        server.endpoint().listen("", PORT).unwrap();
        server
    }

    /// A call may open a socket, which must be on this end's machine.
    pub fn endpoint(&self) -> &Endpoint {
        self.machine.enter();
        &self.endpoint
    }

    pub fn peer_info(&self) -> PeerInfo {
        let info = self.endpoint().peer_info(self.peer.unwrap());
        info.unwrap_or_else(|_| panic!("the connection has ended: {:?}", self.ending))
    }

    fn send_if_due(&mut self) {
        let is_due = self.sent_at.last().is_none_or(|at| at.elapsed() >= SEND_INTERVAL);
        if let Some(peer) = self.peer.filter(|_| is_due) {
            let message = Message::to(peer).labels(0, 0, self.sent_at.len() as u32);
            if self.endpoint().send(&message, &[0; 32]).is_ok() {
                self.sent_at.push(Instant::now());
            }
        }
    }

    fn receive(&mut self, sender: &Self, events: &mut Events) {
        self.endpoint().poll(events).unwrap();
        for (event, data) in events.iter() {
            match event.kind {
                EventKind::Connected => assert_eq!(self.peer.replace(event.peer), None),
                EventKind::Disconnected => self.ending = event.reason,
                EventKind::Message if event.channel == BULK_CHANNEL => {
                    self.bulk_bytes += data.len()
                }
                EventKind::Message => {
                    assert_eq!(event.tag as usize, self.received, "lost, repeated or out of order");
                    self.delays.push(sender.sent_at[self.received].elapsed());
                    self.received += 1;
                }
                _ => panic!("{event:?}: {}", String::from_utf8_lossy(data)),
            }
        }
    }
}

pub struct Game {
    pub client: End,
    pub server: End,
    pub dialled_at: Instant,
    pub talkers: Talkers,
    key: SecretKey,
}

impl Game {
    /// `edit` changes the client's settings.
    pub fn dial(network: &Network, edit: impl FnOnce(&mut Config)) -> Self {
        let (key, mut config) = (SecretKey::generate().unwrap(), Config::default());
        edit(&mut config);
        let (server, client) = (End::listening(network, &key), End::new(&network.client, config));
        let (mut options, dialled_at) = (ConnectOptions::default(), Instant::now());
        options.server_key = Some(key.public_key());
        client.endpoint().connect_with(SERVER, PORT, options).unwrap();
        Self { client, server, dialled_at, talkers: Talkers::Both, key }
    }

    pub fn start(network: &Network, talkers: Talkers) -> Self {
        let mut game = Self::dial(network, |_| {});
        game.talkers = talkers;
        game.wait_until_in();
        game
    }

    pub fn start_twin_server(&self, network: &Network) -> End {
        End::listening(network, &self.key)
    }

    /// Returns the time from the connect until both ends know of each other.
    pub fn wait_until_in(&mut self) -> Duration {
        self.play_until(PATIENCE, |game| {
            assert_eq!(game.client.ending, None, "the connect failed");
            game.client.peer.and(game.server.peer).is_some()
        });
        self.dialled_at.elapsed()
    }

    pub fn is_on(&self, carrier: Carrier) -> bool {
        [&self.client, &self.server].iter().all(|end| end.peer_info().carrier == carrier)
    }

    pub fn play(&mut self, length: Duration) {
        let until = Instant::now() + length;
        self.play_until(length + PATIENCE, |_| Instant::now() >= until);
    }

    /// Returns how long it took.
    #[track_caller]
    pub fn play_until(
        &mut self,
        limit: Duration,
        mut is_done: impl FnMut(&Self) -> bool,
    ) -> Duration {
        let (start, mut events) = (Instant::now(), Events::new());
        loop {
            self.client.receive(&self.server, &mut events);
            self.server.receive(&self.client, &mut events);
            if is_done(self) {
                return start.elapsed();
            }
            assert!(start.elapsed() < limit, "it did not happen within {limit:?}");
            if self.talkers == Talkers::Both {
                self.client.send_if_due();
            }
            if self.talkers != Talkers::Nobody {
                self.server.send_if_due();
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Stops sending, and waits for all that was sent.
    pub fn finish(&mut self) {
        self.talkers = Talkers::Nobody;
        self.play_until(PATIENCE, |Self { client, server, .. }| {
            assert_eq!((client.ending, server.ending), (None, None));
            (client.received, server.received) == (server.sent_at.len(), client.sent_at.len())
        });
    }

    /// Of the messages since the last call, those still under way included.
    pub fn take_longest_delay(&mut self) -> Duration {
        let Self { client, server, .. } = self;
        let oldest = [client.sent_at.get(server.received), server.sent_at.get(client.received)];
        let waits = oldest.into_iter().flatten().map(Instant::elapsed);
        waits
            .chain(client.delays.drain(..))
            .chain(server.delays.drain(..))
            .max()
            .unwrap_or_default()
    }
}
