//! Addresses that carry the server's key.

use crate::lockstep::host::Host;
use crate::program::{Server, field, ping, run};
use crate::support::Folder;

#[test]
fn ping_takes_the_address_that_a_server_prints_and_no_other_key() {
    let (server, (_, other)) = (Server::start(&[]), Folder::new().keygen("other.key"));
    let (address, port) = (field(&server.announcement, "connect"), server.address.port());
    ping(address, &[]).succeeds();
    ping(&format!("{port}#{}", field(&server.announcement, "public_key")), &[]).succeeds();
    ping(&format!("{port}#{other}"), &["--allow-unverified-server"])
        .fails_with(&format!("127.0.0.1:{port}: The server is not the one that was expected"));
    ping(address, &["--public-key", &other]).fails_with("differs");
    ping(address, &["--wire=datagram"]).fails_with("needs the native wire");
}

#[test]
fn load_plays_only_on_the_server_that_its_lobbys_address_names() {
    let (host, (_, other)) = (Host::start(&[]), Folder::new().keygen("other.key"));
    let load = |key: &str| {
        let lobby = format!("{}#{key}", host.server.port("lobby"));
        run(&["load", &lobby, "-r1", "--seats=1", "-d99ms", "-t30s", "--allow-unverified-server"])
    };
    load(&other).fails_with("1 of 1 bots");
    assert_eq!(host.server.metric("matches_started_total"), 0);
    load(field(&host.server.announcement, "public_key")).succeeds();
}

/// The public address is on the loopback of a network namespace, which has no way out.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs ip, nsenter and the right to make a network namespace"]
fn ping_says_how_to_reach_a_public_address() {
    use std::process::{Command, Stdio};

    use crate::program::Program;

    let in_namespace = |launcher: &[&str], args: &[&str]| {
        let mut command = Command::new(launcher[0]);
        command.args(&launcher[1..]).arg(env!("CARGO_BIN_EXE_hawser-cli")).args(args);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    };
    let setup = r#"ip link set lo up && ip address add 203.0.113.1 dev lo && exec "$@""#;
    let unshare = ["unshare", "--map-root-user", "--net", "sh", "-c", setup, "sh"];
    let server = Server::watch(&mut in_namespace(&unshare, &["echo", "-l203.0.113.1:0"]));
    let target = format!("--target={}", server.program.id());
    let ping = |args: &[&str]| {
        let nsenter = ["nsenter", &target, "--user", "--net", "--preserve-credentials"];
        Program::start(in_namespace(&nsenter, &["ping", "-c1", "-t30s"]).args(args)).finish()
    };
    let bare = server.address.to_string();
    ping(&[&bare]).fails_with(&format!("{bare}#KEY")).fails_with("--allow-unverified-server");
    ping(&[&bare, "--allow-unverified-server"]).succeeds();
    ping(&[field(&server.announcement, "connect")]).succeeds();
}
