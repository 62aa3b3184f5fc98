//! The ack wire: one message in each datagram, acks in every header, and heartbeats to carry them.

mod header;
mod heartbeat;
mod liveness;
mod quality;
mod received;
mod sent;

use std::time::Duration;

use header::{Acks, Header};
use heartbeat::Credit;
use liveness::Liveness;
use quality::Quality;
use received::{Hearing, Received};
use sent::{Sent, report_lost};

use super::udp::{Dialect, Epoch, PACKETS_PER_VISIT, Remote, Sender, Session};
use crate::base::config::Config;
use crate::base::event::EventKind;
use crate::base::message::{Delivery, Message};
use crate::base::reason::Reason;
use crate::base::report::Report;
use crate::base::stats::Stats;
use crate::base::time::Time;
use crate::base::wire::Context;

pub const ACK: Dialect = Dialect {
    header_size: Header::SIZE,
    server_has_many_ports: false,
    sender: Ack::sender,
    new_session: |cx| Box::new(Ack::new(cx)),
};

#[derive(Default)]
struct Ack {
    received: Received,
    sent: Sent,
    quality: Quality,
    liveness: Liveness,
    /// Only a server heeds it.
    credit: Credit,
    /// The highest of our packets that the peer has named as its ack id.
    highest_acked: u64,
    sweep_at: Time,
    last_heartbeat: Time,
}

impl Ack {
    fn new(cx: &Context) -> Self {
        let (sent, sweep_at) = (Sent::new(cx.unix_time), cx.now + cx.config.ack.loss_timeout);
        Self { sent, sweep_at, last_heartbeat: cx.now, ..Self::default() }
    }

