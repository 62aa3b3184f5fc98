//! The ack wire: one message in each datagram, acks in every header, and heartbeats to carry them.

mod header;
mod quality;
mod received;
mod sent;

use std::time::Duration;

use header::Header;
use quality::Quality;
use received::Received;
use sent::Sent;

use super::udp::{Dialect, PACKETS_PER_VISIT, Remote, Sender};
use crate::base::config::Config;
use crate::base::event::EventKind;
use crate::base::message::{Delivery, Message};
use crate::base::reason::Reason;
use crate::base::time::Time;
use crate::base::wire::Context;

/// A protobuf key and any varint.
const MAX_HEARTBEAT_BODY: usize = 11;

pub struct Ack {
    received: Received,
    sent: Sent,
    quality: Quality,
    /// The highest of our packets that the peer has named as its ack id.
    highest_acked: u64,
    sweep_at: Time,
    /// When we began to wait for an ack, if anything sent since the last one could have had it.
    waiting_since: Option<Time>,
}

impl Ack {
    /// The id in our headers: a client's own, and from a server that of its client.
    fn player_id(config: &Config, remote: &Remote) -> u32 {
        if remote.is_server { config.uuid } else { remote.player_id }
    }

    fn header(
        &mut self,
        now: Time,
        packet_id: u16,
        msg_id: u16,
        player_id: u32,
    ) -> [u8; Header::SIZE] {
        self.quality.handle_sent();
        self.waiting_since.get_or_insert(now);
        Header { packet_id, acks: self.received.take_acks(), msg_id, player_id }.encode()
    }

    /// Old programs also set bit 0 for the id 33 behind, which they nearly always have. So once
    /// there is such an id, that bit is only a hint, until a later header confirms or denies it.
    fn handle_acks(&mut self, cx: &mut Context, header: &Header) {
        let top = self.sent.number_of(header.acks.id);
        if top < self.sent.numbers().end {
            self.highest_acked = self.highest_acked.max(top);
        }
        for (behind, is_set) in header.acks.claims() {
            let number = top.wrapping_sub(behind);
            let Some(pending) = self.sent.get_mut(number) else { continue };
            match (is_set, behind) {
                (true, 1) if top > 33 => _ = pending.hinted_at.get_or_insert(cx.now),
                (true, _) => self.acknowledge(cx, number),
                (false, _) => pending.hinted_at = None,
            }
        }
    }

    fn acknowledge(&mut self, cx: &mut Context, number: u64) {
        let Some(pending) = self.sent.settle(number) else { return };
        // The ack of a resent packet could be for any of its copies.
        if pending.resends == 0 {
            self.quality.handle_rtt(pending.hinted_at.unwrap_or(cx.now) - pending.sent_at);
        }
        pending.message.inspect(|message| cx.events.push_receipt(EventKind::Delivered, message));
        self.waiting_since = (!self.sent.is_empty()).then_some(cx.now);
    }

    fn sweep(&mut self, cx: &mut Context, remote: &mut Remote) {
        for number in self.sent.numbers() {
            let is_recent = self.sent.is_recent(number);
            let Some(pending) = self.sent.get_mut(number) else { continue };
            if cx.now - pending.sent_at <= cx.config.ack.loss_timeout {
                continue;
            }
            // A hint will do if it is the last word, unless the message can be sent again.
            if let Some(hinted_at) = pending.hinted_at {
                if cx.now - hinted_at < cx.config.ack.loss_timeout / 2 {
                    continue;
                }
                if pending.body.is_none() && self.highest_acked == number + 1 {
                    self.acknowledge(cx, number);
                    continue;
                }
            }
            self.quality.handle_lost(&cx.config.ack);
            remote.stats.packets_lost += 1;
            let may_resend = is_recent && pending.resends < cx.config.ack.max_resends;
            if let (Some(message), Some(body), true) = (pending.message, &pending.body, may_resend)
            {
                let acks = self.received.take_acks();
                let header = Header {
                    packet_id: number as u16,
                    acks,
                    msg_id: message.msg_id,
                    player_id: message.tag,
                };
                remote.transmit_again(cx, &[&header.encode(), body]);
                (pending.sent_at, pending.resends) = (cx.now, pending.resends + 1);
                self.quality.handle_sent();
                remote.stats.resends += 1;
            } else {
                self.sent.settle(number).inspect(|lost| lost.report_lost(&mut cx.events));
            }
        }
        self.sent.trim();
        if self.quality.finish_sweep(cx.now, &cx.config.ack) {
            let kind = if self.quality.is_bad { EventKind::LinkBad } else { EventKind::LinkGood };
            let send_rate = self.quality.heartbeat_interval(&cx.config.ack).as_secs_f64().recip();
            cx.events.push_state(kind, remote.peer, send_rate.round().max(1.0) as u32);
        }
    }

