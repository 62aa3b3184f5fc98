//! TCP streams that open, stall and end when a target says so.

use std::collections::VecDeque;
use std::net::SocketAddr;

use crate::base::peer::PeerId;
use crate::base::reason::Reason;
use crate::base::stream::{Request, StreamEvent, StreamWire};
use crate::base::wire::Context;

#[derive(Default)]
pub struct Streams {
    /// Clients that are waiting to be accepted.
    pub knocking: Vec<SocketAddr>,
    pub open: Vec<Stream>,
}

#[derive(Default)]
pub struct Stream {
    peer: PeerId,
    /// Set until a dial has been answered, which the first bytes either way do.
    dialled: Option<SocketAddr>,
    /// Each of these comes in a read of its own.
    pub unread: VecDeque<Vec<u8>>,
    /// How much more the other end will take.
    pub room: usize,
    pub written: Vec<u8>,
    pub is_ending: bool,
}

impl Streams {
    pub fn serve(&mut self, wire: &mut dyn StreamWire, cx: &mut Context) {
        while let Some((peer, request)) = wire.poll_request() {
            match request {
                Request::Dial(address) => {
                    self.open.push(Stream { peer, dialled: Some(address), ..Stream::default() })
                }
                Request::Close => self.open.retain(|stream| stream.peer != peer),
                Request::Serve | Request::Finish => {}
            }
        }
        while let Some(stream) = self.open.iter_mut().find(|stream| stream.is_answered())
            && let Some(address) = stream.dialled.take()
        {
            let peer = stream.peer;
            self.open.retain(|other| other.peer != peer || other.dialled.is_none());
            wire.handle_event(cx, peer, StreamEvent::Connected(address));
        }
        self.open.retain_mut(|stream| stream.serve(wire, cx));
        let accepted = self.knocking.drain(..).filter_map(|from| wire.handle_accepted(cx, from));
        self.open.extend(accepted.map(|peer| Stream { peer, ..Stream::default() }));
    }
}

impl Stream {
    fn is_answered(&self) -> bool {
        self.dialled.is_some() && (self.room > 0 || !self.unread.is_empty())
    }

    /// Returns whether it is still open.
    fn serve(&mut self, wire: &mut dyn StreamWire, cx: &mut Context) -> bool {
        let peer = self.peer;

        while let count @ 1.. = wire.output(peer).len().min(self.room) {
            self.written.extend_from_slice(&wire.output(peer)[..count]);
            self.room -= count;
            wire.handle_event(cx, peer, StreamEvent::Sent(count));
        }
        while wire.wants_input(peer)
            && let Some(bytes) = self.unread.pop_front()
        {
            wire.handle_event(cx, peer, StreamEvent::Received(&bytes));
        }
        let has_ended = self.is_ending && self.unread.is_empty();
        if has_ended {
            let event = match self.dialled {
                Some(_) => StreamEvent::DialFailed(Reason::Refused.into()),
                None => StreamEvent::Closed(Reason::Reset.into()),
            };
            wire.handle_event(cx, peer, event);
        }
        !has_ended
    }
}
