//! A host sends to all its guests in one frame of its game, so their small packets share a packet of its leg.

use arrayvec::ArrayVec;

use crate::native::SAFE_RELAYED_SIZE;
use crate::native::codec::Reader;

/// In the place of a circuit's number, which is never 0.
const MARK: [u8; 2] = [0; 2];
/// The byte of length, and the circuit's number.
const ENTRY_OVERHEAD: usize = 3;
const MAX_PACKETS: usize = 16;

/// It is small enough for any path, as a leg does not discover its MTU.
#[derive(Default)]
pub struct Bundle {
    entries: ArrayVec<u8, { SAFE_RELAYED_SIZE - MARK.len() }>,
    circuits: ArrayVec<u16, MAX_PACKETS>,
}

impl Bundle {
    /// Says whether it has taken the packet. Two of one circuit never share, or a copy would be lost
    /// with its original.
    pub fn push(&mut self, circuit: u16, packet: &[u8]) -> bool {
        let Ok(length) = u8::try_from(packet.len()) else { return false };
        let has_room = ENTRY_OVERHEAD + packet.len() <= self.entries.remaining_capacity()
            && !self.circuits.contains(&circuit)
            && self.circuits.try_push(circuit).is_ok();
        if has_room {
            let [low, high] = circuit.to_le_bytes();
            self.entries.extend([length, low, high].iter().chain(packet).copied());
        }
        has_room
    }

    /// Gives what it holds to `send`, if anything. Returns how many packets that has refused.
    pub fn flush(&mut self, send: impl FnOnce([&[u8]; 2]) -> bool) -> u64 {
        let is_sent = match self.circuits.len() {
            0 => return 0,
            1 => send([&[], &self.entries[1..]]),
            _ => send([&MARK, &self.entries]),
        };
        let refused = if is_sent { 0 } else { self.circuits.len() as u64 };
        self.entries.clear();
        self.circuits.clear();
        refused
    }
}

/// The packets of a bundle, each behind its circuit's number. `None` if that is no whole bundle.
pub fn unbundle(sent: &[u8]) -> Option<ArrayVec<&[u8], MAX_PACKETS>> {
    let (mut entries, mut packets) = (Reader(sent.strip_prefix(&MARK)?), ArrayVec::new());
    while packets.is_empty() || !entries.is_empty() {
        let length = usize::from(entries.byte()?);
        packets.try_push(entries.bytes(size_of::<u16>() + length)?).ok()?;
    }
    Some(packets)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::collection::vec;

    use super::*;

    proptest::proptest! {
        #[test]
        fn bundles_split_into_the_packets_given_with_no_circuit_twice(
            given in vec((1..40u16, vec(0..3u8, 0..256)), 0..100),
        ) {
            let (mut bundle, mut sent) = (Bundle::default(), Vec::new());
            let mut send = |parts: [&[u8]; 2]| {
                sent.push(parts.concat());
                true
            };
            for (circuit, packet) in &given {
                if !bundle.push(*circuit, packet) {
                    bundle.flush(&mut send);
                    assert!(bundle.push(*circuit, packet));
                }
            }
            bundle.flush(&mut send);

            let mut split = Vec::new();
            for sent in &sent {
                let packets = unbundle(sent).map_or(vec![&sent[..]], |packets| packets.to_vec());
                let circuits: HashSet<_> = packets.iter().map(|packet| packet[0]).collect();
                assert!(circuits.len() == packets.len() && sent.len() <= SAFE_RELAYED_SIZE);
                split.extend(packets);
            }
            let labelled =
                given.iter().map(|(circuit, packet)| [&circuit.to_le_bytes()[..], packet].concat());
            assert!(split.into_iter().eq(labelled));
        }
    }

    #[test]
    fn a_bundle_that_is_empty_cut_short_or_too_long_is_none() {
        let of_empty_packets = |count| vec![0; MARK.len() + count * ENTRY_OVERHEAD];
        assert!(unbundle(&of_empty_packets(MAX_PACKETS)).is_some());
        let cut_short = [vec![0, 0, 255, 1, 5, 0, 7], vec![0, 0, 1, 5, 0, 7, 1]];
        for forged in [0, MAX_PACKETS + 1].map(of_empty_packets).iter().chain(&cut_short) {
            assert_eq!(unbundle(forged), None);
        }
    }
}
