//! Following a client to a new address.
//!
//! Anyone can copy a packet and send it from elsewhere, and a client can forge its own address. So a
//! server keeps sending to the old address until a challenge sent to the new one is answered from there.

use std::net::SocketAddr;
use std::time::Duration;

use super::{Connection, Stage, outcome_handler};
use crate::base::datagrams::Path;
use crate::base::key::Entropy;
use crate::base::routes::Routes;
use crate::base::time::{Time, millis};
use crate::base::wire::Context;
use crate::native::frame::{self, PathChallenge};
use crate::native::packet::{DataHeader, TAG_SIZE};

const CHALLENGE_SIZE: usize = DataHeader::SIZE + 1 + size_of::<PathChallenge>() + TAG_SIZE;
const CHALLENGE_INTERVAL: Duration = millis(25);

pub enum Roaming {
    /// On a server: where the client may be now.
    Candidate(Candidate),
    /// On a client: the last challenge, so that its repeats are known.
    Answered(PathChallenge),
}

pub struct Candidate {
    path: Path,
    challenge: PathChallenge,
    since: Time,
    /// What has come from there, less what has been sent there.
    allowance: usize,
    challenge_at: Time,
}

impl Connection {
    /// Takes note of a client's newest packet, which has come from another address. A client that
    /// gets no acks keeps sending, so challenges need no timer.
    #[cold]
    pub(super) fn handle_stray(
        &mut self,
        cx: &mut Context,
        entropy: &mut dyn Entropy,
        path: &Path,
        size: usize,
    ) {
        let Stage::Open(session) = &mut self.stage else { return };
        if !cx.has_room_at(path.remote, Some(self.peer)) {
            return;
        }
        let mut candidate = match self.roaming.take().map(|roaming| *roaming) {
            Some(Roaming::Candidate(known)) if known.path.remote == path.remote => known,
            _ => Candidate {
                path: *path,
                challenge: entropy.bytes(),
                since: cx.now,
                allowance: 0,
                challenge_at: cx.now,
            },
        };
        candidate.allowance = candidate.allowance.saturating_add(size);
        if cx.now >= candidate.challenge_at && candidate.allowance >= CHALLENGE_SIZE {
            candidate.allowance -= CHALLENGE_SIZE;
            candidate.challenge_at = cx.now + CHALLENGE_INTERVAL;
            session.send_bare(path, &mut cx.datagrams, &mut self.stats, |writer| {
                frame::write_challenge(writer, candidate.challenge)
            });
        }
        self.roaming = Some(Box::new(Roaming::Candidate(candidate)));
    }

    /// The server sees us at a new address, so our path is probably a new one too.
    pub(super) fn handle_challenge(&mut self, cx: &mut Context, challenge: PathChallenge) {
        let Stage::Open(session) = &mut self.stage else { return };
        let (path, (rtt, _)) = (*session.path(), session.timing());
        session.send_bare(&path, &mut cx.datagrams, &mut self.stats, |writer| {
            frame::write_response(writer, challenge)
        });
        let last = self.roaming.replace(Box::new(Roaming::Answered(challenge)));
        if !matches!(last.as_deref(), Some(&Roaming::Answered(last)) if last == challenge) {
            self.move_to(cx, path, rtt);
        }
    }

    pub(super) fn handle_response(
        &mut self,
        cx: &mut Context,
        from: &Path,
        challenge: PathChallenge,
    ) {
        if let Some(Roaming::Candidate(candidate)) = self.roaming.as_deref()
            && (candidate.path.remote, candidate.challenge) == (from.remote, challenge)
            && cx.has_room_at(from.remote, Some(self.peer))
        {
            self.move_to(cx, *from, cx.now - candidate.since);
            self.roaming = None;
            cx.report_moved(self.peer, from);
        }
    }

    pub fn handle_network_changed(&mut self, cx: &mut Context, routes: &dyn Routes) {
        let Stage::Open(session) = &self.stage else { return };
        let server = session.path().remote;
        if self.is_client {
            self.approach(cx, server);
            if !routes.has_route(server) {
                cx.look_up(self.peer);
            }
        }
    }

    /// Makes a client start afresh toward this address of its server.
    pub(super) fn approach(&mut self, cx: &mut Context, server: SocketAddr) {
        let has_ended = self.has_ended();
        let (Stage::Open(session), false) = (&mut self.stage, has_ended) else { return };
        if session.path().remote != server {
            cx.report_moved(self.peer, &Path::to(server));
        }
        let (path, (rtt, _)) = (Path::to(server), session.timing());
        // With the ping that follows, this pays for a challenge.
        session.send_bare(&path, &mut cx.datagrams, &mut self.stats, frame::write_ping);
        self.move_to(cx, path, rtt);
    }

    fn move_to(&mut self, cx: &mut Context, path: Path, rtt_guess: Duration) {
        let Stage::Open(session) = &mut self.stage else { return };
        let report = outcome_handler(&mut self.outgoing, &mut self.incoming, &mut cx.events);
        session.move_to(cx.now, path, rtt_guess, report);
        self.clock.handle_moved();
    }
}
