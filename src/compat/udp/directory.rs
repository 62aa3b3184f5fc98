//! Finds the connection that a datagram belongs to.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::SocketAddr;

use super::connection::Connection;
use super::{Epoch, Session};
use crate::base::datagrams::Path;
use crate::base::peer::PeerId;
use crate::base::peer_table::PeerTable;
use crate::base::reason::Reason;
use crate::base::wire::{Context, Notice};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// An open connection, or a request.
    Peer(PeerId),
    Newcomer,
    /// It is shut out, or claims to be a peer that it cannot be.
    Refused,
}

/// The keys come from the network, so these maps have the standard keyed hash.
#[derive(Default)]
pub struct Directory {
    pub table: PeerTable<Connection>,
    /// The latest peer at each address.
    by_address: HashMap<SocketAddr, PeerId>,
    by_player: HashMap<u32, PeerId>,
    /// Those who wait for the game's answer or were refused, by address and player id.
    applicants: HashMap<(SocketAddr, u32), PeerId>,
    /// The latest applicant with each player id.
    applicants_by_player: HashMap<u32, PeerId>,
    last_dialled: PeerId,
}

impl Directory {
    /// With no handshake to wait for, a client is connected once it has an address. One address
    /// can be only one peer, so it takes that from any that had it.
    pub fn dial(&mut self, cx: &mut Context, peer: PeerId, server: SocketAddr) {
        let Some(connection) = self.table.touch(peer).filter(|connection| !connection.has_ended())
        else {
            return;
        };
        let old_path = connection.remote.path.replace(Path::to(server));
        remove_if_owned(&mut self.by_address, old_path.map(|path| path.remote), peer);
        let earlier = self.by_address.insert(server, peer);
        let session = self.successor_of(cx, earlier, false);
        if old_path.is_some() {
            cx.report_moved(peer, &Path::to(server));
        } else if let Some(connection) = self.table.get_mut(peer) {
            connection.open(cx, session);
            connection.report_dialled(cx);
        }
        self.replace(cx, earlier);
        self.last_dialled = peer;
    }

    /// The only server of a client, if `address` is another port of that machine.
    pub fn server_beside(&self, cx: &Context, address: SocketAddr) -> Option<PeerId> {
        let server = self.table.get(self.last_dialled).filter(|server| server.is_open())?;
        let is_beside = server.address()?.ip() == address.ip();
        (is_beside && cx.peer_count == 1 && !self.by_address.contains_key(&address))
            .then_some(self.last_dialled)
    }

    /// `id` is the player that the datagram names, or zero.
    pub fn find(&mut self, cx: &mut Context, path: &Path, id: u32, datagram: &[u8]) -> Found {
        if let Some(applicant) = self.applicant(path.remote, id) {
            if applicant.is_requested() {
                return Found::Peer(applicant.remote.peer);
            } else if applicant.shuts_out(cx, path, datagram) {
                return Found::Refused;
            }
        }
        let peer = match self.identify(cx, path, id, datagram) {
            Found::Peer(peer) => peer,
            other => return other,
        };
        let Some(connection) = self.table.get_mut(peer) else { return Found::Newcomer };
        if connection.has_ended() {
            let is_shut_out = connection.shuts_out(cx, path, datagram);
            return if is_shut_out { Found::Refused } else { Found::Newcomer };
        }
        let old_address = connection.address();
        let has_moved = old_address != Some(path.remote);
        if has_moved && connection.holds_its_address(cx) {
            return Found::Refused;
        }
        match connection.epoch(cx, path, datagram) {
            // A client's connection outlives those that its server makes for it.
            _ if connection.remote.is_server => {}
            Epoch::Previous => return Found::Refused,
            Epoch::Next => return Found::Newcomer,
            Epoch::Current => {}
        }
        if has_moved {
            if !cx.has_room_at(path.remote, Some(peer)) {
                return Found::Refused;
            }
            remove_if_owned(&mut self.by_address, old_address, peer);
            self.by_address.insert(path.remote, peer);
            connection.remote.move_to(*path);
            connection.session.handle_moved();
            cx.report_moved(peer, path);
        }
        Found::Peer(peer)
    }

    /// Chooses between the peer at the datagram's address and the one that has its player's id.
    fn identify(&mut self, cx: &mut Context, path: &Path, id: u32, datagram: &[u8]) -> Found {
        let found = |peer: Option<&PeerId>| peer.map_or(Found::Newcomer, |&peer| Found::Peer(peer));
        let (here, holder) = (self.by_address.get(&path.remote), self.by_player.get(&id));
        if id == 0 || here == holder {
            return found(here);
        }
        let other = holder.and_then(|&peer| self.table.get(peer));
        let is_held = other.is_some_and(|other| other.is_open() && other.holds_its_address(cx));
        let shares_address = other.is_some_and(|other| other.address() == Some(path.remote));
        let Some(connection) = here.and_then(|&peer| self.table.get_mut(peer)) else {
            return found(holder);
        };
        let (peer, known_id) = (connection.remote.peer, connection.remote.player_id);
        // A server may name anyone, and a resend names the player that it was first sent for.
        if connection.remote.is_server || (connection.remote.former_id == id && !shares_address) {
            return Found::Peer(peer);
        }
        let may_be_its_own = !shares_address
            && (known_id == 0 || known_id == id || !connection.session.is_opening(datagram));
        if may_be_its_own && connection.shuts_out(cx, path, datagram) {
            Found::Refused
        } else if !may_be_its_own
            || connection.has_ended()
            || connection.epoch(cx, path, datagram) != Epoch::Current
        {
            found(holder)
        } else if is_held {
            Found::Refused
        } else {
            self.rename(cx, peer, id);
            Found::Peer(peer)
        }
    }

