//! The wires that anyone can speak: ack, command over UDP and TCP, datagram, stream and the lobby.

use super::lobby;
use super::rig::{self, ADDRESSES, Rig};
use super::script::Script;
use crate::{ByteOrder, ConnectOptions, Framing, WireKind};

const MAX_STEPS: usize = 600;
const COMMAND_HEADER_SIZE: usize = 10;

struct Scene {
    rig: Rig,
    /// The ack wire's last packet ids: ours, and the endpoint's.
    sent_id: u16,
    heard_id: u16,
}

pub fn run(mut script: Script<'_>) {
    use WireKind::*;
    let wire =
        script.pick(&[AckUdp, AckUdp, CommandTcp, CommandUdp, Datagram, Lockstep, Stream, Stream]);
    if wire == Lockstep {
        return lobby::run(script);
    }
    let (mut rig, is_abrupt) = (Rig::new(rig::config(wire, &mut script)), script.one_in(4));
    if script.one_in(3) {
        rig.dial(&mut script, ConnectOptions::default());
    } else {
        rig.listen();
    }

    let mut scene = Scene { rig, sent_id: 0, heard_id: 0 };
    script.steps(MAX_STEPS, |script| match (script.below(32), wire) {
        (0..8, _) => scene.pass_time(script),
        (8..14, _) => scene.rig.play(script),
        (14, _) => scene.rig.dial(script, ConnectOptions::default()),
        (_, CommandTcp | Stream) => scene.use_stream(script),
        (15..18, _) => scene.rig.deliver_again(script),
        _ => scene.send_datagram(script),
    });
    scene.rig.finish(is_abrupt);
}

impl Scene {
    fn pass_time(&mut self, script: &mut Script<'_>) {
        self.rig.run(script.span());
        let id = self.rig.sent.last().and_then(|sent| sent.bytes.first_chunk());
        self.heard_id = id.map_or(self.heard_id, |id| u16::from_le_bytes(*id));
        for stream in &mut self.rig.machine.lock().streams.open {
            match self.rig.config.wire {
                WireKind::Stream => stream.written.clear(),
                _ => while take_command(&mut stream.written).is_some() {},
            }
        }
    }

    fn send_datagram(&mut self, script: &mut Script<'_>) {
        let header = match self.rig.config.wire {
            WireKind::AckUdp => self.ack_header(script),
            WireKind::CommandUdp => script.array::<8>().to_vec(),
            _ => Vec::new(),
        };
        let body = if script.one_in(4) { vec![0] } else { script.filler(2000) };
        let from = if script.one_in(3) { script.pick(&ADDRESSES) } else { ADDRESSES[0] };
        self.rig.deliver(from, script.garble([header, body].concat()));
    }

    fn ack_header(&mut self, script: &mut Script<'_>) -> Vec<u8> {
        self.sent_id = script.near(self.sent_id.wrapping_add(1)) as u16;
        let (ack_id, bits) = match script.below(8) {
            0..4 => (script.near(self.heard_id) as u16, [0xff; 4]),
            4..7 => (script.near(self.heard_id) as u16, script.array()),
            _ => (script.pick(&[0, u16::MAX]), [0; 4]),
        };
        let (msg_id, player) = (script.pick(&[1, 2, u16::MAX]), script.pick(&[1u32, 1, 0, 2]));
        let ids = [self.sent_id, ack_id].map(u16::to_le_bytes);
        [ids.as_flattened(), &bits, &msg_id.to_le_bytes(), &player.to_le_bytes()].concat()
    }

    fn use_stream(&mut self, script: &mut Script<'_>) {
        let frame = self.frame(script);
        let streams = &mut self.rig.machine.lock().streams;
        match (script.below(16), script.recent(&mut streams.open)) {
            (0..9, Some(stream)) => {
                let cut = script.number() as usize % (frame.len() + 1);
                let parts = [&frame[..cut], &frame[cut..]];
                stream.unread.extend(parts.iter().filter(|p| !p.is_empty()).map(|p| p.to_vec()));
            }
            (9..15, Some(stream)) => stream.room += script.pick(&[100_000, 1000, 7]),
            (15, Some(stream)) if script.one_in(2) => stream.is_finishing = true,
            (15, Some(stream)) => stream.is_ending = true,
            _ => streams.knocking.push(script.pick(&ADDRESSES)),
        }
    }

    /// Usually a sound one.
    fn frame(&self, script: &mut Script<'_>) -> Vec<u8> {
        let mut frame = script.filler(8000);
        match self.rig.config.tcp_framing() {
            Framing::None => {}
            Framing::Delimiter(delimiter) => frame.extend(delimiter),
            Framing::LengthField(field) => {
                frame.splice(..0, vec![1; field.shortest_frame()]);
                frame[..field.magic.len()].copy_from_slice(&field.magic);
                let length = script.near((frame.len() as i64 - field.frame_size(0)) as u64);
                let place = &mut frame[field.place()];
                place.copy_from_slice(&length.to_le_bytes()[..field.width as usize]);
                if field.order == ByteOrder::BigEndian {
                    place.reverse();
                }
            }
        }
        script.garble(frame)
    }
}

/// Takes a whole command off the front of what the endpoint wrote.
fn take_command(written: &mut Vec<u8>) -> Option<()> {
    let length = usize::from(u16::from_le_bytes(*written.first_chunk()?));
    assert!(length >= COMMAND_HEADER_SIZE, "the endpoint wrote an impossible length");
    (written.len() >= length).then(|| drop(written.drain(..length)))
}