    fn sender(_: &Config, datagram: &[u8]) -> Sender {
        match Header::parse(datagram) {
            // Clients that have not logged in all have id 0.
            Some((Header { player_id: id @ 1.., .. }, _)) => Sender::Player(id),
            _ => Sender::Address,
        }
    }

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
        self.liveness.waiting_since.get_or_insert(now);
        Header { packet_id, acks: self.received.take_acks(), msg_id, player_id }.encode()
    }

    fn hearing(&self, acks: Acks) -> Hearing {
        let top = self.sent.number_of(acks.id);
        if acks.is_blank() {
            Hearing::Nothing
        } else if !self.sent.history().contains(&top) {
            Hearing::Foreign
        } else if top > self.highest_acked {
            Hearing::Fresh
        } else {
            Hearing::Known
        }
    }

    /// Old programs also set bit 0 for the id 33 behind, which they nearly always have. So once
    /// there is such an id, that bit is only a hint, until a later header confirms or denies it.
    fn handle_acks(&mut self, cx: &mut Context, header: &Header) {
        let top = self.sent.number_of(header.acks.id);
        let may_be_quirk = top >= self.sent.history().start + 33;
        for (behind, is_set) in header.acks.claims() {
            let number = top.wrapping_sub(behind);
            let Some(pending) = self.sent.get_mut(number) else { continue };
            match (is_set, behind) {
                (true, 1) if may_be_quirk => _ = pending.hinted_at.get_or_insert(cx.now),
                (true, _) => self.acknowledge(cx, number),
                (false, _) => pending.hinted_at = None,
            }
        }
        // Even an ack that is too late for its packet shows that the peer is there.
        if top > self.highest_acked {
            self.highest_acked = top;
            self.restart_waiting(cx.now);
        }
    }

    fn acknowledge(&mut self, cx: &mut Context, number: u64) {
        let Some(pending) = self.sent.settle(number) else { return };
        // The ack of a resent packet could be for any of its copies.
        if pending.resends == 0 {
            self.quality.handle_rtt(pending.hinted_at.unwrap_or(cx.now) - pending.sent_at);
        }
        pending.message.inspect(|message| cx.events.push_receipt(EventKind::Delivered, message));
        self.restart_waiting(cx.now);
    }

    fn restart_waiting(&mut self, now: Time) {
        self.liveness.waiting_since = (!self.sent.is_empty()).then_some(now);
    }

    fn sweep(&mut self, cx: &mut Context, remote: &mut Remote) {
        let is_stalled = self.liveness.is_stalled(cx, remote);
        for number in self.sent.numbers() {
            let is_recent = self.sent.is_recent(number);
            let Some(pending) = self.sent.get_mut(number) else { continue };
            // A hint gets time to be confirmed.
            let since = pending.hinted_at.unwrap_or_default().max(pending.sent_at);
            if cx.now - since <= cx.config.ack.loss_timeout || is_stalled && pending.body.is_some()
            {
                continue;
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
                self.sent.give_up(cx, number);
            }
        }
        self.sent.trim();
        if self.sent.is_empty() && self.highest_acked + 1 == self.sent.history().end {
            self.liveness.waiting_since = None;
        }
        if self.liveness.overdue(cx, remote).is_some() {
            self.quality.handle_silence();
        }
        if self.quality.finish_sweep(cx.now, &cx.config.ack) {
            let (is_bad, sends_per_second) =
                (self.quality.is_bad, self.quality.send_rate(&cx.config.ack));
            cx.events.raise(remote.peer, Report::LinkQuality { is_bad, sends_per_second });
        }
    }

    /// Sends the heartbeats that are due, and returns when the next one is.
    fn beat(&mut self, cx: &mut Context, remote: &mut Remote, is_leaving: bool) -> Time {
        let mut buffer = [0; heartbeat::MAX_BODY_SIZE];
        let body = heartbeat::write_body(cx.unix_time, &mut buffer);
        // Without an allowance, credit or an id, it is the next arrival or sweep that brings us back.
        while cx.config.ack.heartbeats
            && remote.may_send(Header::SIZE + body.len())
            && (remote.is_server || self.credit.covers_one())
            && self.sent.has_room_for_heartbeat()
        {
            // A peer whose game is behind with polling acknowledges heartbeats and nothing else.
            let is_overdue = self.liveness.overdue(cx, remote).is_some();
            let since = if is_overdue { self.last_heartbeat } else { remote.last_sent };
            let due_at = since + self.quality.heartbeat_interval(&cx.config.ack);
            let is_owed =
                self.received.is_overflowing() || (is_leaving && self.received.has_unreported());
            if cx.now < due_at && !is_owed {
                self.credit.cap();
                return due_at;
            }
            let packet_id = self.sent.add(cx.now, None, [&[], &[]]);
            let player_id = Self::player_id(&cx.config, remote);
            let header = self.header(cx.now, packet_id, cx.config.ack.heartbeat_msg_id, player_id);
            remote.transmit(cx, &[&header, body]);
            self.last_heartbeat = cx.now;
            self.credit.spend();
        }
        self.credit.cap();
        Time::NEVER
    }

    /// Sends a visit's worth of the queue, and says whether more could go at once.
    fn transmit_queue(&mut self, cx: &mut Context, remote: &mut Remote) -> bool {
        let now = cx.now;
        for _ in 0..PACKETS_PER_VISIT {
            remote.queue.skip_expired(now, |message| expire(cx, &mut remote.stats, message));
            if remote.queue.is_empty() || !self.sent.has_room_for_message() {
                return false;
            }
            remote.transmit_next(cx, |message, body| {
                let packet_id = self.sent.add(now, Some(*message), body);
                self.header(now, packet_id, message.msg_id, message.tag)
            });
        }
        true
    }
}

fn expire(cx: &mut Context, stats: &mut Stats, message: &Message) {
    stats.dropped_expired += 1;
    report_lost(cx, message);
}

impl Session for Ack {
    fn successor(&mut self, cx: &Context, is_same_sender: bool) -> Option<Box<dyn Session>> {
        let received = match is_same_sender {
            true => std::mem::take(&mut self.received),
            false => self.received.successor(cx.now),
        };
        Some(Box::new(Self { received, sent: self.sent.successor(), ..Self::new(cx) }))
    }

    fn elicits_answers(&self, config: &Config) -> bool {
        config.ack.heartbeats
    }

    fn has_epochs(&self) -> bool {
        true
    }

    fn epoch(&self, now: Time, datagram: &[u8], is_from_new_address: bool) -> Epoch {
        let Some((header, body)) = Header::parse(datagram) else { return Epoch::Current };
        self.received.epoch(now, (&header, body), self.hearing(header.acks), is_from_new_address)
    }

