//! A service on the native wire, as one wire for the runtime.

use std::net::SocketAddr;

use super::{Outlet, Service};
use crate::base::backlog::Amount;
use crate::base::datagrams::Arrived;
use crate::base::event::{EventKind, Events};
use crate::base::files::Written;
use crate::base::memory::SharedBody;
use crate::base::message::Message;
use crate::base::peer::{ConnectOptions, PeerId};
use crate::base::reason::CloseReason;
use crate::base::routes::Routes;
use crate::base::stats::Stats;
use crate::base::stream::StreamWire;
use crate::base::time::Time;
use crate::base::wire::{Call, Context, Wire};
use crate::native::NativeWire;

pub struct Layer<S> {
    wire: NativeWire,
    service: S,
    /// The batch that is being dispatched, while the context takes the next.
    dispatching: Events,
    buffer: Vec<u8>,
}

impl<S: Service> Layer<S> {
    pub fn new(wire: NativeWire, service: S) -> Self {
        Self { wire, service, dispatching: Events::new(), buffer: Vec::new() }
    }

    pub fn with<T>(
        &mut self,
        cx: &mut Context,
        work: impl FnOnce(&mut S, &mut Outlet<'_>) -> T,
    ) -> T {
        work(&mut self.service, &mut Outlet::new(cx, &mut self.wire, &mut self.buffer))
    }

    /// Follows every call that can raise a service's events.
    fn dispatch(&mut self, cx: &mut Context) {
        let Self { wire, service, dispatching, buffer } = self;
        while !cx.service_events.is_empty() {
            dispatching.append(&mut cx.service_events);
            service.prepare(dispatching);
            let out = &mut Outlet::new(cx, wire, buffer);
            for (event, data) in dispatching.iter() {
                match event.kind {
                    EventKind::Message => {
                        out.return_credit(event, data);
                        service.handle_message(out, event.peer, event.delivery, data)
                    }
                    EventKind::ConnectRequest => out.cx.events.push(*event, &[]),
                    EventKind::Connected => {
                        out.cx.events.push(*event, &[]);
                        service.handle_connected(out, event.peer);
                    }
                    EventKind::Disconnected => {
                        service.handle_disconnected(out, event.peer);
                        out.cx.events.push(*event, data);
                    }
                    _ => out.cx.events.push(*event, data),
                }
            }
            dispatching.clear();
        }
    }
}

impl<S: Service> Wire for Layer<S> {
    fn listen(&mut self) {
        self.wire.listen();
    }

    fn connect(&mut self, cx: &mut Context, peer: PeerId, options: ConnectOptions) {
        self.service.handle_connect(peer, &options.payload);
        self.wire.connect(cx, peer, options);
    }

    fn answer(&mut self, cx: &mut Context, peer: PeerId, verdict: Result<(), CloseReason>) {
        let Self { wire, service, .. } = self;
        wire.answer_screened(cx, peer, verdict, &mut |cx, it| service.screen(cx, it));
        self.dispatch(cx);
    }

    fn handle_lookup_failed(&mut self, cx: &mut Context, peer: PeerId, close: CloseReason) {
        self.wire.handle_lookup_failed(cx, peer, close);
        self.dispatch(cx);
    }

    fn handle_addresses(
        &mut self,
        cx: &mut Context,
        peer: PeerId,
        addresses: Vec<SocketAddr>,
        routes: &dyn Routes,
    ) {
        self.wire.handle_addresses(cx, peer, addresses, routes);
        self.dispatch(cx);
    }

    fn handle_network_changed(&mut self, cx: &mut Context, routes: &dyn Routes) {
        self.wire.handle_network_changed(cx, routes);
    }

    fn send(&mut self, cx: &mut Context, message: &Message, data: &[u8]) {
        self.wire.send(cx, message, data);
    }

    fn send_shared(&mut self, cx: &mut Context, message: &Message, body: &SharedBody) {
        self.wire.send_shared(cx, message, body);
    }

    fn prepare(&self, peers: &[PeerId]) {
        self.wire.prepare(peers);
    }

    fn disconnect(&mut self, cx: &mut Context, peer: PeerId, close: CloseReason, deadline: Time) {
        self.with(cx, |service, out| service.handle_dismissed(out, peer, &close));
        self.wire.disconnect(cx, peer, close, deadline);
        self.dispatch(cx);
    }

    fn abort(&mut self, cx: &mut Context, peer: PeerId, close: CloseReason) {
        self.with(cx, |service, out| service.handle_dismissed(out, peer, &close));
        self.wire.abort(cx, peer, close);
        self.dispatch(cx);
    }

    fn shut_down(&mut self, cx: &mut Context) {
        self.with(cx, S::shut_down);
        self.wire.shut_down(cx);
    }

    fn has_peers(&self) -> bool {
        self.wire.has_peers()
    }

    fn handle_call(&mut self, cx: &mut Context, call: Call, data: &[u8]) {
        self.with(cx, |service, out| service.handle_call(out, call, data));
    }

    fn handle_written(&mut self, cx: &mut Context, written: Written) {
        self.service.handle_written(cx, written);
    }

    fn handle_polled(&mut self, cx: &mut Context, peer: PeerId, polled: Amount) {
        self.service.handle_polled(peer, polled.streamed_bytes);
        if polled.bytes > 0 {
            self.wire.handle_polled(cx, peer, polled);
        }
    }

    fn handle_datagrams(&mut self, cx: &mut Context, batch: &mut [Arrived<'_>]) {
        let mut taken = 0;
        while taken < batch.len() {
            let Self { wire, service, .. } = self;
            taken +=
                wire.handle_screened(cx, &mut batch[taken..], &mut |cx, it| service.screen(cx, it));
            self.dispatch(cx);
        }
    }

    fn poll_transmit(&mut self, cx: &mut Context) {
        self.with(cx, S::poll);
        self.wire.poll_transmit(cx);
        self.dispatch(cx);
    }

    fn poll_deadline(&self) -> Time {
        self.wire.poll_deadline().min(self.service.poll_deadline())
    }

    fn next_tick(&self) -> Time {
        self.service.next_tick()
    }

    fn peer_stats(&mut self, now: Time, peer: PeerId) -> Option<Stats> {
        self.wire.peer_stats(now, peer)
    }

    fn stats(&mut self, now: Time) -> Stats {
        self.wire.stats(now)
    }

    fn peer_clock(&self, now: Time, peer: PeerId) -> Option<Time> {
        self.wire.peer_clock(now, peer)
    }

    fn as_streams(&mut self) -> Option<&mut dyn StreamWire> {
        self.service.as_streams()
    }
}
