//! The calls of an endpoint on the lockstep wire.

use std::net::SocketAddr;
use std::path::Path;

use crate::base::address::ServerAddress;
use crate::base::config::WireKind;
use crate::base::error::Error;
use crate::base::peer::{ConnectOptions, PeerId};
use crate::base::wire::Call;
use crate::compat::TcpWire;
use crate::lockstep::{
    Issuer, Lobby, Lockstep, LockstepStats, MAX_PENDING_INPUTS, Replay, call, resume_payload,
};
use crate::native::token::{Envelope, TokenRequest};
use crate::runtime::Endpoint;
use crate::runtime::keys::SystemEntropy;
use crate::runtime::outbox::{Outbox, Urgency};
use crate::runtime::platform::Platform;
use crate::runtime::resolver::listen_on;
use crate::services::{Layer, Outlet};

/// Only a threadless endpoint that is never polled gets this far behind.
const MAX_COMMANDS: usize = 1 << 20;

/// A client's calls.
impl Endpoint {
    /// Starts to connect to the room that `token` names.
    ///
    /// `synced_frame` is the last frame that the game already has, or 0. After `Connected` comes
    /// `MatchStarted`, once the match has, then each later `Frame`, then `MatchEnded`. A refusal, also
    /// the room's, is a `Disconnected` with no `Connected` before it. `host` is as for
    /// [`Endpoint::connect`].
    pub fn join_match(
        &self,
        host: &str,
        port: u16,
        token: &[u8],
        synced_frame: u32,
    ) -> Result<PeerId, Error> {
        self.check_lockstep()?;
        Envelope::parse(token)?;
        Error::check_range("synced_frame", synced_frame, 0..=1 << 24)?;
        let options = ConnectOptions {
            token: Some(token.to_vec()),
            payload: resume_payload(synced_frame),
            ..ConnectOptions::default()
        };
        self.dial(host, port, options)
    }

    /// Plays a replay as a new peer, with the events that a spectator would have had. Its frames
    /// come as fast as they are polled.
    pub fn play_replay(&self, replay: Replay) -> Result<PeerId, Error> {
        let peer = self.lockstep_command(Urgency::Whenever, |outbox| {
            outbox.accounting.open(&self.shared.config, &self.peer_ids)
        })?;
        self.with_service(|lockstep, out, _| {
            lockstep.play(out.cx, peer, replay);
            Ok(peer)
        })
    }

    /// Sends one input, which comes back to every client in a frame. Up to
    /// [`MAX_PENDING_INPUTS`](crate::lockstep::MAX_PENDING_INPUTS) can be pending.
    pub fn send_input(&self, peer: PeerId, data: &[u8]) -> Result<(), Error> {
        self.queue_input(Call { peer, kind: call::INPUT }, data)
    }

    /// Sends the controls that are being held, as an input that replaces the last such one if that
    /// has not left yet. It can be called at any rate: about one state a tick is sent, and the newest
    /// always reaches a frame while the match and the connection last. `InputDropped` neither reports
    /// nor counts states.
    pub fn send_input_state(&self, peer: PeerId, data: &[u8]) -> Result<(), Error> {
        self.queue_input(Call { peer, kind: call::STATE }, data)
    }

    /// How many inputs and states are not known to be in a frame yet. A round trip and a tick's worth
    /// is normal, and more is a backlog.
    pub fn pending_inputs(&self, peer: PeerId) -> Result<u32, Error> {
        self.lockstep_command(Urgency::Whenever, |outbox| {
            Ok(outbox.accounting.quota(peer)?.pending())
        })
    }

    fn queue_input(&self, call: Call, data: &[u8]) -> Result<(), Error> {
        self.lockstep_command(Urgency::Soon, |outbox| {
            let (peer, quota) = (call.peer, outbox.accounting.quota(call.peer)?);
            let max_size = quota.max_size.ok_or(Error::NotPlaying(peer))?;
            Error::check_size("input", data.len(), max_size as usize)?;
            if quota.pending() >= MAX_PENDING_INPUTS {
                let (setting, limit) = ("the number of pending inputs", MAX_PENDING_INPUTS.into());
                return Err(Error::QueueFull { peer, setting, limit });
            }
            quota.accepted += 1;
            outbox.batch.push_call(call, data);
            Ok(())
        })
    }

    /// Reports a checksum of the game's state after a frame, for the server to compare. Every
    /// player must pick the same frames. A spectator's, and one that goes back, are ignored.
    pub fn report_checksum(&self, peer: PeerId, frame: u32, checksum: u64) -> Result<(), Error> {
        self.lockstep_command(Urgency::Soon, |outbox| {
            outbox.accounting.quota(peer)?;
            if outbox.batch.commands.len() >= MAX_COMMANDS {
                return Err(Error::QueueFull {
                    peer,
                    setting: "the number of commands",
                    limit: MAX_COMMANDS as u64,
                });
            }
            let data = call::encode_checksum(frame, checksum);
            outbox.batch.push_call(Call { peer, kind: call::CHECKSUM }, &data);
            Ok(())
        })
    }

    fn lockstep_command<T>(
        &self,
        urgency: Urgency,
        add: impl FnOnce(&mut Outbox) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.check_lockstep()?;
        self.command(urgency, add)
    }

