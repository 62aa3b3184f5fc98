//! Pinned keys and connect tokens.

use hawser::testing::World;
use hawser::{Config, ConnectOptions, Error, EventKind, PeerId, Reason, SecretKey, TokenRequest};

use crate::support::*;

fn key(byte: u8) -> SecretKey {
    SecretKey::from_bytes([byte; 32])
}

struct Realm {
    world: World,
    server: Node,
}

impl Realm {
    fn new(token_key: Option<SecretKey>) -> Self {
        let mut world = World::new(0);
        let mut config = Config::default();
        (config.secret_key, config.token_key, config.server_id, config.max_peers) =
            (Some(key(1)), token_key, 5, 2);
        Self { server: Node::server(&mut world, config), world }
    }

    fn token(
        &mut self,
        token_key: &SecretKey,
        edit: impl FnOnce(&mut TokenRequest),
    ) -> ConnectOptions {
        let mut request = TokenRequest::new(key(1).public_key(), 1 << 40);
        request.server_id = 5;
        edit(&mut request);
        with(|options: &mut ConnectOptions| {
            options.token = Some(self.world.issue(&request, token_key))
        })
    }

    fn visit(&mut self, options: ConnectOptions) -> Node {
        let mut client = Node::new(&mut self.world, Config::default());
        client.dial(&self.server, options);
        run(&self.world, &mut [&mut client, &mut self.server], ms(5));
        assert_eq!(client.seen.len(), 1);
        client
    }
}

#[test]
fn a_pinned_client_reveals_nothing_to_another_server() {
    let mut realm = Realm::new(None);
    let pin = |byte| {
        with(|options: &mut ConnectOptions| options.server_key = Some(key(byte).public_key()))
    };
    let foreign_token = realm.token(&key(2), |request| request.server_key = key(9).public_key());
    for options in [pin(9), foreign_token] {
        realm.world.capture();
        assert_eq!(realm.visit(options).reasons(), [Reason::ServerKeyMismatch]);
        assert_eq!(realm.world.capture().len(), 2, "only the hello and the welcome");
    }
    assert_eq!(realm.visit(pin(1)).reasons(), []);
}

#[test]
fn a_newcomer_never_gets_the_connection_id_of_another() {
    // The server remembers a handshake for 30 s, also after its connection has ended.
    for (pause, leaves) in [(ms(5), false), (ms(5), true), (ms(31_000), false)] {
        let mut world = World::new(0);
        world.limit_ids(16);
        let mut server = Node::server(&mut world, Config::default());
        for _ in 0..12 {
            let mut client = Node::new(&mut world, Config::default());
            let peer = client.dial(&server, ConnectOptions::default());
            run(&world, &mut [&mut client, &mut server], ms(5));
            assert_eq!(client.kinds(), [EventKind::Connected], "{pause:?}, {leaves}");
            if leaves {
                client.disconnect(peer).unwrap();
            }
            world.advance(pause);
        }
    }
}

#[test]
fn a_token_admits_its_player_once() {
    let mut realm = Realm::new(Some(key(2)));
    let mut options = realm.token(&key(2), |request| request.data = vec![7; 256]);
    options.payload = vec![8; 512];
    realm.world.capture();
    assert_eq!(realm.visit(options.clone()).reasons(), []);
    assert!(realm.world.capture().iter().all(|packet| packet.bytes.len() <= 1200));
    let info = realm.server.peer_info(PeerId(1)).unwrap();
    assert_eq!((info.player_id, info.token_data), (1 << 40, Some(vec![7; 256])));
    assert_eq!(realm.visit(options).reasons(), [Reason::TokenUsed]);
}

