//! Clients that come and go leave nothing behind.

use std::net::SocketAddr;
use std::ops::Range;
use std::sync::Arc;

use hawser::{Config, Endpoint, EventKind, Events, Message, WireKind};

use crate::support::*;

/// Each comes from an address of its own, sends a message and leaves.
fn visit(served: &mut Served, client: &(Arc<Endpoint>, SocketAddr), numbers: Range<u32>) {
    let ((client, home), mut events) = (client, Events::new());
    for number in numbers {
        served.world.move_to(*home, stranger(number));
        client.set_uuid(number + 1).unwrap();
        let peer = served.dial(client, number.into());
        client.send(&Message::to(peer), b"ahoy").unwrap();
        served.world.advance(ms(500));
        client.disconnect(peer).unwrap();
        served.world.advance(ms(2500));
        assert_eq!(count(&served.server, &mut events, EventKind::Message), 1);
        client.poll(&mut events).unwrap();
    }
}

#[test]
fn seven_hundred_visits_leave_the_heap_as_it_was() {
    for wire in [WireKind::Native, WireKind::Lockstep].into_iter().chain(OLD_UDP_WIRES) {
        let mut served = Served::new(config(wire, |_| {}));
        let client = served.world.add(Config::new(wire));
        // Long enough for tokens to expire, and for silent peers to be forgotten.
        visit(&mut served, &client, 0..300);
        let growth = allocation_counter::measure(|| visit(&mut served, &client, 300..1000));
        // A host remembers which rooms are over, up to a limit.
        let allowed = if wire == WireKind::Lockstep { 700 * 48 } else { 8 * KIB };
        assert!(growth.bytes_current < allowed as i64, "{wire} kept {}", growth.bytes_current);
    }
}
