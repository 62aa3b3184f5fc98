//! Any native client can estimate its server's clock.

use hawser::testing::World;
use hawser::{Config, Error, PeerId};

use crate::support::*;

#[test]
fn the_estimate_is_there_on_connecting_and_stays_close() {
    for (jitter, loss, tolerance) in [(0, 0.0, ms(1)), (30, 0.1, ms(15))] {
        let mut world = World::new(0);
        let (server, address) = world.add(Config::default());
        server.listen("", 0).unwrap();
        world.advance(ms(123_456));
        let (client, _) = world.add(Config::default());
        let mut bad = link(0, 150, loss);
        bad.jitter = ms(jitter);
        client.set_link(Some(bad)).unwrap();
        let peer = client.connect("127.0.0.1", address.port()).unwrap();
        while client.stats().unwrap().peers == 0 {
            assert!(matches!(client.server_clock(peer), Err(Error::UnknownPeer(_))));
            world.advance(ms(1));
        }
        let error = || client.server_clock(peer).unwrap().abs_diff(server.clock().unwrap());
        assert!(error() < ms(1) + ms(jitter) * 4, "{:?} at once", error());
        for _ in 0..100 {
            world.advance(ms(3333));
            assert!(error() < tolerance, "{:?}", error());
        }
        assert_eq!(server.clock().unwrap() - client.clock().unwrap(), ms(123_456));
        assert!(server.server_clock(PeerId(1)).is_err());
    }
}