    fn is_opening(&self, datagram: &[u8]) -> bool {
        Header::parse(datagram).is_some_and(|(header, _)| header.acks.is_blank())
    }

    fn handle_datagram(&mut self, cx: &mut Context, remote: &mut Remote, datagram: &[u8]) {
        let Some((header, body)) = Header::parse(datagram) else { return };
        let hearing = self.hearing(header.acks);
        if remote.is_server {
            let epoch = self.epoch(cx.now, datagram, false);
            // With foreign acks, it was meant for the connection that was here before us.
            if hearing == Hearing::Foreign || epoch == Epoch::Previous {
                remote.stats.dropped_unknown_peer += 1;
                return;
            } else if epoch == Epoch::Next {
                self.received = self.received.successor(cx.now);
            }
        } else if hearing == Hearing::Foreign && self.sent.history().is_empty() {
            // It has heard a server before us, and may take ids behind that one's for duplicates.
            self.sent = Sent::after(header.acks.id);
        }
        if matches!(hearing, Hearing::Known | Hearing::Fresh) {
            self.handle_acks(cx, &header);
        }
        let is_heartbeat = header.msg_id == cx.config.ack.peer_heartbeat_msg_id;
        self.credit.earn(is_heartbeat || heartbeat::has_its_shape(body));
        if !self.received.check(cx.now, &header, hearing) {
            remote.stats.dropped_duplicate += 1;
            return;
        }
        let message = Message::to(remote.peer).labels(0, header.msg_id, header.player_id);
        // What the game will not get is not acknowledged, so its sender learns of the loss.
        if is_heartbeat || remote.deliver(cx, &message.delivery(Delivery::Unreliable), body) {
            self.received.insert(&header, body);
        }
    }

    fn handle_unadmitted(&mut self, now: Time, datagram: &[u8]) {
        if let Some((header, body)) = Header::parse(datagram)
            && self.received.check(now, &header, self.hearing(header.acks))
        {
            self.received.insert(&header, body);
        }
    }

    fn poll_transmit(&mut self, cx: &mut Context, remote: &mut Remote) -> Result<Time, Reason> {
        if cx.now >= self.sweep_at {
            self.sweep(cx, remote);
            remote.queue.purge_expired(cx.now, |message| expire(cx, &mut remote.stats, message));
            self.sweep_at = cx.now + cx.config.ack.loss_timeout;
        }
        let overdue = self.liveness.overdue(cx, remote);
        self.quality.measure(&mut remote.stats, overdue);
        self.quality.check(&cx.config.ack)?;
        let has_more = self.transmit_queue(cx, remote);
        let next = if has_more { cx.now } else { self.beat(cx, remote, false) };
        Ok(next.min(self.sweep_at).min(self.liveness.poll(cx, remote)?))
    }

    fn stamp(&self, config: &Config, remote: &Remote, message: &Message) -> Message {
        // A server may name another player, for instance the one whose move it is passing on.
        let is_chosen = !remote.is_server && message.tag != 0;
        Message {
            tag: if is_chosen { message.tag } else { Self::player_id(config, remote) },
            ..*message
        }
    }

    fn handle_moved(&mut self) {
        self.liveness.waiting_since = None;
    }

    fn held_bytes(&self) -> usize {
        self.sent.held_bytes()
    }

    fn response_time(&self, config: &Config) -> Duration {
        self.quality.rtt() + self.quality.heartbeat_interval(&config.ack)
    }

    /// A sweep can take two loss timeouts to notice a loss, and the resend may be lost too.
    fn repair_time(&self, config: &Config) -> Duration {
        config.ack.loss_timeout * 6
    }

    fn send_last_acks(&mut self, cx: &mut Context, remote: &mut Remote) {
        self.beat(cx, remote, true);
    }

    fn abandon(&mut self, cx: &mut Context) {
        self.sent.numbers().for_each(|number| self.sent.give_up(cx, number));
    }

    /// Long enough for the client to time out, instead of coming back with its next heartbeat.
    fn quarantine(&self, config: &Config) -> Duration {
        config.timeout * 2
    }
}
