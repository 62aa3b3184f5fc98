//! Finds the peer that a datagram is from.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::SocketAddr;

use super::connection::Connection;
use super::{Dialect, Sender};
use crate::base::datagrams::Path;
use crate::base::peer::PeerId;
use crate::base::peer_table::PeerTable;
use crate::base::reason::Reason;
use crate::base::wire::{Context, Notice};

pub enum Found<'a, D> {
    Peer(&'a mut Connection<D>),
    Nobody,
    /// It claims to be a peer that it cannot be.
    Refused,
}

/// The keys come from the network, so these maps have the standard keyed hash.
pub struct Directory<D> {
    pub table: PeerTable<Connection<D>>,
    /// The servers that we dialled, and the clients that came without a player's id.
    by_address: HashMap<SocketAddr, PeerId>,
    by_player: HashMap<u32, PeerId>,
}

impl<D: Dialect> Directory<D> {
    pub fn new() -> Self {
        Self { table: PeerTable::default(), by_address: HashMap::new(), by_player: HashMap::new() }
    }

    /// One address can be only one peer, so a connect takes it from any that had it.
    pub fn open(&mut self, cx: &mut Context, peer: PeerId, server: SocketAddr) {
        let Some(connection) = self.table.touch(peer).filter(|connection| !connection.has_ended())
        else {
            return;
        };
        connection.open(cx, server);
        if let Some(old) =
            self.by_address.insert(server, peer).and_then(|old| self.table.touch(old))
        {
            old.close(cx, &Reason::Replaced.into());
        }
    }

    pub fn find(
        &mut self,
        cx: &mut Context,
        path: &Path,
        sender: Sender,
        datagram: &[u8],
    ) -> Found<'_, D> {
        let at_address = self.by_address.get(&path.remote).and_then(|&peer| self.table.get(peer));
        let at_address = at_address.map(|connection| &connection.remote);
        let peer = match sender {
            Sender::Player(id) if at_address.is_none_or(|remote| !remote.is_server) => {
                let nameless =
                    at_address.filter(|remote| remote.player_id == 0).map(|remote| remote.peer);
                self.by_player.get(&id).copied().or(nameless)
            }
            _ => at_address.map(|remote| remote.peer),
        };
        let Some(connection) = peer.and_then(|peer| self.table.touch(peer)) else {
            return Found::Nobody;
        };
        let (peer, old_address) = (connection.remote.peer, connection.address());
        if connection.has_ended() {
            let is_leftover = old_address == Some(path.remote) && !D::starts_afresh(datagram);
            return if is_leftover { Found::Refused } else { Found::Nobody };
        }

        let has_moved = old_address != Some(path.remote);
        if has_moved {
            if cx.now - connection.remote.last_heard < cx.config.ack.address_hold {
                return Found::Refused;
            }
            remove_if_owned(&mut self.by_address, old_address, peer);
            connection.remote.move_to(*path);
            connection.dialect.handle_moved(datagram);
        }
        let has_logged_in = !connection.remote.is_server
            && connection.remote.player_id == 0
            && sender.player_id() != 0;
        if has_logged_in {
            connection.remote.player_id = sender.player_id();
            self.by_player.insert(sender.player_id(), peer);
        }
        if has_moved || has_logged_in {
            cx.notices.push(Notice::Described(peer, Box::new(connection.info(cx))));
        }
        Found::Peer(connection)
    }

    pub fn accept(
        &mut self,
        cx: &mut Context,
        path: &Path,
        sender: Sender,
    ) -> Option<&mut Connection<D>> {
        if !cx.can_accept(self.table.len()) {
            return None;
        }
        let peer = self.table.unused_id(&cx.peer_ids);
        let mut connection = Connection::new(cx, peer, Some(*path));
        connection.remote.player_id = sender.player_id();
        match sender {
            Sender::Player(id) => self.by_player.insert(id, peer),
            _ => self.by_address.insert(path.remote, peer),
        };
        cx.report_accepted(peer, connection.info(cx), &[]);
        self.table.insert(peer, connection);
        self.table.get_mut(peer)
    }

    pub fn forget(&mut self, connection: &Connection<D>) {
        let peer = connection.remote.peer;
        remove_if_owned(&mut self.by_address, connection.address(), peer);
        remove_if_owned(&mut self.by_player, Some(connection.remote.player_id), peer);
    }
}

fn remove_if_owned<K: Eq + Hash>(map: &mut HashMap<K, PeerId>, key: Option<K>, owner: PeerId) {
    if let Some(key) = key.filter(|key| map.get(key) == Some(&owner)) {
        map.remove(&key);
    }
}
