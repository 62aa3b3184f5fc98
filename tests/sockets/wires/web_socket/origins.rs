//! Which web pages may reach a server on the player's own machine.

use hawser::{CarrierChoice, Endpoint, Error, Reason};

use super::{Game, LOOPBACK, REQUEST, choosing, dial, status};
use crate::support::*;

fn status_for(port: u16, origin: &str) -> u16 {
    status(&dial(port), format!("{REQUEST}Origin: {origin}\r\n\r\n").as_bytes())
}

fn allowing(typed: &str) -> hawser::Config {
    let mut config = choosing(CarrierChoice::WebSocket);
    config.allowed_origins = vec![typed.to_owned()];
    config
}

#[test]
fn by_default_only_local_pages_get_in() {
    let mut game = Game::new(|_| {});
    for origin in [
        "http://localhost",
        "https://localhost:8443",
        "http://game.localhost:3000",
        "http://127.0.0.1:8080",
        "http://[::1]:8080",
        "http://192.168.1.20:8080",
    ] {
        assert_eq!(status_for(game.port, origin), 101, "{origin}");
    }
    let foreign = [
        "https://example.com",
        "http://localhost.example.com",
        "http://notlocalhost",
        "http://127.0.0.1.example.com",
        "http://localhost@example.com",
        "http://localhost:80@example.com",
        "http://example.com/localhost",
        "http://example.com#.localhost",
        "http://203.0.113.7",
        "http://[2001:db8::1]",
        "http://localhost\r\nOrigin: https://example.com",
        "localhost",
        "file://",
        "null",
        "",
    ];
    for origin in foreign {
        assert_eq!(status_for(game.port, origin), 403, "{origin}");
    }
    game.play();
    assert_eq!(game.refusals(), [(Reason::OriginRefused, foreign.len() as u64)]);
}

#[test]
fn an_origin_may_be_listed_as_people_type_it() {
    for typed in [
        "https://play.example.com",
        "HTTPS://Play.Example.COM",
        "https://play.example.com/",
        "https://play.example.com/game/index.html?room=4#top",
        "https://play.example.com:443",
        " https://play.example.com\r\n",
        "\u{feff}https://play.example.com\u{a0}",
        "https://other.example.com,https://play.example.com",
        "https://other.example.com, https://play.example.com,",
        "https://other.example.com; https://play.example.com",
    ] {
        let (_server, port) = Node::listening(allowing(typed), LOOPBACK);
        assert_eq!(status_for(port, "https://play.example.com"), 101, "{typed:?}");
        for other in [
            "http://play.example.com",
            "https://play.example.com:8443",
            "https://play.example.com.example.net",
            "https://replay.example.com",
            "https://example.com",
            "null",
        ] {
            assert_eq!(status_for(port, other), 403, "{other} under {typed:?}");
        }
    }
}

#[test]
fn a_star_admits_every_page_and_null_only_files() {
    for (typed, statuses) in [("*", [101, 101]), ("null", [101, 403]), ("", [403, 403])] {
        let (_server, port) = Node::listening(allowing(typed), LOOPBACK);
        assert_eq!(["null", "https://example.com"].map(|it| status_for(port, it)), statuses);
    }
}

#[test]
fn an_entry_that_could_match_no_page_is_refused_by_name() {
    for typed in [
        "play.example.com",
        "play.example.com:8080",
        "https://*.example.com",
        "https://",
        "https://bücher.example",
        "wss://play.example.com",
    ] {
        let error = Endpoint::new(allowing(typed)).err();
        let is_named =
            |text: &str| text.contains(typed) && text.contains("https://play.example.com");
        assert!(matches!(&error, Some(Error::InvalidArgument(text)) if is_named(text)), "{typed}");
    }
}
