//! A sidecar or a server that fails, and flags that do not fit a fleet.

use super::sidecar::Sidecar;
use super::{KEY_ANNOTATION, LOBBY, PORT_VARIABLE, Pod, finish, serve_beside};
use crate::lockstep::host::Host;
use crate::program::{Program, command, field};
use crate::support::Folder;

#[test]
fn a_server_waits_for_its_sidecar_and_is_ready_only_once_its_key_shows() {
    let sidecar = Sidecar::start(None);
    sidecar.cluster().is_down = true;
    sidecar.cluster().lost = Some("PUT /metadata/annotation");
    let mut host = Host::watch(&mut serve_beside(&sidecar, &[LOBBY, "--allocation-timeout=1s"]));
    host.server.logs("cannot report to Agones");
    sidecar.cluster().is_down = false;
    sidecar.let_it_look();
    assert_eq!(sidecar.count_of("POST /ready"), 0);

    sidecar.cluster().lost = Some("POST /ready");
    host.server.logs("no counter named rooms");
    host.server.logs("ready for allocations");
    sidecar.cluster().lost = None;
    let server = sidecar.until(|server| server.state == "Ready");
    assert_eq!(server.annotations[KEY_ANNOTATION], field(&host.server.announcement, "public_key"));
}

#[test]
fn a_sidecar_that_lags_is_not_told_twice_that_the_server_is_ready() {
    let sidecar = Sidecar::start(Some(5));
    sidecar.cluster().holds = Some("POST /ready");
    let _host = Host::watch(&mut serve_beside(&sidecar, &[LOBBY]));
    sidecar.until_held();
    // At least 5 s, after which any other call is taken for lost.
    (0..5).for_each(|_| sidecar.let_it_look());
    assert_eq!(sidecar.count_of("POST /ready"), 1);
}

#[test]
fn matches_go_on_without_the_sidecar_and_are_counted_when_it_is_back() {
    let mut pod = Pod::start(&[]);
    pod.sidecar.cluster().is_down = true;
    assert!(pod.allocate() && pod.allocate());
    let _player = pod.play("1");
    finish(pod.play("2"));
    pod.host.server.logs("cannot report to Agones");
    pod.host.server.metrics_with("hawser_rooms 1");
    pod.sidecar.cluster().is_down = false;
    pod.host.server.logs("reporting to Agones again");
    pod.sidecar.until(|server| server.count == 1);
}

#[cfg(target_os = "linux")]
#[test]
fn health_stops_while_the_io_thread_is_stuck() {
    use crate::lockstep::frozen_threads::Frozen;
    use crate::program::eventually;

    let between_turns = |host: &_| Frozen::new(host, "hawser-io");
    for freeze in [between_turns, Frozen::in_a_turn] {
        let mut pod = Pod::start(&[]);
        let _player = pod.play("1");
        let frozen = freeze(&pod.host);
        eventually(|| pod.host.server.get("/healthz").starts_with("HTTP/1.1 503").then_some(()));
        let reports = pod.sidecar.count_of("POST /health");
        std::thread::sleep(std::time::Duration::from_secs(2));
        // One may have been on its way.
        assert!(pod.sidecar.count_of("POST /health") <= reports + 1);
        pod.host.server.logs("the server is unhealthy: the ");
        drop(frozen);
        pod.host.server.logs("reporting to Agones again");
        pod.sidecar.let_it_look();
    }
}

#[test]
fn what_cannot_work_in_a_fleet_is_refused_with_the_remedy() {
    let (sidecar, folder) = (Sidecar::start(Some(5)), Folder::new());
    let (key, _) = folder.keygen("server.key");
    let port = &*sidecar.port.to_string();
    for (flags, port, cause) in [
        (&["serve", "--key-file", &key][..], port, "leave out --key-file"),
        (&["serve"], port, "add --token-key-file"),
        (&["serve", LOBBY], "", PORT_VARIABLE),
        (&["relay"], port, "outside a fleet"),
        (&["gateway", "--to", &format!("tcp://127.0.0.1:{port}")], port, "the game's server"),
    ] {
        let mut server = command(flags);
        server.args(["-l0", "--agones"]).env(PORT_VARIABLE, port);
        Program::start(&mut server).finish().fails_with(cause);
    }
    Host::watch(command(&["serve"]).env(PORT_VARIABLE, port)).server.logs("add --agones");
    assert!(sidecar.cluster().requests.is_empty());
}
