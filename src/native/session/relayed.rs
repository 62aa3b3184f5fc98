//! Carrying another connection's packets, to or from a relay. That connection sees to their pace and
//! their loss.

use super::Session;
use super::mtu::SAFE_SIZE;
use crate::base::IS_BROWSER;
use crate::base::stats::Stats;
use crate::base::wire::Context;
use crate::native::codec::Writer;
use crate::native::frame;
use crate::native::packet::{AckHold, DataHeader, TAG_SIZE};

/// What a packet adds to the one that it carries.
const OVERHEAD: usize = DataHeader::SIZE + 1 + TAG_SIZE;
/// The most that every path carries inside a packet.
pub const SAFE_RELAYED_SIZE: usize = SAFE_SIZE as usize - OVERHEAD;
/// After so many packets that have wanted no ack, the next keepalive must not wait.
const LONG_RUN: u64 = 1024;

impl Session {
    /// Sends a packet that is made of `parts`. Says whether it has left, and whether the connection needs a
    /// visit: only that sees a stall or a frozen page, and the keepalive will no longer bring one.
    #[inline]
    pub fn send_relayed(
        &mut self,
        cx: &mut Context,
        stats: &mut Stats,
        parts: [&[u8]; 2],
    ) -> (bool, bool) {
        let size = parts[0].len() + parts[1].len();
        if OVERHEAD + size > self.limits.max_packet_size as usize {
            return (false, false);
        }
        let write = |writer: &mut Writer<'_>| {
            writer.byte(frame::RELAYED);
            parts.into_iter().for_each(|part| writer.bytes(part));
        };
        // An ack or a keepalive that is soon due goes along, which saves it a packet of its own.
        let keepalive = self.early_keepalive(cx.now, &cx.config);
        let piggybacks = !IS_BROWSER && (keepalive.is_some() || self.acks.is_pending());
        let mut has_left = false;
        if piggybacks {
            self.send(cx.now, &mut cx.datagrams, stats, &mut Vec::new(), |draft| {
                has_left = draft.writer.len() + size <= SAFE_RELAYED_SIZE;
                if has_left {
                    write(&mut draft.writer);
                }
                draft.want_ack(keepalive.unwrap_or(AckHold::Forever));
            });
        }
        if !has_left {
            self.send_bare(&{ self.path }, &mut cx.datagrams, stats, write);
        }
        let must_ask = self.next_number.is_multiple_of(LONG_RUN);
        if must_ask {
            self.ask_at_once();
        }
        (true, piggybacks || must_ask)
    }
}