    fn check_lockstep(&self) -> Result<(), Error> {
        if self.shared.config.wire == WireKind::Lockstep {
            Ok(())
        } else {
            Err(self.not_lockstep())
        }
    }

    fn not_lockstep(&self) -> Error {
        Error::Unsupported(format!(
            "{} has no frame sync; use the lockstep wire",
            self.shared.config.wire
        ))
    }
}

/// A host's calls. Its rooms run on the I/O thread, and come into being with their first tokens.
impl Endpoint {
    /// Opens a lobby on a local TCP address, after [`Endpoint::listen`], and returns that address.
    /// The lobby is not encrypted and admits anyone, so it is for development and LANs.
    ///
    /// Players are sent to `public_host` and `public_port`. An empty host means the one at which they
    /// reached the lobby, and port 0 the one that the endpoint listens on. `public_host` is a
    /// [`ServerAddress`], whose port counts if it has one and whose key must be this endpoint's.
    pub fn open_lobby(
        &self,
        host: &str,
        port: u16,
        public_host: &str,
        public_port: u16,
    ) -> Result<SocketAddr, Error> {
        self.check_lockstep()?;
        let invalid = |why: &str| Error::InvalidArgument(why.to_owned());
        let listening = self.shared.with_driver(|driver| driver.first_address())?;
        let listening =
            listening.ok_or_else(|| invalid("listen for players before opening a lobby"))?;
        let public_port = if public_port == 0 { listening.port() } else { public_port };
        let public = self.public_address(public_host, public_port)?;
        listen_on(host, port, |address| {
            let wire = Box::new(TcpWire::new(&mut SystemEntropy::new()?));
            let lobby = Lobby::new(wire, self.issuer()?, public.clone(), &self.shared.config);
            self.with_service(|lockstep, _, platform| {
                if lockstep.lobby.is_some() {
                    return Err(invalid("the endpoint has a lobby already"));
                }
                let bound = platform
                    .listen_for_streams(address)
                    .map_err(Error::io(format!("listen on {address}")))?;
                lockstep.lobby = Some(lobby);
                Ok(bound)
            })
        })
    }

    /// Invitations need no key, as their tokens pin it.
    fn public_address(&self, host: &str, port: u16) -> Result<(String, u16), Error> {
        if host.trim().is_empty() {
            return Ok((String::new(), port));
        }
        let address: ServerAddress = host.parse()?;
        if address.key.is_some_and(|key| key != self.public_key()) {
            let problem = "the key in the public address is not this host's";
            return Err(Error::InvalidArgument(problem.to_owned()));
        }
        Ok((address.host, address.port.unwrap_or(port)))
    }

    fn issuer(&self) -> Result<Issuer, Error> {
        let (config, server_key) = (&self.shared.config, self.public_key());
        let (token_key, server_id) = (config.token_key.clone(), config.server_id);
        let mut entropy = SystemEntropy::new()?;
        Ok(Box::new(move |unix_time, player_id, data| {
            let request = TokenRequest {
                server_key,
                server_id,
                player_id,
                lifetime: Lobby::TOKEN_LIFETIME,
                data,
            };
            request.seal(token_key.as_ref()?, unix_time, &mut entropy).ok()
        }))
    }

    /// Writes a replay of every match that starts from now on into `folder`, which is made if need
    /// be. Each ends in a `RecordingSaved` or a `RecordingFailed` event.
    pub fn record_matches(&self, folder: &Path) -> Result<(), Error> {
        self.with_service(|lockstep, _, platform| {
            platform
                .start_recording(folder.to_owned())
                .map_err(Error::io(format!("record into {}", folder.display())))?;
            lockstep.host.commons.is_recording = true;
            Ok(())
        })
    }

    /// Starts a room's match with the players that are there. The others can still join.
    pub fn start_match(&self, room: u64) -> Result<(), Error> {
        self.with_service(|lockstep, _, _| lockstep.host.start(room))
    }

    /// Ends a room's match after its newest frame, or closes a room that is still waiting.
    pub fn end_match(&self, room: u64) -> Result<(), Error> {
        self.with_service(|lockstep, out, _| lockstep.host.end(out, room))
    }

    /// Closes the rooms that are still waiting, and opens no more. Matches that are under way go
    /// on, and can be rejoined.
    pub fn refuse_new_matches(&self) -> Result<(), Error> {
        self.with_service(|lockstep, out, _| {
            lockstep.host.drain(out);
            Ok(())
        })
    }

    /// The host's figures. They cost time in proportion to its rooms.
    pub fn lockstep_stats(&self) -> Result<LockstepStats, Error> {
        self.with_service(|lockstep, _, _| Ok(lockstep.host.stats()))
    }

    /// Works on the service between turns, and has the next turn follow that up.
    fn with_service<T>(
        &self,
        work: impl FnOnce(&mut Lockstep, &mut Outlet<'_>, &mut dyn Platform) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = self.shared.with_driver(|driver| {
            let (layer, cx, platform) = driver.wire::<Layer<Lockstep>>()?;
            Some(layer.with(cx, |lockstep, out| work(lockstep, out, platform)))
        })?;
        self.command(Urgency::Now, |_| result.ok_or_else(|| self.not_lockstep())?)
    }
}
