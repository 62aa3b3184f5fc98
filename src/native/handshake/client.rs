//! The client's half of the handshake.

use std::net::SocketAddr;
use std::time::Duration;

use prost::Message as _;
use snow::HandshakeState;

use super::noise::{self, Secrets};
use super::schema::{Join, Limits, Welcome};
use super::{offers_aes, refusal};
use crate::base::config::Redundancy;
use crate::base::datagrams::Path;
use crate::base::key::{Entropy, PublicKey};
use crate::base::origin::is_local;
use crate::base::peer::{ConnectOptions, PeerInfo};
use crate::base::reason::{CloseReason, Reason};
use crate::base::stats::Stats;
use crate::base::time::{Time, millis};
use crate::base::wire::Context;
use crate::native::codec::Reader;
use crate::native::crypto::{Key, counter_nonce};
use crate::native::packet::{self, ConnectionId, Hello, Reply, VERSION};
use crate::native::session::{Session, Terms};
use crate::native::token::Envelope;

/// The wait before the first hello to each further address.
const STAGGER: Duration = millis(100);
const HELLO_INTERVAL: Duration = millis(200);

/// What a packet from the server did.
pub enum Progress {
    Invalid,
    /// It belongs to a step that is over.
    Repeated,
    Advanced,
    Failed(CloseReason),
}

/// A connect under way.
pub struct Dial {
    noise: HandshakeState,
    hello: Hello,
    options: ConnectOptions,
    /// Empty until the name is resolved.
    addresses: Vec<SocketAddr>,
    hellos_sent: usize,
    first_hello_at: Time,
    was_answered: bool,
    joining: Option<Joining>,
    send_at: Time,
    deadline: Time,
}

/// The second round trip.
struct Joining {
    packet: Vec<u8>,
    interval: Duration,
    refusal_key: Key,
    server_key: PublicKey,
    session: Session,
}

impl Dial {
    pub fn new(
        cx: &Context,
        entropy: &mut dyn Entropy,
        id: ConnectionId,
        options: ConnectOptions,
    ) -> Self {
        let hello = Hello::new(id, offers_aes(&cx.config));
        let mut noise = noise::start(&hello.prologue(), None, entropy);
        // snow wants room for a tag even where it writes none.
        let mut message = [0; 48];
        noise.write_message(&[], &mut message).expect("the first message is one public key");
        let ephemeral = std::array::from_fn(|index| message[index]);
        Self {
            noise,
            hello: Hello { ephemeral, ..hello },
            options,
            addresses: Vec::new(),
            hellos_sent: 0,
            first_hello_at: cx.now,
            was_answered: false,
            joining: None,
            send_at: Time::NEVER,
            deadline: cx.now + cx.config.connect_timeout,
        }
    }

    /// Keeps the addresses that may be trusted with the payload, and fails if there are none.
    pub fn handle_addresses(
        &mut self,
        cx: &Context,
        mut addresses: Vec<SocketAddr>,
    ) -> Result<(), Reason> {
        let ConnectOptions { server_key, token, .. } = &self.options;
        if server_key.is_none() && token.is_none() && !cx.config.allow_unverified_server {
            addresses.retain(|address| is_local(address.ip()));
        }
        if addresses.is_empty() {
            return Err(Reason::ServerUnverified);
        }
        (self.addresses, self.first_hello_at, self.send_at) = (addresses, cx.now, cx.now);
        Ok(())
    }

    /// The session that the server's first packet must open under.
    pub fn session(&mut self) -> Option<&mut Session> {
        self.joining.as_mut().map(|joining| &mut joining.session)
    }

    /// Ends the dial, after a packet has opened under [`Dial::session`].
    pub fn finish(&mut self) -> Option<(Session, PeerInfo)> {
        let Joining { session, server_key, .. } = self.joining.take()?;
        let info = PeerInfo { server_key: Some(server_key), ..session.peer_info() };
        Some((session, info))
    }

    /// Sends what is due, and returns the next deadline or why the connect has failed.
    pub fn poll_transmit(&mut self, cx: &mut Context, stats: &mut Stats) -> Result<Time, Reason> {
        if cx.now >= self.deadline {
            return Err(match (self.addresses.is_empty(), self.was_answered) {
                (true, _) => Reason::NameNotResolved,
                (false, false) => Reason::NoAnswer,
                (false, true) => Reason::HandshakeTimeout,
            });
        }
        if cx.now >= self.send_at {
            let (size, wait) = if let Some(joining) = &self.joining {
                (cx.datagrams.push(joining.session.path(), &[&joining.packet]), joining.interval)
            } else {
                let path = Path::to(self.addresses[self.hellos_sent % self.addresses.len()]);
                self.hellos_sent += 1;
                let has_untried = self.hellos_sent < self.addresses.len();
                let wait = if has_untried { STAGGER } else { HELLO_INTERVAL };
                (cx.datagrams.push(&path, &[&self.hello.encode()]), wait)
            };
            stats.count_sent(size);
            self.send_at = cx.now + wait;
        }
        Ok(self.send_at.min(self.deadline))
    }

