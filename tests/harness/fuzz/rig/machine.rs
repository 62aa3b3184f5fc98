//! A machine with no sockets, whose clock and traffic are in a target's hands.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::streams::Streams;
use super::{Datagram, REACHABLE};
use crate::base::datagrams::{Arrived, Datagrams, Path};
use crate::base::files::Piece;
use crate::base::peer::PeerId;
use crate::base::reason::Reason;
use crate::base::routes::Routes;
use crate::base::stream::StreamWire;
use crate::base::time::Time;
use crate::base::wire::Context;
use crate::runtime::platform::{Platform, Received, Resolved};

/// The one name that resolves, to all of [`REACHABLE`].
pub const KNOWN_NAME: &str = "known.test";

#[derive(Default)]
pub struct Machine {
    pub now: Time,
    pub has_lost_routes: bool,
    pub arriving: Vec<Datagram>,
    pub leaving: Vec<Datagram>,
    pub streams: Streams,
    /// Replay files, by room.
    pub replays: BTreeMap<u64, Vec<u8>>,
    resolved: VecDeque<Resolved>,
}

impl Routes for Arc<Mutex<Machine>> {
    fn has_route(&self, _: SocketAddr) -> bool {
        !self.lock().has_lost_routes
    }
}

impl Platform for Arc<Mutex<Machine>> {
    fn now(&self) -> Time {
        self.lock().now
    }

    fn unix_time(&self) -> Duration {
        Duration::from_secs(1_800_000_000) + (self.now() - Time::START)
    }

    fn listen(&mut self, address: SocketAddr) -> io::Result<SocketAddr> {
        Ok(address)
    }

    fn resolve(&mut self, peer: PeerId, name: &str, port: u16) {
        let found = match name.parse() {
            Ok(ip) => Ok(vec![SocketAddr::new(ip, port)]),
            Err(_) if name == KNOWN_NAME => Ok(REACHABLE.to_vec()),
            Err(_) => Err(Reason::NameNotResolved.into()),
        };
        self.lock().resolved.push_back((peer, found));
    }

    fn poll_resolved(&mut self) -> Option<Resolved> {
        self.lock().resolved.pop_front()
    }

    fn receive(&mut self, handle: &mut dyn FnMut(&mut [Arrived<'_>])) -> Received {
        let mut arriving = std::mem::take(&mut self.lock().arriving);
        let mut arrived: Vec<_> = arriving
            .iter_mut()
            .map(|Datagram { remote, bytes }| Arrived { path: Path::to(*remote), bytes })
            .collect();
        arrived.chunks_mut(Arrived::BATCH).for_each(handle);
        Received { datagrams: arrived.len(), has_more: false }
    }

    fn send(&mut self, datagrams: &Datagrams) -> u64 {
        for (path, bytes) in datagrams.iter() {
            self.lock().leaving.push(Datagram { remote: path.remote, bytes: bytes.to_vec() });
        }
        0
    }

    fn serve_streams(&mut self, wire: &mut dyn StreamWire, cx: &mut Context) {
        self.lock().streams.serve(wire, cx);
    }

    fn start_recording(&mut self, _: PathBuf) -> io::Result<()> {
        Ok(())
    }

    fn write_files(&mut self, pieces: &mut Vec<Piece>) {
        for piece in pieces.drain(..) {
            self.lock().replays.entry(piece.file).or_default().extend(piece.bytes);
        }
    }
}