#[test]
fn each_bad_token_has_its_reason() {
    let mut realm = Realm::new(Some(key(2)));
    let good = realm.token(&key(2), |_| {});
    let mut altered = good.clone();
    *altered.token.as_mut().unwrap().last_mut().unwrap() ^= 1;
    let mut redirected = realm.token(&key(2), |request| request.server_key = key(9).public_key());
    redirected.token.as_mut().unwrap()[4..36].copy_from_slice(&key(1).public_key().0);
    for (options, reason) in [
        (ConnectOptions::default(), Reason::TokenRequired),
        (altered, Reason::TokenInvalid),
        (realm.token(&key(3), |_| {}), Reason::TokenInvalid),
        (realm.token(&key(2), |request| request.server_id = 6), Reason::TokenWrongServer),
        (redirected, Reason::TokenWrongServer),
    ] {
        assert_eq!(realm.visit(options).reasons(), [reason]);
    }
    realm.world.advance(ms(61_000));
    assert_eq!(realm.visit(good.clone()).reasons(), [Reason::TokenExpired]);
    assert_eq!(realm.server.seen.len(), 0);
    let refusals = realm.server.refusals().unwrap();
    assert_eq!(
        Vec::from_iter(refusals.iter().map(|refusals| (refusals.reason, refusals.count))),
        [
            (Reason::TokenRequired, 1),
            (Reason::TokenInvalid, 2),
            (Reason::TokenWrongServer, 2),
            (Reason::TokenExpired, 1)
        ]
    );
    assert_eq!(Realm::new(None).visit(good).reasons(), [Reason::TokenInvalid]);
}

#[test]
fn setting_the_servers_clock_back_does_not_revive_a_used_token() {
    let mut realm = Realm::new(Some(key(2)));
    let options = realm.token(&key(2), |_| {});
    assert_eq!(realm.visit(options.clone()).reasons(), []);
    realm.world.advance(ms(61_000));
    assert_eq!(realm.visit(options.clone()).reasons(), [Reason::TokenExpired]);
    realm.world.set_calendar_back(ms(60_000));
    assert_eq!(realm.visit(options).reasons(), [Reason::TokenExpired]);
}

#[test]
fn fresh_tokens_work_as_soon_as_a_fast_clock_is_put_right() {
    let mut realm = Realm::new(Some(key(2)));
    for _ in 0..2 {
        let options = realm.token(&key(2), |_| {});
        assert_eq!(realm.visit(options).reasons(), []);
        realm.world.advance(ms(61_000));
    }
    realm.world.set_calendar_back(ms(3_600_000));
    let options = realm.token(&key(2), |_| {});
    assert_eq!(realm.visit(options).reasons(), []);
}

#[test]
fn a_new_token_for_the_same_player_replaces_the_old_connection_even_on_a_full_server() {
    let mut realm = Realm::new(Some(key(2)));
    let [mut old, _other, new] = [1, 2, 1].map(|player| {
        let options = realm.token(&key(2), |request| request.player_id = player);
        realm.visit(options)
    });
    old.collect();
    assert_eq!((old.reasons(), new.reasons()), (vec![Reason::Replaced], vec![]));
    let kinds: Vec<_> =
        realm.server.seen[2..].iter().map(|seen| (seen.event.kind, seen.event.peer.0)).collect();
    assert_eq!(kinds, [(EventKind::Disconnected, 1), (EventKind::Connected, 3)]);
}

#[test]
fn what_is_not_a_token_is_refused_by_the_call_with_its_cause() {
    let mut realm = Realm::new(None);
    let good = realm.token(&key(2), |_| {}).token.unwrap();
    let newer = [b"HWT\x02", &good[4..]].concat();
    for (token, cause) in
        [(&b"SFdUAQ=="[..], "not a Hawser token"), (&good[..20], "cut short"), (&newer, "newer")]
    {
        let options = with(|options: &mut ConnectOptions| options.token = Some(token.to_vec()));
        let result = realm.server.connect_with("127.0.0.1", 1, options);
        assert!(matches!(result, Err(Error::InvalidArgument(text)) if text.contains(cause)));
    }
}

#[test]
fn a_public_key_is_refused_as_the_token_key() {
    let public = SecretKey::from_bytes(key(1).public_key().0);
    let mut config = Config::default();
    (config.secret_key, config.token_key) = (Some(key(1)), Some(public.clone()));
    let request = TokenRequest::new(key(1).public_key(), 1);
    for error in [hawser::Endpoint::new(config).err(), request.issue(&public).err()] {
        assert!(error.unwrap().to_string().contains("anyone could make tokens"));
    }
}
