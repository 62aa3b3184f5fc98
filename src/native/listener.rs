//! What only a server does with a datagram: the packets of those who have no connection yet.

use super::connections::Connections;
use super::handshake::{Acceptor, AdmissionPolicy, Joiner, Screen};
use super::packet::{DataHeader, Packet, Reply};
use crate::base::admission::check_is_latest;
use crate::base::datagrams::Path;
use crate::base::key::Entropy;
use crate::base::peer::PeerId;
use crate::base::reason::CloseReason;
use crate::base::stats::Stats;
use crate::base::time::Time;
use crate::base::wire::Context;

/// The wire's connections, and its figures for what belongs to none.
type Inside<'a> = (&'a mut Connections, &'a mut Stats);

/// It is a trait so that a page which never hosts links none of this.
pub trait Listener: Send {
    /// Takes a data packet of no connection.
    fn handle_stranger(
        &mut self,
        cx: &mut Context,
        inside: Inside<'_>,
        path: &Path,
        packet: (&DataHeader, &mut [u8]),
    );

    /// Says whether the packet has brought a newcomer.
    fn handle_handshake(
        &mut self,
        cx: &mut Context,
        inside: Inside<'_>,
        entropy: &mut dyn Entropy,
        packet: (&Path, Packet<'_>),
        screen: &mut Screen<'_>,
    ) -> bool;

    /// Settles a request. An acceptance must pass `screen` once more.
    fn answer(
        &mut self,
        cx: &mut Context,
        inside: Inside<'_>,
        answer: (PeerId, Result<(), CloseReason>),
        screen: &mut Screen<'_>,
    );

    fn poll(&mut self, now: Time, entropy: &mut dyn Entropy);

    fn poll_deadline(&self) -> Time;
}

impl Listener for Acceptor {
    fn handle_stranger(
        &mut self,
        cx: &mut Context,
        (connections, stats): Inside<'_>,
        path: &Path,
        (header, datagram): (&DataHeader, &mut [u8]),
    ) {
        if path.is_listening && !connections.is_waiting(header.connection) {
            self.hint(cx, stats, path, header.connection);
        }
        connections.handle_requester(cx, stats, header, datagram)
    }

    fn handle_handshake(
        &mut self,
        cx: &mut Context,
        (connections, stats): Inside<'_>,
        entropy: &mut dyn Entropy,
        (path, packet): (&Path, Packet<'_>),
        screen: &mut Screen<'_>,
    ) -> bool {
        match packet {
            Packet::ForeignHello(id) => Self::handle_foreign_hello(cx, stats, path, id),
            Packet::Hello(hello) => {
                self.handle_hello(cx, stats, (&*connections, entropy), path, &hello)
            }
            Packet::Join { ticket, sealed } => {
                match self.handle_join(cx, stats, (&*connections, screen), path, (ticket, sealed)) {
                    Some(Joiner::New(admission)) => {
                        connections.handle_admission(cx, admission);
                        return true;
                    }
                    Some(Joiner::Known { local_id, remote_id }) => {
                        if connections.is_waiting(local_id) {
                            let pending = Reply::Pending.header(remote_id);
                            stats.count_sent(cx.datagrams.push(path, &[&pending]));
                        } else if let Some(&place) = connections.by_id.get(&local_id)
                            && let Some(connection) = connections.table.touch_at(place)
                        {
                            let size = 2 + ticket.len() + sealed.len();
                            connection.handle_repeated_join(cx, entropy, path, size);
                        }
                    }
                    None => {}
                }
            }
            Packet::Data(_) | Packet::Reply { .. } => {}
        }
        false
    }

    fn answer(
        &mut self,
        cx: &mut Context,
        (connections, stats): Inside<'_>,
        (peer, verdict): (PeerId, Result<(), CloseReason>),
        screen: &mut Screen<'_>,
    ) {
        let Some(admission) = connections.take_request(peer) else { return };
        let (address, player) = (admission.session.path().remote, admission.sole_player);
        let verdict = verdict
            .and_then(|()| Ok(check_is_latest(peer, connections.peer_of(player))?))
            .and_then(|()| Ok(connections.check_room(cx, address, player)?))
            .and_then(|()| screen(cx, &admission.applicant()));
        match verdict {
            Ok(()) => connections.accept(cx, peer, admission),
            Err(close) => {
                self.refuse(cx, stats, admission, &close);
                cx.report_request_ended(peer, &close);
            }
        }
    }

    fn poll(&mut self, now: Time, entropy: &mut dyn Entropy) {
        self.tickets.handle_timeout(now, entropy);
    }

    fn poll_deadline(&self) -> Time {
        self.tickets.poll_deadline()
    }
}