    /// Sends the heartbeats that are due, and returns when the next one is.
    fn beat(&mut self, cx: &mut Context, remote: &mut Remote, is_leaving: bool) -> Time {
        let mut buffer = [0; MAX_HEARTBEAT_BODY];
        let mut room = &mut buffer[..];
        prost::encoding::int64::encode(1, &(cx.unix_time.as_millis() as i64), &mut room);
        let length = MAX_HEARTBEAT_BODY - room.len();

        // Without an allowance or an id, it is the next arrival or sweep that brings us back.
        while cx.config.ack.heartbeats
            && remote.may_send(Header::SIZE + length)
            && self.sent.has_room_for_heartbeat()
        {
            let due_at = remote.last_sent + self.quality.heartbeat_interval(&cx.config.ack);
            let is_owed =
                self.received.is_overflowing() || (is_leaving && self.received.has_unreported());
            if cx.now < due_at && !is_owed {
                return due_at;
            }
            let packet_id = self.sent.add(cx.now, None, [&[], &[]]);
            let player_id = Self::player_id(&cx.config, remote);
            let header = self.header(cx.now, packet_id, cx.config.ack.heartbeat_msg_id, player_id);
            remote.transmit(cx, &[&header, &buffer[..length]]);
        }
        Time::NEVER
    }

    fn timeout_at(&self, config: &Config, remote: &Remote) -> Time {
        // A client that has not earned a heartbeat has had nothing to acknowledge.
        let silent_since =
            (!remote.is_server && config.ack.heartbeats).then_some(remote.last_heard);
        self.waiting_since.or(silent_since).map_or(Time::NEVER, |since| since + config.timeout)
    }
}

impl Dialect for Ack {
    const HEADER_SIZE: usize = Header::SIZE;

    fn new(cx: &Context) -> Self {
        let (received, sent, quality) = Default::default();
        Self {
            received,
            sent,
            quality,
            sweep_at: cx.now + cx.config.ack.loss_timeout,
            waiting_since: None,
            highest_acked: 0,
        }
    }

    fn sender(_: &Config, datagram: &[u8]) -> Sender {
        match Header::parse(datagram) {
            // Clients that have not logged in all have id 0.
            Some((Header { player_id: id @ 1.., .. }, _)) => Sender::Player(id),
            _ => Sender::Address,
        }
    }

    fn handle_datagram(&mut self, cx: &mut Context, remote: &mut Remote, datagram: &[u8]) {
        let Some((header, body)) = Header::parse(datagram) else { return };
        self.handle_acks(cx, &header);
        if !self.received.check(cx.now, &header, body, cx.config.ack.loss_timeout) {
            return remote.stats.dropped_duplicate += 1;
        }
        let message = Message::to(remote.peer).labels(0, header.msg_id, header.player_id);
        // What the game will not get is not acknowledged, so its sender learns of the loss.
        if header.msg_id == cx.config.ack.peer_heartbeat_msg_id
            || remote.deliver(cx, &message.delivery(Delivery::Unreliable), body)
        {
            self.received.insert(cx.now, &header, body);
        }
    }

    fn poll_transmit(&mut self, cx: &mut Context, remote: &mut Remote) -> Result<Time, Reason> {
        if cx.now >= self.sweep_at {
            self.sweep(cx, remote);
            self.sweep_at = cx.now + cx.config.ack.loss_timeout;
        }
        self.quality.measure(&mut remote.stats);
        self.quality.check(&cx.config.ack)?;
        if cx.now >= self.timeout_at(&cx.config, remote) {
            return Err(if remote.stats.packets_received == 0 {
                Reason::NoAnswer
            } else {
                Reason::Timeout
            });
        }

        let now = cx.now;
        for _ in 0..PACKETS_PER_VISIT {
            if !remote.has_queued() || !self.sent.has_room_for_message() {
                let heartbeat_at = self.beat(cx, remote, false);
                return Ok(heartbeat_at
                    .min(self.sweep_at)
                    .min(self.timeout_at(&cx.config, remote)));
            }
            remote.transmit_next(cx, |message, body| {
                let packet_id = self.sent.add(now, Some(*message), body);
                self.header(now, packet_id, message.msg_id, message.tag)
            });
        }
        Ok(now)
    }

    fn stamp(config: &Config, remote: &Remote, message: &Message) -> Message {
        // A server may name another player, for instance the one whose move it is passing on.
        let is_chosen = !remote.is_server && message.tag != 0;
        Message {
            tag: if is_chosen { message.tag } else { Self::player_id(config, remote) },
            ..*message
        }
    }

    fn handle_moved(&mut self, datagram: &[u8]) {
        self.waiting_since = None;
        if Self::starts_afresh(datagram) {
            self.received = Received::default();
        }
    }

    fn held_bytes(&self) -> usize {
        self.sent.held_bytes()
    }

    fn take_leave(&mut self, cx: &mut Context, remote: &mut Remote) {
        self.beat(cx, remote, true);
        for number in self.sent.numbers() {
            self.sent.settle(number).inspect(|lost| lost.report_lost(&mut cx.events));
        }
    }

    /// Long enough for the client to time out, instead of coming back with its next heartbeat.
    fn quarantine(config: &Config) -> Duration {
        config.timeout * 2
    }

    fn starts_afresh(datagram: &[u8]) -> bool {
        Header::parse(datagram).is_some_and(|(header, _)| header.acks.is_blank())
    }
}
