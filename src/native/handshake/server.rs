//! The server's half of the handshake: who gets in.

use std::net::SocketAddr;

use prost::Message as _;

use super::expiring::Expiring;
use super::noise::{self, Secrets};
use super::schema::{Join, Limits, Welcome};
use super::spent_tokens::SpentTokens;
use super::throttle::{Throttle, Verdict};
use super::ticket::{Ticket, TicketOffice};
use super::{offers_aes, refusal};
use crate::base::admission::Applicant;
use crate::base::bucket::Bucket;
use crate::base::config::Redundancy;
use crate::base::datagrams::Path;
use crate::base::key::{Entropy, PublicKey, SecretKey};
use crate::base::peer::{ConnectOptions, PeerInfo};
use crate::base::reason::{CloseReason, Reason};
use crate::base::stats::Stats;
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::native::crypto::{Key, counter_nonce};
use crate::native::packet::{ConnectionId, HELLO_SIZE, Hello, LEG_ID, Reply, VERSION};
use crate::native::session::{Session, Terms};
use crate::native::token::{self, Claims, TokenId};

/// Twice what the throttle lets through in a ticket's lifetime.
const MAX_SPENT_TICKETS: usize = 1 << 17;

/// A service's verdict on a newcomer.
pub type Screen<'a> = dyn FnMut(&Context, &Applicant<'_>) -> Result<(), CloseReason> + 'a;

/// What the acceptor needs to know about those already inside.
pub trait AdmissionPolicy {
    fn is_id_free(&self, id: ConnectionId) -> bool;
    /// `player_id` is set if a token vouches for it.
    fn check_room(
        &self,
        cx: &Context,
        address: SocketAddr,
        player_id: Option<u64>,
    ) -> Result<(), Reason>;
    fn check_guest_room(&self, cx: &Context, address: SocketAddr) -> Result<(), Reason>;
}

/// A client that the acceptor would let in.
pub struct Admission {
    pub local_id: ConnectionId,
    pub remote_id: ConnectionId,
    pub refusal_key: Key,
    pub session: Session,
    pub info: PeerInfo,
    pub payload: Vec<u8>,
    /// The service that it is a guest of, or 0.
    pub service: u32,
    /// The player whose earlier connection it replaces. Only a token can name one.
    pub sole_player: Option<u64>,
}

impl Admission {
    pub fn applicant(&self) -> Applicant<'_> {
        let hides_origin = self.session.path().hides_origin;
        Applicant { service: self.service, info: &self.info, hides_origin, payload: &self.payload }
    }
}

/// A join that is genuine and has not been refused.
pub enum Joiner {
    New(Box<Admission>),
    /// It has been let in, or is waiting for approval, and has not heard so.
    Known {
        local_id: ConnectionId,
        remote_id: ConnectionId,
    },
}

enum Fate {
    Admitted,
    /// With the packet that says so.
    Refused(Box<[u8]>),
}

pub struct Acceptor {
    identity: SecretKey,
    public_key: PublicKey,
    run_id: u64,
    throttle: Throttle,
    hints: Bucket,
    pub tickets: TicketOffice,
    /// A ticket gets one verdict for good. A second session, or a second reason for a refusal,
    /// would reuse a nonce.
    spent_tickets: Expiring<ConnectionId, Fate, Time>,
    spent_tokens: SpentTokens,
}

impl Acceptor {
    pub fn new(identity: SecretKey, entropy: &mut dyn Entropy) -> Self {
        Self {
            public_key: identity.public_key(),
            identity,
            run_id: u64::from_le_bytes(entropy.bytes()),
            throttle: Throttle::new(entropy),
            // Twice the handshakes that can follow from them.
            hints: Bucket::new(4400, 256),
            tickets: TicketOffice::new(entropy),
            spent_tickets: Expiring::new(MAX_SPENT_TICKETS),
            spent_tokens: SpentTokens::default(),
        }
    }

    pub fn handle_foreign_hello(
        cx: &mut Context,
        stats: &mut Stats,
        path: &Path,
        client_id: ConnectionId,
    ) {
        let header = Reply::Version.header(client_id);
        stats.count_sent(cx.datagrams.push(path, &[&header, &VERSION.to_le_bytes()]));
    }

    /// Tells the sender of a data packet that its connection is not known here, as after a restart.
    pub fn hint(&mut self, cx: &mut Context, stats: &mut Stats, path: &Path, id: ConnectionId) {
        if self.hints.take(cx.now) {
            stats.count_sent(cx.datagrams.push(path, &[&Reply::Unknown.header(id)]));
        }
    }

