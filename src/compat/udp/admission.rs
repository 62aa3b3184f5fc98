//! How a server comes by its peers: they speak and are let in, or the game names them.

use std::net::SocketAddr;

use super::UdpWire;
use super::connection::Connection;
use crate::base::admission::check_is_latest;
use crate::base::datagrams::Path;
use crate::base::peer::PeerId;
use crate::base::reason::{CloseReason, Reason};
use crate::base::wire::Context;
use crate::compat::count_refusal;

impl UdpWire {
    /// Admits the sender of a first datagram, or asks the game about it.
    pub(super) fn add_newcomer(
        &mut self,
        cx: &mut Context,
        path: &Path,
        id: u32,
    ) -> Option<PeerId> {
        let mut room = self.check_room(cx, path.remote, id);
        if cx.config.requires_approval {
            room = room.and_then(|()| cx.check_request_room(path.remote));
        }
        room.inspect_err(|&reason| count_refusal(cx, &mut self.stats, reason, path.remote)).ok()?;
        let peer = self.peers.table.unused_id(&cx.peer_ids);
        let connection = self.newcomer(cx, peer, *path, id);
        let info = connection.info(cx);
        self.peers.table.insert(peer, connection);
        if cx.config.requires_approval {
            cx.report_request(peer, info, &[]);
            self.peers.add_applicant(path.remote, id, peer);
        } else {
            self.peers.admit(cx, peer, false);
        }
        Some(peer)
    }

    pub(super) fn settle(
        &mut self,
        cx: &mut Context,
        peer: PeerId,
        verdict: Result<(), CloseReason>,
    ) {
        let request = self.peers.table.get(peer).filter(|request| request.is_requested());
        let Some((path, id)) = request.and_then(|r| Some((r.remote.path?, r.remote.player_id)))
        else {
            return;
        };
        let replaced = self.peers.predecessor(path.remote, id).map(|old| old.remote.peer);
        let place =
            check_is_latest(peer, replaced).and_then(|()| self.check_room(cx, path.remote, id));
        match verdict.and_then(|()| Ok(place?)) {
            Ok(()) => {
                let held = self.peers.admit(cx, peer, false);
                held.iter().for_each(|datagram| self.handle_datagram(cx, &path, datagram));
            }
            Err(close) => {
                count_refusal(cx, &mut self.stats, close.reason, path.remote);
                self.peers.table.touch(peer).map(|request| request.refuse(cx, &close));
            }
        }
    }

    /// The game's word counts as approval, and the new peer takes over whatever is at its address.
    pub(super) fn add_named(&mut self, cx: &mut Context, peer: PeerId, address: SocketAddr) {
        let id = self.peers.predecessor(address, 0).map_or(0, |old| old.remote.player_id);
        if let Err(reason) = self.check_room(cx, address, id) {
            count_refusal(cx, &mut self.stats, reason, address);
            cx.peer_count += 1;
            return cx.report_disconnected(peer, &reason.into());
        }
        let mut held = Vec::new();
        for applicant in self.peers.take_applicants(address) {
            let request = self.peers.table.touch(applicant);
            held.extend(request.into_iter().flat_map(|r| r.refuse(cx, &Reason::Replaced.into())));
        }
        let path = Path::to(address);
        let mut connection = self.newcomer(cx, peer, path, id);
        connection.is_wanted = true;
        self.peers.table.insert(peer, connection);
        self.peers.admit(cx, peer, true);
        held.iter().for_each(|datagram| self.handle_datagram(cx, &path, datagram));
    }

    fn newcomer(&self, cx: &Context, peer: PeerId, path: Path, id: u32) -> Connection {
        let mut connection = Connection::new(cx, self.dialect, peer, Some(path));
        connection.remote.player_id = id;
        connection
    }

    fn check_room(&self, cx: &Context, address: SocketAddr, id: u32) -> Result<(), Reason> {
        let replaced = self.peers.predecessor(address, id).map(|old| old.remote.peer);
        // Requests and ended connections have bounds of their own.
        cx.check_room(address, replaced, cx.peer_count)
    }
}
