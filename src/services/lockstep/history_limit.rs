//! Which room pays when all histories together pass their limit.
//!
//! The largest would often be an old and healthy match. So each history is charged to the networks of
//! its players, and a room is only as guilty as the least burdened of them.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};

use super::room::Room;

/// What one client can have to itself: an IPv4 address, or an IPv6 /48.
fn network(ip: IpAddr) -> IpAddr {
    match ip.to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 80 << 80).into(),
        ip => ip,
    }
}

/// The room of the most burdened network that grows fastest for each of its players. Rooms whose
/// matches are over go first.
#[cold]
pub fn worst_room(rooms: &[&Room]) -> Option<u64> {
    let mut charges = HashMap::<_, usize>::new();
    for room in rooms {
        let players = room.player_ips().count();
        for ip in room.player_ips() {
            *charges.entry(network(ip)).or_default() += room.history_size() / players;
        }
    }
    let guilt = |room: &&&Room| {
        let charge = room.player_ips().map(|ip| charges[&network(ip)]).min();
        let players = room.player_ips().count().max(1) as u64;
        (room.has_ended(), charge.unwrap_or(usize::MAX), room.history_rate() / players)
    };
    rooms.iter().filter(|room| room.has_started()).max_by_key(guilt).map(|room| room.id)
}