    pub fn handle_hello(
        &mut self,
        cx: &mut Context,
        stats: &mut Stats,
        (policy, entropy): (&impl AdmissionPolicy, &mut dyn Entropy),
        path: &Path,
        hello: &Hello,
    ) {
        let (kind, body) = match self.throttle.judge(cx, path.remote, hello) {
            Verdict::Answer => match self.welcome(cx, policy, entropy, path, hello) {
                Some(message) => (Reply::Welcome, message),
                None => {
                    stats.dropped_malformed += 1;
                    return;
                }
            },
            Verdict::DemandCookie(cookie) => (Reply::Cookie, cookie.to_vec()),
            Verdict::Defer(cookie) => {
                stats.dropped_rate_limited += 1;
                (Reply::Cookie, cookie.to_vec())
            }
        };
        stats.count_received(HELLO_SIZE);
        stats.count_sent(cx.datagrams.push(path, &[&kind.header(hello.connection), &body]));
    }

    fn welcome(
        &mut self,
        cx: &Context,
        policy: &impl AdmissionPolicy,
        entropy: &mut dyn Entropy,
        path: &Path,
        hello: &Hello,
    ) -> Option<Vec<u8>> {
        let mut state = noise::start(&hello.prologue(), Some(&self.identity), entropy);
        state.read_message(&hello.ephemeral, &mut []).ok()?;

        let use_aes = hello.has_aes() && offers_aes(&cx.config);
        let server_id = self.unused_id(policy, entropy);
        let welcome = Welcome {
            connection_id: server_id,
            use_aes,
            limits: Some(Limits::of(&cx.config)),
            server_id: cx.config.server_id,
            run_id: self.run_id,
            has_web_socket: cx.stream_paths.is_listening,
        };
        let mut message = [0; HELLO_SIZE];
        let length = state.write_message(&welcome.encode_to_vec(), &mut message).ok()?;

        let secrets = Secrets::of(&mut state);
        let ticket = Ticket {
            secrets,
            client_id: hello.connection,
            server_id,
            use_aes,
            issued_at: cx.now,
            path: *path,
        };
        let ticket = self.tickets.seal(&ticket);
        Some([&[u8::try_from(length).ok()?], &message[..length], &ticket].concat())
    }

    /// A join with the id of a spent ticket would pass for a repeat of that one's. Tickets that are still
    /// on their way are not known here, but they are few.
    fn unused_id(&self, policy: &impl AdmissionPolicy, entropy: &mut dyn Entropy) -> ConnectionId {
        loop {
            let id = u32::from_le_bytes(entropy.bytes()) & !LEG_ID;
            if policy.is_id_free(id) && self.spent_tickets.get(&id).is_none() {
                return id;
            }
        }
    }