    /// A client that takes an id keeps its connection, as it keeps its numbering.
    fn rename(&mut self, cx: &mut Context, peer: PeerId, id: u32) {
        let holder = self.by_player.insert(id, peer);
        self.replace(cx, holder);
        if let Some(connection) = self.table.touch(peer) {
            connection.remote.former_id = std::mem::replace(&mut connection.remote.player_id, id);
            remove_if_owned(&mut self.by_player, Some(connection.remote.former_id), peer);
            cx.notices.push(Notice::Described(peer, Box::new(connection.info(cx))));
        }
    }

    /// One that asked before it had an id is the same applicant afterwards.
    pub fn applicant(&mut self, address: SocketAddr, id: u32) -> Option<&mut Connection> {
        if self.applicants.is_empty() {
            return None;
        }
        let peer = [id, 0].into_iter().find_map(|id| self.applicants.get(&(address, id)))?;
        self.table.get_mut(*peer)
    }

    pub fn add_applicant(&mut self, address: SocketAddr, id: u32, peer: PeerId) {
        self.applicants.insert((address, id), peer);
        if id != 0 {
            self.applicants_by_player.insert(id, peer);
        }
    }

    /// Whether a newcomer is an applicant whose port has changed. It is followed once it is a peer.
    pub fn waits_elsewhere(&self, cx: &Context, path: &Path, id: u32, datagram: &[u8]) -> bool {
        let applicant = self.applicants_by_player.get(&id).and_then(|&peer| self.table.get(peer));
        applicant.is_some_and(|applicant| {
            applicant.is_requested() && applicant.epoch(cx, path, datagram) == Epoch::Current
        })
    }

    /// Stops treating anybody at `address` as an applicant, and returns those that were.
    pub fn take_applicants(&mut self, address: SocketAddr) -> Vec<PeerId> {
        self.applicants.extract_if(|key, _| key.0 == address).map(|(_, peer)| peer).collect()
    }

    /// The open connection that a newcomer with this address and id would replace.
    pub fn predecessor(&self, address: SocketAddr, id: u32) -> Option<&Connection> {
        let peer = if id == 0 { self.by_address.get(&address) } else { self.by_player.get(&id) };
        self.table.get(*peer?).filter(|connection| connection.is_open())
    }

    /// Makes a peer of a newcomer in the table, and returns what it has sent so far. With
    /// `is_same_sender`, it carries on for the peer that it replaces.
    pub fn admit(&mut self, cx: &mut Context, peer: PeerId, is_same_sender: bool) -> Vec<Vec<u8>> {
        let newcomer = self.table.get(peer);
        let Some((address, id)) = newcomer.and_then(|c| Some((c.address()?, c.remote.player_id)))
        else {
            return Vec::new();
        };
        let replaced = self.predecessor(address, id).map(|old| old.remote.peer);
        let earlier = self.by_address.insert(address, peer);
        let session = self.successor_of(cx, earlier, is_same_sender && earlier == replaced);
        self.replace(cx, replaced);
        if id != 0 {
            self.by_player.insert(id, peer);
        }
        remove_if_owned(&mut self.applicants_by_player, Some(id), peer);
        // An earlier refusal at this address has been overruled.
        for key in [(address, id), (address, 0)] {
            let applicant = self.applicants.get(&key).and_then(|&other| self.table.get(other));
            if applicant.is_some_and(|other| other.remote.peer == peer || other.has_ended()) {
                self.applicants.remove(&key);
            }
        }
        let Some(connection) = self.table.touch(peer) else { return Vec::new() };
        cx.report_accepted(peer, connection.info(cx), &[]);
        connection.open(cx, session)
    }

    fn successor_of(
        &mut self,
        cx: &Context,
        peer: Option<PeerId>,
        is_same: bool,
    ) -> Option<Box<dyn Session>> {
        self.table.get_mut(peer?)?.session.successor(cx, is_same)
    }

    fn replace(&mut self, cx: &mut Context, peer: Option<PeerId>) {
        if let Some(connection) = peer.and_then(|peer| self.table.touch(peer)) {
            connection.close(cx, &Reason::Replaced.into());
        }
    }

    pub fn forget(&mut self, connection: &Connection) {
        let (peer, id) = (connection.remote.peer, connection.remote.player_id);
        remove_if_owned(&mut self.by_address, connection.address(), peer);
        remove_if_owned(&mut self.by_player, Some(id), peer);
        remove_if_owned(&mut self.applicants_by_player, Some(id), peer);
        remove_if_owned(&mut self.applicants, connection.address().zip(Some(id)), peer);
    }
}

fn remove_if_owned<K: Eq + Hash>(map: &mut HashMap<K, PeerId>, key: Option<K>, owner: PeerId) {
    if let Some(key) = key.filter(|key| map.get(key) == Some(&owner)) {
        map.remove(&key);
    }
}
