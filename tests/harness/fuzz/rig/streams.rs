//! TCP streams that open, stall and end when a target says so.

use std::collections::VecDeque;
use std::net::SocketAddr;

use crate::base::datagrams::Path;
use crate::base::reason::Reason;
use crate::base::stream::{Request, StreamEvent, StreamId, StreamWire};
use crate::base::wire::Context;

#[derive(Default)]
pub struct Streams {
    /// Clients that are waiting to be accepted.
    pub knocking: Vec<SocketAddr>,
    pub open: Vec<Stream>,
}

#[derive(Default)]
pub struct Stream {
    id: StreamId,
    /// Set until a dial has been answered, which the first bytes either way do.
    dialled: Option<SocketAddr>,
    /// Each of these comes in a read of its own.
    pub unread: VecDeque<Vec<u8>>,
    /// How much more the other end will take.
    pub room: usize,
    pub written: Vec<u8>,
    pub is_ending: bool,
    /// The other end sends no more than `unread`.
    pub is_finishing: bool,
    has_finished: bool,
}

impl Streams {
    pub fn serve(&mut self, wire: &mut dyn StreamWire, cx: &mut Context) {
        while let Some((id, request)) = wire.poll_request() {
            match request {
                Request::Dial(address) => {
                    self.open.push(Stream { id, dialled: Some(address), ..Stream::default() })
                }
                Request::Close | Request::Reset => self.open.retain(|stream| stream.id != id),
                Request::Serve | Request::Finish => {}
            }
        }
        while let Some(stream) = self.open.iter_mut().find(|stream| stream.is_answered())
            && let Some(address) = stream.dialled.take()
        {
            let id = stream.id;
            self.open.retain(|other| other.id != id || other.dialled.is_none());
            wire.handle_event(cx, id, StreamEvent::Connected(address));
        }
        self.open.retain_mut(|stream| stream.serve(wire, cx));
        let accepted =
            self.knocking.drain(..).filter_map(|from| wire.handle_accepted(cx, Path::to(from)));
        self.open.extend(accepted.map(|id| Stream { id, ..Stream::default() }));
    }
}

impl Stream {
    fn is_answered(&self) -> bool {
        self.dialled.is_some() && (self.room > 0 || !self.unread.is_empty())
    }

    /// Returns whether it is still open.
    fn serve(&mut self, wire: &mut dyn StreamWire, cx: &mut Context) -> bool {
        let id = self.id;

        while let count @ 1.. = wire.output(id).len().min(self.room) {
            self.written.extend_from_slice(&wire.output(id)[..count]);
            self.room -= count;
            wire.handle_event(cx, id, StreamEvent::Sent(count));
        }
        if self.has_finished {
            self.unread.clear();
        }
        while wire.wants_input(id)
            && let Some(bytes) = self.unread.pop_front()
        {
            wire.handle_event(cx, id, StreamEvent::Received(&bytes));
        }
        let is_at_end = self.is_finishing && self.dialled.is_none() && self.unread.is_empty();
        if is_at_end && wire.wants_input(id) && !std::mem::replace(&mut self.has_finished, true) {
            self.is_ending |= !wire.handle_input_ended(cx, id);
        }
        let has_ended = self.is_ending && self.unread.is_empty();
        if has_ended {
            let event = match self.dialled {
                Some(_) => StreamEvent::DialFailed(Reason::Refused.into()),
                None => StreamEvent::Closed(Reason::Reset.into()),
            };
            wire.handle_event(cx, id, event);
        }
        !has_ended
    }
}