    pub fn handle_join(
        &mut self,
        cx: &mut Context,
        stats: &mut Stats,
        judges: (&impl AdmissionPolicy, &mut Screen<'_>),
        path: &Path,
        (sealed_ticket, sealed_join): (&[u8], &[u8]),
    ) -> Option<Joiner> {
        let opened = self.tickets.open(cx.now, sealed_ticket).and_then(|ticket| {
            let key = ticket.secrets.client.handshake_key();
            Some((key.open(counter_nonce(0), sealed_ticket, sealed_join)?, ticket))
        });
        let Some((join, ticket)) = opened else {
            stats.dropped_unauthenticated += 1;
            return None;
        };

        // A client that has moved starts out where it was, and must prove its new address as any other.
        let is_proven = ticket.vouches_for(path);
        let proven = if is_proven { *path } else { ticket.path };
        while self.spent_tickets.pop_expired(cx.now).is_some() {}
        let admission = match self.spent_tickets.get(&ticket.server_id) {
            Some(Fate::Refused(_)) => None,
            Some(Fate::Admitted) => {
                stats.dropped_duplicate += 1;
                return Some(Joiner::Known {
                    local_id: ticket.server_id,
                    remote_id: ticket.client_id,
                });
            }
            None if self.spent_tickets.is_full() => {
                stats.dropped_rate_limited += 1;
                return None;
            }
            None => {
                let verdict = self.judge(cx, judges, &proven, &ticket, &join);
                let fate = verdict.as_ref().err().map_or(Fate::Admitted, |close| {
                    cx.count_refusal(close.reason, proven.remote);
                    let key = ticket.secrets.server.handshake_key();
                    Fate::Refused(refusal::seal(&key, ticket.client_id, close))
                });
                self.spent_tickets.insert(ticket.server_id, fate, ticket.expiry());
                verdict.ok()
            }
        };
        let size = 2 + sealed_ticket.len() + sealed_join.len();
        stats.count_received(size);
        if let Some(Fate::Refused(refusal)) = self.spent_tickets.get(&ticket.server_id)
            && (is_proven || refusal.len() <= size)
        {
            stats.count_sent(cx.datagrams.push(path, &[refusal]));
        }
        admission.map(Box::new).map(Joiner::New)
    }

    /// Turns away a client that has been kept waiting. If this is lost, its next join brings it again.
    pub fn refuse(
        &mut self,
        cx: &mut Context,
        stats: &mut Stats,
        admission: Admission,
        close: &CloseReason,
    ) {
        let path = admission.session.path();
        let refusal = refusal::seal(&admission.refusal_key, admission.remote_id, close);
        cx.count_refusal(close.reason, path.remote);
        stats.count_sent(cx.datagrams.push(path, &[&refusal]));
        cx.close_stream(path);
        if let Some(fate) = self.spent_tickets.get_mut(&admission.local_id) {
            *fate = Fate::Refused(refusal);
        }
    }

    fn judge(
        &mut self,
        cx: &Context,
        (policy, screen): (&impl AdmissionPolicy, &mut Screen<'_>),
        path: &Path,
        ticket: &Ticket,
        join: &[u8],
    ) -> Result<Admission, CloseReason> {
        let join = Join::decode(join)
            .ok()
            .filter(|join| join.payload.len() <= ConnectOptions::MAX_PAYLOAD_SIZE);
        let join = join.ok_or(Reason::ProtocolError)?;
        let limits = join.limits.and_then(|limits| limits.agree(&cx.config));
        let limits = limits.ok_or(Reason::ProtocolError)?;
        // A relay's clients are its peers, and its screen says which of them need a token.
        let is_guest = join.service != 0 && !cx.config.is_relay;
        let skips_token = is_guest || (cx.config.is_relay && join.token.is_empty());
        let token = if skips_token { None } else { self.check_token(cx, &join.token)? };

        let vouched_id = token.as_ref().map(|(_, claims)| claims.player_id);
        let sole_player = vouched_id.filter(|_| cx.config.replaces_players);
        match is_guest {
            true => policy.check_guest_room(cx, path.remote)?,
            false => policy.check_room(cx, path.remote, sole_player)?,
        }
        if !policy.is_id_free(ticket.server_id) {
            return Err(Reason::ServerFull.into());
        }
        if cx.config.requires_approval && !is_guest {
            cx.check_request_room(path.remote)?;
        }

        let terms = Terms {
            remote_id: ticket.client_id,
            send_secret: &ticket.secrets.server,
            receive_secret: &ticket.secrets.client,
            use_aes: ticket.use_aes,
            limits,
            rtt_guess: cx.now - ticket.issued_at,
            may_repeat: cx.config.redundancy != Redundancy::Off,
        };
        let session = Session::new(cx.now, *path, &terms);
        let info = PeerInfo {
            player_id: vouched_id.unwrap_or(join.player_id.into()),
            token_data: token.as_ref().map(|(_, claims)| claims.data.clone()),
            ..session.peer_info()
        };
        let admission = Admission {
            local_id: ticket.server_id,
            remote_id: ticket.client_id,
            refusal_key: ticket.secrets.server.handshake_key(),
            session,
            info,
            payload: join.payload,
            service: join.service,
            sole_player,
        };
        screen(cx, &admission.applicant())?;
        if let Some((id, claims)) = token {
            self.spent_tokens.insert(id, claims.expires_at);
        }
        Ok(admission)
    }

    fn check_token(
        &mut self,
        cx: &Context,
        sealed: &[u8],
    ) -> Result<Option<(TokenId, Claims)>, Reason> {
        let key = match (&cx.config.token_key, sealed.is_empty()) {
            (None, true) => return Ok(None),
            (None, false) => return Err(Reason::TokenInvalid),
            (Some(_), true) => return Err(Reason::TokenRequired),
            (Some(key), false) => key,
        };
        let (id, claims) = token::open(key, sealed).ok_or(Reason::TokenInvalid)?;
        if claims.server_key != self.public_key.0 || claims.server_id != cx.config.server_id {
            return Err(Reason::TokenWrongServer);
        }
        self.spent_tokens.check(cx.unix_time.as_secs(), &id, claims.expires_at)?;
        Ok(Some((id, claims)))
    }
}
