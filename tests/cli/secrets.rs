//! No key, token or seat secret reaches a log: not the command line's, nor one that a game writes
//! with `Debug` or `Display`.

use std::fmt::Debug;
use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hawser::lockstep::{LobbyAction, LobbyReply, LobbyRequest};
use hawser::{Config, ConnectOptions, Endpoint, EventKind, Events, SecretKey, WireKind};

use crate::lockstep::host::{Host, load, quick_match};
use crate::program::{Outcome, Program, Server, command, eventually, run};
use crate::support::{Folder, silent_port};

/// Fails if `text` has any eight bytes of the secret, in any usual notation.
#[track_caller]
fn assert_hidden(secret: &[u8], text: &str) {
    let dense: String = text.split_whitespace().collect();
    for part in secret.windows(8) {
        let list = format!("{part:?}").replace([' ', '[', ']'], "");
        let digits = hex::encode(part);
        for form in [list, digits.to_uppercase(), digits, STANDARD.encode(&part[..6])] {
            assert!(!dense.contains(&form), "{form} is in {text}");
        }
    }
}

/// The part after the server's public key.
fn sealed(token: &[u8]) -> &[u8] {
    &token[4 + 32..]
}

/// The files of a server's two keys and of a token for it, and what each holds.
struct Secrets {
    _folder: Folder,
    files: [String; 3],
    texts: [String; 3],
}

impl Secrets {
    fn new() -> Self {
        let folder = Folder::new();
        let files = [folder.keygen("a").0, folder.keygen("b").0, folder.path("c")];
        let keys = ["--key-file", &files[0], "--token-key-file", &files[1]];
        run(&[&["token", "--player-id=1", "-o", &files[2]][..], &keys].concat()).succeeds();
        let texts = files.each_ref().map(|file| fs::read_to_string(file).unwrap().trim().into());
        Self { _folder: folder, files, texts }
    }

    fn key_flags(&self) -> [&str; 4] {
        ["--key-file", &self.files[0], "--token-key-file", &self.files[1]]
    }

    #[track_caller]
    fn assert_not_in(&self, Outcome { stdout, stderr, .. }: &Outcome) {
        let ([key, token_key, token], output) = (&self.texts, format!("{stdout}{stderr}"));
        assert_hidden(&hex::decode(key).unwrap(), &output);
        assert_hidden(&hex::decode(token_key).unwrap(), &output);
        assert_hidden(sealed(&STANDARD.decode(token).unwrap()), &output);
    }
}

#[test]
fn a_secret_in_the_wrong_place_is_not_quoted() {
    let (secrets, (_socket, address)) = (Secrets::new(), silent_port());
    let key = &secrets.files[0];
    for text in &secrets.texts {
        let mistyped = format!("{text}g");
        for args in [
            &["serve", "-l0", "--key-file", text][..],
            &["serve", "-l0", "--log-format=json", "--key-file", key, "--token-key-file", text],
            &["echo", "-l0", "--key-file", &text[..text.len() - 1]],
            &["ping", &address, "--token-file", text],
            &["ping", &address, "--public-key", &mistyped],
            &["ping", &address, text],
            &["replay", "verify", text],
        ] {
            secrets.assert_not_in(&run(args).fails_with("<secret>"));
        }
    }
}

#[test]
fn the_help_does_not_show_a_secret_in_the_environment() {
    let secrets = Secrets::new();
    let mut help = command(&["serve", "--help"]);
    help.env("HAWSER_KEY_FILE", &secrets.texts[0]).env("HAWSER_TOKEN_KEY_FILE", &secrets.texts[1]);
    let outcome = Program::start(&mut help).finish();
    secrets.assert_not_in(&outcome);
    assert!(outcome.succeeds().contains("HAWSER_TOKEN_KEY_FILE=<secret>"));
}

#[test]
fn a_secret_in_the_wrong_file_is_not_quoted() {
    let (secrets, (_socket, address)) = (Secrets::new(), silent_port());
    let [key, _, token] = &secrets.files;
    for args in [
        &["serve", "-l0", "--key-file", token][..],
        &["ping", &address, "--token-file", key],
        &["replay", "describe", key],
    ] {
        secrets.assert_not_in(&run(args).fails_with("error"));
    }
}

