//! Gives out seats and tokens for rooms that players name. The names go no further than here.

use std::collections::HashMap;
use std::time::Duration;

use subtle::ConstantTimeEq;

use super::messages::{Invitation, LobbyAction, LobbyRefusal, LobbyRequest};
use crate::TokenRequest;
use crate::base::key::{Entropy, PublicKey};
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::lockstep::{Host, MatchSettings, Pass, RoomState};
use crate::services::random_id;

/// A room that nobody has entered keeps its name for as long as its tokens last.
const TOKEN_LIFETIME: Duration = Duration::from_secs(60);

struct Booking {
    room: u64,
    settings: MatchSettings,
    /// The player and the secret of each seat that has been given out.
    seats: Vec<(u64, [u8; LobbyRequest::SECRET_SIZE])>,
    lapses_at: Time,
}

impl Booking {
    fn is_current(&self, now: Time, host: &Host) -> bool {
        match host.state_of(self.room) {
            RoomState::Unopened => now < self.lapses_at,
            state => state != RoomState::Over,
        }
    }
}

pub struct Bookings {
    /// At most `max_rooms`.
    bookings: HashMap<String, Booking>,
    sweep_at: Time,
    server_key: PublicKey,
    entropy: Box<dyn Entropy>,
}

impl Bookings {
    pub fn new(server_key: PublicKey, entropy: Box<dyn Entropy>) -> Self {
        Self { bookings: HashMap::new(), sweep_at: Time::START, server_key, entropy }
    }

    /// The invitation has no address yet.
    #[cold]
    pub fn handle(
        &mut self,
        cx: &Context,
        host: &mut Host,
        request: &LobbyRequest,
    ) -> Result<Invitation, LobbyRefusal> {
        let LobbyRequest { action, room_name: name, secret, .. } = request;
        let exists =
            self.bookings.get(name).is_some_and(|booking| booking.is_current(cx.now, host));
        match (action, exists) {
            (LobbyAction::Create, true) => return Err(LobbyRefusal::NameTaken),
            (LobbyAction::Create | LobbyAction::JoinOrCreate, false) => {
                self.book(cx, host, request)?
            }
            (_, false) => return Err(LobbyRefusal::NoSuchRoom),
            (_, true) => {}
        }
        let booking = self.bookings.get_mut(name).ok_or(LobbyRefusal::NoSuchRoom)?;
        let seat = match action {
            LobbyAction::Watch => None,
            LobbyAction::Rejoin | LobbyAction::Start => {
                let seat = booking.seats.iter().position(|(_, known)| known.ct_eq(secret).into());
                Some(seat.ok_or(LobbyRefusal::WrongSecret)?)
            }
            _ => Some(Self::give_seat(booking, host, &mut *self.entropy)?),
        };
        let (player, secret) = seat.map_or_else(
            || (random_id(&mut *self.entropy), Default::default()),
            |seat| booking.seats[seat],
        );
        let (room, seat) = (booking.room, seat.map(|seat| seat as u32));
        let token = if *action == LobbyAction::Start {
            host.start(room).map(|()| Vec::new()).map_err(|_| LobbyRefusal::NobodyThere)?
        } else {
            booking.lapses_at = cx.now + TOKEN_LIFETIME;
            let data = Pass::new(room, seat, booking.settings).encode().ok();
            data.and_then(|data| self.issue(cx, player, data)).ok_or(LobbyRefusal::BadRequest)?
        };
        Ok(Invitation { room, seat, secret, token, ..Invitation::default() })
    }

    fn issue(&mut self, cx: &Context, player_id: u64, data: Vec<u8>) -> Option<Vec<u8>> {
        let (server_key, server_id) = (self.server_key, cx.config.server_id);
        let request =
            TokenRequest { server_key, server_id, player_id, lifetime: TOKEN_LIFETIME, data };
        request.seal(cx.config.token_key.as_ref()?, cx.unix_time, &mut *self.entropy).ok()
    }

    fn book(
        &mut self,
        cx: &Context,
        host: &Host,
        request: &LobbyRequest,
    ) -> Result<(), LobbyRefusal> {
        if cx.now >= self.sweep_at {
            self.sweep_at = cx.now + Duration::from_millis(100);
            self.bookings.retain(|_, booking| booking.is_current(cx.now, host));
        }
        if host.is_draining {
            return Err(LobbyRefusal::NoNewMatches);
        } else if self.bookings.len() >= cx.config.lockstep.max_rooms as usize {
            return Err(LobbyRefusal::ServerFull);
        }
        let booking = Booking {
            room: random_id(&mut *self.entropy),
            settings: request.settings,
            seats: Vec::new(),
            lapses_at: cx.now,
        };
        self.bookings.insert(request.room_name.clone(), booking);
        Ok(())
    }

    fn give_seat(
        booking: &mut Booking,
        host: &Host,
        entropy: &mut dyn Entropy,
    ) -> Result<usize, LobbyRefusal> {
        if booking.seats.len() == booking.settings.seats as usize {
            Err(LobbyRefusal::RoomFull)
        } else if host.state_of(booking.room) == RoomState::Playing {
            Err(LobbyRefusal::AlreadyStarted)
        } else if host.is_draining {
            Err(LobbyRefusal::NoNewMatches)
        } else {
            booking.seats.push((random_id(entropy), entropy.bytes()));
            Ok(booking.seats.len() - 1)
        }
    }
}
