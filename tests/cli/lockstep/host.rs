//! A `serve` that records, and the ways to reach it.

use std::fs;
use std::net::SocketAddr;
use std::process::Command;
use std::time::Duration;

use hawser::lockstep::{
    Invitation, LobbyAction, LobbyReply, LobbyRequest, MatchInfo, MatchSettings,
};
use hawser::{EventKind, PeerId, WireKind};

use crate::program::{Outcome, Server, command, run};
use crate::support::{Counterpart, Folder};

pub struct Host {
    pub server: Server,
    pub folder: Folder,
}

impl Host {
    pub fn start(flags: &[&str]) -> Self {
        Self::watch(command(&["serve"]).args(flags))
    }

    pub fn watch(serve: &mut Command) -> Self {
        let folder = Folder::new();
        serve.args(["-l0", "--metrics=0", "--replays", &folder.path("replays")]);
        Self { server: Server::watch(serve), folder }
    }

    pub fn visit(&self) -> (Counterpart, PeerId) {
        let client = Counterpart::new(WireKind::Native);
        let lobby =
            client.endpoint.connect_to_lobby(&self.server.port("lobby").to_string(), 0).unwrap();
        (client, lobby)
    }

    pub fn ask(&self, action: LobbyAction, name: &str, settings: MatchSettings) -> LobbyReply {
        let (mut client, lobby) = self.visit();
        let mut request = LobbyRequest::new(action, name);
        request.settings = settings;
        client.endpoint.send(&LobbyRequest::message(lobby, 0), &request.encode().unwrap()).unwrap();
        LobbyReply::parse(&client.expect(EventKind::Message).1).unwrap()
    }

    pub fn invite(&self, name: &str, settings: MatchSettings) -> Invitation {
        match self.ask(LobbyAction::JoinOrCreate, name, settings) {
            LobbyReply::Granted(invitation) => invitation,
            LobbyReply::Refused(_, text) => panic!("{text}"),
        }
    }

    pub fn join(&self, token: &[u8]) -> (Counterpart, PeerId) {
        let client = Counterpart::new(WireKind::Lockstep);
        let peer = client.endpoint.join_match("127.0.0.1", self.server.address.port(), token, 0);
        (client, peer.unwrap())
    }

    /// The only player of a match that has started.
    pub fn play(&self, name: &str, frames: u32) -> (Counterpart, PeerId) {
        let (mut client, peer) = self.join(&self.invite(name, quick_match(1, frames)).token);
        client.expect(EventKind::MatchStarted);
        (client, peer)
    }
}

/// More frames than any test waits for.
pub const ENDLESS: u32 = 1_000_000;

pub fn quick_match(seats: u32, frames: u32) -> MatchSettings {
    let mut settings = MatchSettings::new(seats);
    (settings.tick, settings.max_frames) = (Duration::from_millis(5), frames);
    settings
}

#[track_caller]
pub fn expect_info(client: &mut Counterpart, kind: EventKind) -> MatchInfo {
    MatchInfo::parse(&client.expect(kind).1).unwrap()
}

pub fn replays(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("replays")).unwrap();
    entries.map(|entry| entry.unwrap().path().to_str().unwrap().to_owned()).collect()
}

/// Matches of 40 frames, with time enough for a busy machine.
pub fn load(address: SocketAddr, flags: &[&str]) -> Outcome {
    run(&[&["load", &address.to_string(), "--tick=10ms", "-d400ms", "-t30s"], flags].concat())
}
