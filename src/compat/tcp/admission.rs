//! Who gets a place on a TCP server, and who gives one up.

use std::collections::VecDeque;
use std::net::SocketAddr;

use rustc_hash::FxHashSet;

use super::TcpWire;
use super::connection::{Connection, describe};
use crate::base::peer::PeerId;
use crate::base::reason::{CloseReason, Reason};
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::compat::count_refusal;

#[derive(Default)]
pub struct Waiting {
    /// Newcomers that the game has been asked about.
    requests: FxHashSet<PeerId>,
    /// Clients that have sent no whole packet, and when they came, by id. Ids count up, so the
    /// oldest are first.
    mute: VecDeque<(PeerId, Time)>,
}

impl Waiting {
    pub fn forget(&mut self, peer: PeerId) {
        self.requests.remove(&peer);
        if let Ok(index) = self.mute.binary_search_by_key(&peer, |&(mute, _)| mute) {
            self.mute.remove(index);
        }
    }

    fn admit(&mut self, peer: PeerId, now: Time) {
        self.requests.remove(&peer);
        self.mute.insert(self.mute.partition_point(|&(mute, _)| mute < peer), (peer, now));
    }
}

impl TcpWire {
    /// Admits a stream that the system has accepted, or asks the game about it.
    pub(super) fn add_newcomer(&mut self, cx: &mut Context, address: SocketAddr) -> Option<PeerId> {
        let mut room = self.find_room(cx, address);
        if cx.config.requires_approval {
            room = room.and_then(|idler| cx.check_request_room(address).map(|()| idler));
        }
        let idler =
            room.inspect_err(|&reason| count_refusal(cx, &mut self.stats, reason, address)).ok()?;
        let peer = self.table.unused_id(&cx.peer_ids);
        self.table.insert(peer, Connection::newcomer(cx, peer, address));
        if cx.config.requires_approval {
            self.waiting.requests.insert(peer);
            cx.report_request(peer, describe(cx, address), &[]);
        } else {
            self.admit(cx, peer, address, idler);
        }
        Some(peer)
    }

    pub(super) fn settle(
        &mut self,
        cx: &mut Context,
        peer: PeerId,
        verdict: Result<(), CloseReason>,
    ) {
        let Some(address) = self.table.get(peer).and_then(Connection::request) else { return };
        match verdict.and_then(|()| Ok(self.find_room(cx, address)?)) {
            Ok(idler) => self.admit(cx, peer, address, idler),
            Err(close) => {
                count_refusal(cx, &mut self.stats, close.reason, address);
                if let Some(request) = self.table.touch(peer) {
                    request.close(cx, &close);
                }
            }
        }
    }

    fn admit(
        &mut self,
        cx: &mut Context,
        peer: PeerId,
        address: SocketAddr,
        idler: Option<PeerId>,
    ) {
        self.evict(cx, idler);
        self.waiting.admit(peer, cx.now);
        self.table.touch(peer).map(Connection::admit);
        cx.report_accepted(peer, describe(cx, address), &[]);
    }

    /// The idler that has to go for a newcomer, if any has to.
    fn find_room(&self, cx: &Context, address: SocketAddr) -> Result<Option<PeerId>, Reason> {
        if self.is_shutting_down {
            return Err(Reason::PeerShutDown);
        }
        let tracked = self.table.len() - self.waiting.requests.len();
        cx.check_room(address, None, tracked).map(|()| None).or_else(|reason| {
            let mut idlers = self.idlers(cx);
            let idler = idlers.find(|&idler| cx.check_room(address, Some(idler), tracked).is_ok());
            idler.map(Some).ok_or(reason)
        })
    }

    /// The clients that have been mute for `timeout`, oldest first.
    pub(super) fn idlers(&self, cx: &Context) -> impl Iterator<Item = PeerId> {
        (self.waiting.mute.iter())
            .take_while(|&&(_, came_at)| cx.now - came_at >= cx.config.timeout)
            .map(|&(peer, _)| peer)
            .filter(|&peer| self.table.get(peer).is_some_and(Connection::is_mute))
    }

    pub(super) fn evict(&mut self, cx: &mut Context, idler: Option<PeerId>) {
        if let Some(connection) = idler.and_then(|peer| self.table.touch(peer)) {
            connection.close(cx, &Reason::Idle.into());
        }
    }
}
