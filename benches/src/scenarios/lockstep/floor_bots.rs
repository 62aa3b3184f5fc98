//! The load on F1's floor: bots that send a bare datagram every tick and check its echo.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::shape::{SEATS, TICK, socket_count};
use crate::payload::{Source, Verifier, stream_of};
use crate::peers::{Connection, Endpoint, Peer, Settings};
use crate::scenarios::load::Load;

/// Near the mean of an input's packet and a frame's.
pub const DATAGRAM_SIZE: usize = 144;

struct Bot {
    source: Source,
    verifier: Verifier,
}

impl Bot {
    fn has_every_echo(&self) -> bool {
        self.verifier.verified() == self.source.sent()
    }
}

struct Socket {
    endpoint: Box<dyn Endpoint>,
    server: Connection,
    due_bots: Vec<usize>,
}

pub struct FloorBots {
    sockets: Vec<Socket>,
    bots: Vec<Bot>,
    room_spacing: Duration,
    next_tick: Instant,
    next_bot: usize,
}

impl FloorBots {
    pub fn open(port: u16, rooms: u32) -> Result<Self> {
        let sockets = (0..socket_count(rooms)).map(|_| {
            let (endpoint, server) =
                Peer::BareUdp.transport().connect(port, Settings::default())?;
            Ok(Socket { endpoint, server, due_bots: Vec::new() })
        });
        let bots = (0..rooms * SEATS).map(|id| Bot {
            source: Source::new(id, DATAGRAM_SIZE),
            verifier: Verifier::new(id, DATAGRAM_SIZE),
        });
        Ok(Self {
            sockets: sockets.collect::<Result<_>>()?,
            bots: bots.collect(),
            room_spacing: TICK / rooms,
            next_tick: Instant::now(),
            next_bot: 0,
        })
    }

    pub fn echoes(&self) -> u64 {
        self.bots.iter().map(|bot| bot.verifier.verified()).sum()
    }

    fn tick_due_rooms(&mut self) {
        let (now, socket_count) = (Instant::now(), self.sockets.len());
        while self.next_tick <= now {
            for _ in 0..SEATS {
                self.sockets[self.next_bot % socket_count].due_bots.push(self.next_bot);
                self.next_bot = (self.next_bot + 1) % self.bots.len();
            }
            self.next_tick += self.room_spacing;
        }
    }
}

impl Load for FloorBots {
    fn service(&mut self, sending: bool) -> Result<()> {
        if sending {
            self.tick_due_rooms();
        }
        for Socket { endpoint, server, due_bots } in &mut self.sockets {
            endpoint.poll(&mut |_, echo| {
                let bot = stream_of(echo).and_then(|id| self.bots.get_mut(id as usize));
                bot.context("an echo is for no bot")?.verifier.verify(echo)
            })?;
            for index in due_bots.drain(..) {
                let bot = &mut self.bots[index];
                // Nothing is resent, so a stalled server's socket must not overflow.
                if bot.has_every_echo() {
                    bot.source.offer(|datagram| endpoint.send(*server, datagram))?;
                }
            }
            endpoint.flush()?;
        }
        Ok(())
    }

    fn has_received_everything(&self) -> bool {
        self.bots.iter().all(Bot::has_every_echo)
    }
}
