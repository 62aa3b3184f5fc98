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
    /// The latest peer at each address.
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
        remove_if_owned(&mut self.by_address, connection.address(), peer);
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
        let mut peer = self.by_address.get(&path.remote).copied();
        if let Sender::Player(id) = sender {
            let here = peer.and_then(|peer| self.table.get(peer));
            let holder = self.by_player.get(&id).and_then(|&peer| self.table.get(peer));
            let is_holder_here = holder.is_some_and(|holder| holder.address() == Some(path.remote));
            match here.map(|here| (&here.remote, here.has_ended())) {
                // A server may name anyone, and a resend names the player that it was first sent for.
                Some((remote, _))
                    if remote.is_server || (remote.former_id == id && !is_holder_here) => {}
                Some((remote, false))
                    if !is_holder_here
                        && (remote.player_id == 0 || !D::starts_afresh(datagram)) =>
                {
                    if holder
                        .is_some_and(|holder| !holder.has_ended() && holder.holds_its_address(cx))
                    {
                        return Found::Refused;
                    }
                    self.rename(cx, remote.peer, id);
                }
                _ => peer = holder.map(|holder| holder.remote.peer),
            }
        }
        let Some(connection) = peer.and_then(|peer| self.table.touch(peer)) else {
            return Found::Nobody;
        };
        let (peer, old_address) = (connection.remote.peer, connection.address());
        if connection.has_ended() {
            return if D::starts_afresh(datagram) { Found::Nobody } else { Found::Refused };
        }
        if old_address != Some(path.remote) {
            if connection.holds_its_address(cx) || !cx.has_room_at(path.remote, Some(peer)) {
                return Found::Refused;
            }
            remove_if_owned(&mut self.by_address, old_address, peer);
            self.by_address.insert(path.remote, peer);
            connection.remote.move_to(*path);
            connection.dialect.handle_moved(datagram);
            cx.report_moved(peer, path.remote);
        }
        Found::Peer(connection)
    }

    /// A client that takes an id keeps its connection, as it keeps its numbering.
    fn rename(&mut self, cx: &mut Context, peer: PeerId, id: u32) {
        if let Some(old) = self.by_player.insert(id, peer).and_then(|old| self.table.touch(old)) {
            old.close(cx, &Reason::Replaced.into());
        }
        if let Some(connection) = self.table.touch(peer) {
            connection.remote.former_id = std::mem::replace(&mut connection.remote.player_id, id);
            remove_if_owned(&mut self.by_player, Some(connection.remote.former_id), peer);
            cx.notices.push(Notice::Described(peer, Box::new(connection.info(cx))));
        }
    }

    pub fn accept(
        &mut self,
        cx: &mut Context,
        path: &Path,
        sender: Sender,
    ) -> Option<&mut Connection<D>> {
        cx.check_room(path.remote, None, self.table.len()).ok()?;
        let peer = self.table.unused_id(&cx.peer_ids);
        let mut connection = Connection::new(cx, peer, Some(*path));
        connection.remote.player_id = sender.player_id();
        self.by_address.insert(path.remote, peer);
        if let Sender::Player(id) = sender {
            self.by_player.insert(id, peer);
        }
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
