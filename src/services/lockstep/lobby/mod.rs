//! A small lobby on the command wire. It has a wire and a context of its own, so its clients are
//! not the game's peers.

mod handler;
mod messages;

use std::net::SocketAddr;

pub use handler::Issuer;
use handler::{LobbyHandler, TOKEN_LIFETIME};
pub use messages::{Invitation, LobbyAction, LobbyRefusal, LobbyReply, LobbyRequest};

use super::host::Host;
use crate::base::backlog::Amount;
use crate::base::config::{Config, WireKind};
use crate::base::event::{EventKind, Events};
use crate::base::peer::PeerIds;
use crate::base::reason::Reason;
use crate::base::stream::{Request, StreamEvent, StreamId, StreamWire};
use crate::base::time::Time;
use crate::base::wire::{Context, Notice, Wire};

/// A client that has left this much of its replies unread is disconnected.
const MAX_UNREAD: usize = 64 << 10;

pub struct Lobby {
    wire: Box<dyn Wire>,
    cx: Context,
    handler: LobbyHandler,
    requests: Events,
}

impl Lobby {
    /// The issuer's tokens must last this long.
    pub const TOKEN_LIFETIME: std::time::Duration = TOKEN_LIFETIME;

    /// `wire` is a command wire over TCP. Invitations give `address`.
    pub fn new(
        wire: Box<dyn Wire>,
        issuer: Issuer,
        address: (String, u16),
        limits: &Config,
    ) -> Self {
        let config = Config {
            max_peers: limits.max_peers,
            max_peers_per_address: limits.max_peers_per_address,
            max_reliable_size: 1024,
            receive_queue_size: 4096,
            ..Config::new(WireKind::CommandTcp)
        };
        Self {
            wire,
            cx: Context::new(config, PeerIds::default()),
            handler: LobbyHandler::new(issuer, address),
            requests: Events::new(),
        }
    }

    pub(super) fn poll(&mut self, outer: &Context, host: &mut Host) {
        let Self { wire, cx, handler, requests } = self;
        cx.now = outer.now;
        std::mem::swap(requests, &mut cx.events);
        for (event, data) in requests.iter().filter(|(event, _)| event.kind == EventKind::Message) {
            let mut polled = Amount::default();
            polled.add(event, data.len(), cx.config.receive_queue_size);
            wire.handle_polled(cx, event.peer, polled);
            if (event.service, event.msg_id) != (LobbyRequest::SERVICE, LobbyRequest::MSG_ID) {
                wire.abort(cx, event.peer, Reason::ProtocolError.into());
                continue;
            }
            let reply = match LobbyRequest::parse(data)
                .map(|request| handler.handle(outer, host, &request))
            {
                Ok(Ok(invitation)) => LobbyReply::Granted(invitation),
                Ok(Err(refusal)) => LobbyReply::Refused(refusal, refusal.to_string()),
                Err(error) => LobbyReply::Refused(
                    LobbyRefusal::BadRequest,
                    format!("{} ({error})", LobbyRefusal::BadRequest),
                ),
            };
            wire.send(cx, &event.reply(), &reply.encode());
        }
        requests.clear();
        wire.poll_transmit(cx);
        while let Some(notice) = cx.notices.pop() {
            if let Notice::Holding { peer, sending: MAX_UNREAD.., .. } = notice {
                wire.abort(cx, peer, Reason::MemoryLimit.into());
            }
        }
    }

    pub(super) fn poll_deadline(&self) -> Time {
        if self.cx.events.is_empty() { self.wire.poll_deadline() } else { Time::START }
    }
}

impl StreamWire for Lobby {
    fn handle_accepted(&mut self, outer: &mut Context, address: SocketAddr) -> Option<StreamId> {
        self.cx.now = outer.now;
        self.wire.as_streams()?.handle_accepted(&mut self.cx, address)
    }

    fn make_room(&mut self, outer: &mut Context) {
        self.cx.now = outer.now;
        if let Some(streams) = self.wire.as_streams() {
            streams.make_room(&mut self.cx);
        }
    }

    fn handle_event(&mut self, outer: &mut Context, peer: StreamId, event: StreamEvent<'_>) {
        self.cx.now = outer.now;
        if let Some(streams) = self.wire.as_streams() {
            streams.handle_event(&mut self.cx, peer, event);
        }
    }

    fn poll_request(&mut self) -> Option<(StreamId, Request)> {
        self.wire.as_streams()?.poll_request()
    }

    fn wants_input(&mut self, peer: StreamId) -> bool {
        self.wire.as_streams().is_some_and(|streams| streams.wants_input(peer))
    }

    fn output(&mut self, peer: StreamId) -> &[u8] {
        self.wire.as_streams().map_or(&[], |streams| streams.output(peer))
    }
}
