//! What a download gets of a slow link on each carrier, and how long small messages wait beside it.
//! There is no target but that all of those arrive.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use hawser::{CarrierChoice, Message};

use crate::game::{BULK_CHANNEL, Game};
use crate::network::{Network, SERVER};
use crate::{ms, report};

const WARM_UP: Duration = Duration::from_secs(2);
const LENGTH: Duration = Duration::from_secs(10);
const CHUNK: [u8; 16 << 10] = [0; 16 << 10];
/// Several times what the link holds, so that the sender never runs dry.
const BACKLOG: usize = 1 << 20;

#[test]
#[ignore = "needs namespaces"]
fn small_messages_arrive_beside_a_download_at_10_mbit() {
    for loss in [0.0, 0.02] {
        report([Some(CarrierChoice::Udp), Some(CarrierChoice::WebSocket), None], |carrier| {
            let network =
                Network::new(|link| (link.bits_per_second, link.loss) = (Some(10_000_000), loss));
            let figures =
                carrier.map_or_else(|| by_bare_tcp(&network), |it| by_hawser(&network, it));
            format!("{}% lost, {figures}", loss * 100.0)
        });
    }
}

fn by_hawser(network: &Network, carrier: CarrierChoice) -> String {
    let mut game = Game::dial(network, |config| config.carrier = carrier);
    game.wait_until_in();
    let (bulk, mut sent) = (Message::to(game.server.peer.unwrap()).channel(BULK_CHANNEL), 0);
    let mut download = |length| {
        let (start, before) = (Instant::now(), game.client.bulk_bytes);
        game.client.delays.clear();
        game.play_until(2 * length, |game| {
            while sent < game.client.bulk_bytes + BACKLOG {
                game.server.endpoint().send(&bulk, &CHUNK).unwrap();
                sent += CHUNK.len();
            }
            start.elapsed() >= length
        });
        game.client.bulk_bytes - before
    };
    download(WARM_UP);
    let rate = rate(download(LENGTH));
    game.finish();
    let delays = &mut game.client.delays;
    delays.sort();
    let [median, p99] = [50, 99].map(|percent| ms(delays[delays.len() * percent / 100]));
    format!("{carrier:?}: {rate}; small messages take {median} (median), {p99} (99th)")
}

/// What the kernel's TCP gets by itself.
fn by_bare_tcp(network: &Network) -> String {
    network.server.enter();
    let control = std::fs::read_to_string("/proc/sys/net/ipv4/tcp_congestion_control").unwrap();
    let listener = TcpListener::bind((SERVER, 0)).unwrap();
    network.client.enter();
    let mut receiver = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let mut sender = listener.accept().unwrap().0;
    sender.set_write_timeout(Some(LENGTH)).unwrap();
    receiver.set_read_timeout(Some(LENGTH)).unwrap();
    std::thread::spawn(move || while sender.write_all(&CHUNK).is_ok() {});
    let mut download = |length| {
        let (start, mut buffer, mut bytes) = (Instant::now(), CHUNK, 0);
        while start.elapsed() < length {
            bytes += receiver.read(&mut buffer).unwrap();
        }
        bytes
    };
    download(WARM_UP);
    format!("bare TCP ({}): {}", control.trim(), rate(download(LENGTH)))
}

fn rate(bytes: usize) -> String {
    format!("{:.1} Mbit/s", bytes as f64 * 8e-6 / LENGTH.as_secs_f64())
}