    pub fn handle_reply(
        &mut self,
        cx: &Context,
        path: &Path,
        kind: Reply,
        body: &[u8],
    ) -> Progress {
        let progress = match (kind, &self.joining) {
            _ if self.addresses.is_empty() => None,
            (Reply::Version, None) => Self::handle_version(body),
            (Reply::Cookie, None) => self.handle_cookie(cx.now, path, body),
            (Reply::Welcome, None) => self.handle_welcome(cx, path, body),
            (Reply::Refusal, Some(joining)) => {
                refusal::open(&joining.refusal_key, self.hello.connection, body)
                    .map(Progress::Failed)
            }
            (Reply::Refusal, None) => None,
            (_, Some(_)) => Some(Progress::Repeated),
        };
        self.was_answered |= progress.is_some();
        progress.unwrap_or(Progress::Invalid)
    }

    fn handle_version(body: &[u8]) -> Option<Progress> {
        let theirs = u16::from_le_bytes(Reader(body).array()?);
        let cause = format!("server {theirs}, client {VERSION}");
        Some(Progress::Failed(CloseReason::because(Reason::VersionMismatch, cause)))
    }

    fn handle_cookie(&mut self, now: Time, path: &Path, body: &[u8]) -> Option<Progress> {
        let cookie = body.try_into().ok()?;
        // Only the first cookie is answered at once, so two ends cannot keep each other busy.
        if !self.was_answered {
            self.send_at = now;
        }
        self.hello.cookie = cookie;
        self.addresses = vec![self.dialled(path).remote];
        Some(Progress::Advanced)
    }

    fn handle_welcome(&mut self, cx: &Context, path: &Path, body: &[u8]) -> Option<Progress> {
        let mut reader = Reader(body);
        let length = reader.byte()?;
        let (message, ticket) = (reader.bytes(length.into())?, reader.rest());
        let header = packet::join_header(ticket)?;
        let mut payload = [0; u8::MAX as usize];
        let length = self.noise.read_message(message, &mut payload).ok()?;

        Some(match self.join(cx, self.dialled(path), &payload[..length], header, ticket) {
            Ok(joining) => {
                (self.joining, self.send_at) = (Some(joining), cx.now);
                Progress::Advanced
            }
            Err(reason) => Progress::Failed(reason.into()),
        })
    }

    fn join(
        &mut self,
        cx: &Context,
        path: Path,
        welcome: &[u8],
        header: Vec<u8>,
        ticket: &[u8],
    ) -> Result<Joining, Reason> {
        let server_key = self.noise.get_remote_static().and_then(|key| key.try_into().ok());
        let server_key = PublicKey(server_key.ok_or(Reason::ProtocolError)?);
        let token = self.options.token.as_deref().map(Envelope::parse).transpose();
        let token = token.map_err(|_| Reason::TokenInvalid)?;
        let pins = [self.options.server_key, token.as_ref().map(|token| token.server_key)];
        if pins.into_iter().flatten().any(|pin| pin != server_key) {
            return Err(Reason::ServerKeyMismatch);
        }

        let welcome = Welcome::decode(welcome).map_err(|_| Reason::ProtocolError)?;
        let limits = welcome.limits.and_then(|limits| limits.agree(&cx.config));
        let secrets = Secrets::of(&mut self.noise);
        let terms = Terms {
            remote_id: welcome.connection_id,
            send_secret: &secrets.client,
            receive_secret: &secrets.server,
            use_aes: welcome.use_aes && self.hello.has_aes(),
            limits: limits.ok_or(Reason::ProtocolError)?,
            rtt_guess: cx.now - self.first_hello_at,
            may_repeat: cx.config.redundancy != Redundancy::Off,
        };
        let join = Join {
            limits: Some(Limits::of(&cx.config)),
            token: token.map(|token| token.sealed.to_vec()).unwrap_or_default(),
            payload: std::mem::take(&mut self.options.payload),
            player_id: cx.config.uuid,
            service: self.options.service,
        };
        let sealed =
            secrets.client.handshake_key().seal(counter_nonce(0), ticket, &join.encode_to_vec());
        Ok(Joining {
            packet: [header, sealed].concat(),
            interval: (terms.rtt_guess * 5 / 4).clamp(millis(25), HELLO_INTERVAL),
            refusal_key: secrets.server.handshake_key(),
            server_key,
            session: Session::new(cx.now, path, &terms),
        })
    }

    /// Where to send next. A reply from an address that was never dialled cannot redirect us.
    fn dialled(&self, reply: &Path) -> Path {
        let latest = self.addresses[self.hellos_sent.saturating_sub(1) % self.addresses.len()];
        Path::to(if self.addresses.contains(&reply.remote) { reply.remote } else { latest })
    }
}
