//! Where each packet goes.

use arrayvec::ArrayVec;

use super::Relay;
use crate::base::peer::PeerId;
use crate::base::prefetch::{prefetch, prefetch_ends};
use crate::base::reason::Reason;
use crate::base::relaying::Relayed;
use crate::services::Outlet;
use crate::services::relay::Label;
use crate::services::relay::bundle::unbundle;
use crate::services::relay::meter::Verdict;

/// As many receivers as can be prefetched at once.
const BATCH: usize = 16;

/// Who gets a packet, and what.
type Route<'a> = (PeerId, Option<Label>, &'a [u8]);

impl Relay {
    /// A few at a time, so that the cache misses of their senders and receivers overlap.
    pub(super) fn forward_packets(&mut self, out: &mut Outlet<'_>, relayed: &Relayed) {
        let (mut arrived, mut routes) = (relayed.iter(), ArrayVec::<_, BATCH>::new());
        for senders in relayed.senders.chunks(BATCH) {
            self.prefetch_routes(senders);
            for (sender, sent) in arrived.by_ref().take(BATCH) {
                let is_host = || self.members.get(&sender).is_some_and(|it| it.label.is_none());
                let bundle = unbundle(sent).filter(|_| is_host());
                for packet in bundle.as_deref().unwrap_or(&[sent]) {
                    routes.extend(self.route(out, sender, packet));
                    if routes.is_full() {
                        self.send(out, &routes.take());
                    }
                }
            }
        }
        self.send(out, &routes);
    }

    fn prefetch_routes(&self, senders: &[PeerId]) {
        let members = senders.iter().filter_map(|sender| self.members.get(sender));
        let members: ArrayVec<_, BATCH> = members.inspect(|&member| prefetch(member)).collect();
        let rooms = members.iter().filter_map(|member| self.rooms.get(&member.code));
        rooms.for_each(|room| prefetch_ends(&room.guests));
    }

    /// Counts a packet against its sender.
    #[inline]
    fn route<'a>(
        &mut self,
        out: &mut Outlet<'_>,
        sender: PeerId,
        packet: &'a [u8],
    ) -> Option<Route<'a>> {
        let member = self.members.get_mut(&sender)?;
        let room = self.rooms.get_mut(&member.code)?;
        let knocker = member.knocks_until.and(member.label);
        match member.meter.police(out.cx.now, packet.len()) {
            Verdict::Forward if knocker.is_none_or(|label| room.take_knock(out.cx.now, label)) => {}
            Verdict::Forward | Verdict::Drop => {
                self.stats.dropped_rate_limited += 1;
                return None;
            }
            Verdict::Flood => {
                out.abort(sender, Reason::RateExceeded.into());
                return None;
            }
        }
        let route = match member.label {
            Some(label) => room.host.map(|host| (host, Some(label), packet)),
            None => packet.split_first_chunk().and_then(|(&circuit, inner)| {
                Some((room.guest(u16::from_le_bytes(circuit))?.peer, None, inner))
            }),
        };
        self.stats.dropped_undeliverable += u64::from(route.is_none());
        route
    }

    fn send(&mut self, out: &mut Outlet<'_>, routes: &[Route<'_>]) {
        out.prepare(&routes.iter().map(|route| route.0).collect::<ArrayVec<_, BATCH>>());
        for &(receiver, label, inner) in routes {
            if out.send_relayed(receiver, [label.as_ref().map_or(&[], |it| &it.0), inner]) {
                self.stats.packets_forwarded += 1;
                self.stats.bytes_forwarded += inner.len() as u64;
            } else {
                self.stats.dropped_undeliverable += 1;
            }
        }
    }
}