#[test]
fn the_fullest_log_of_a_token_that_is_used_twice_has_no_secret() {
    let secrets = Secrets::new();
    let server = Server::start(&[&["--verbose"][..], &secrets.key_flags()].concat());
    for code in [0, 1] {
        let outcome = server.ping(&["--verbose", "--token-file", &secrets.files[2]]);
        assert_eq!(outcome.code, Some(code));
        secrets.assert_not_in(&outcome);
    }
    secrets.assert_not_in(&server.program.kill());
}

#[test]
fn the_fullest_log_the_metrics_and_the_replay_of_a_match_have_no_secret() {
    let secrets = Secrets::new();
    let flags = [&["--verbose"][..], &secrets.key_flags()].concat();
    let mut host = Host::start(&[&flags[..], &["--lobby=0"]].concat());
    let invitation = host.invite("room", quick_match(1, 5));
    let _player = host.join(&invitation.token);
    host.server.logs("recording saved");
    let replay = fs::read(&crate::lockstep::host::replays(&host.folder)[0]).unwrap();
    let bots = load(host.server.address, &[&flags[..], &["--rooms=1", "--seats=1"]].concat());
    secrets.assert_not_in(&bots);
    bots.succeeds();

    let metrics = host.server.get("/metrics");
    let mut all = host.server.program.kill();
    all.stdout += &format!("{metrics}{replay:?}");
    secrets.assert_not_in(&all);
    for secret in [&invitation.secret, sealed(&invitation.token)] {
        assert_hidden(secret, &format!("{}{}", all.stdout, all.stderr));
    }
}

/// What `{:?}` would show, which is nothing for a type that cannot be shown.
struct Logged<'a, T>(&'a T);

impl<T: Debug> Logged<'_, T> {
    fn text(&self) -> String {
        format!("{:?}", self.0)
    }
}

/// The method above wins wherever it applies.
trait Unloggable {
    fn text(&self) -> String {
        String::new()
    }
}

impl<T> Unloggable for Logged<'_, T> {}

macro_rules! logged {
    ($($value:expr),*) => { [$(Logged(&$value).text()),*].concat() };
}

#[test]
fn settings_and_errors_show_no_key() {
    let (key, mut config) = (SecretKey::generate().unwrap(), Config::new(WireKind::AckUdp));
    (config.secret_key, config.token_key) = (Some(key.clone()), Some(key.clone()));
    let refusal = Endpoint::new(config.clone()).err().unwrap();
    let slip = (key.export_text() + "0").parse::<SecretKey>().unwrap_err();
    let text = logged!(key, config, refusal, slip) + &format!("{refusal}{slip}");
    assert!(text.contains("token_key: Some("), "{text}");
    assert_hidden(key.as_bytes(), &text);
}

#[test]
fn events_invitations_options_and_errors_show_no_token_or_seat_secret() {
    let host = Host::start(&[]);
    let (client, lobby) = host.visit();
    let (client, mut events) = (client.endpoint, Events::new());
    let mut request = LobbyRequest::new(LobbyAction::Create, "room");
    client.send(&LobbyRequest::message(lobby, 0), &request.encode().unwrap()).unwrap();
    let reply = eventually(|| {
        client.poll(&mut events).unwrap();
        let (_, data) = events.iter().find(|(event, _)| event.kind == EventKind::Message)?;
        Some(LobbyReply::parse(data).unwrap())
    });
    let LobbyReply::Granted(invitation) = &reply else { panic!("the room was refused") };
    request.secret = invitation.secret;
    let mut options = ConnectOptions::default();
    options.token = Some(invitation.token[1..].to_vec());
    let native = Endpoint::new(Config::default()).unwrap();
    let error = native.connect_with("127.0.0.1", invitation.port, options.clone()).unwrap_err();

    let text = logged!(events, reply, invitation, request, options, error) + &error.to_string();
    assert!(text.contains("kind: Message"), "{text}");
    assert_hidden(&invitation.secret, &text);
    assert_hidden(sealed(&invitation.token), &text);
}
