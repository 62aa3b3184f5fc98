//! What lives on top of the native wire's connections, with calls, events and timers of its own.

mod layer;
pub mod lockstep;
mod outlet;

pub(crate) use layer::Layer;
pub(crate) use outlet::Outlet;

use crate::base::admission::Applicant;
use crate::base::event::Events;
use crate::base::files::Written;
use crate::base::message::Delivery;
use crate::base::peer::PeerId;
use crate::base::reason::CloseReason;
use crate::base::stream::StreamWire;
use crate::base::time::Time;
use crate::base::wire::{Call, Context};

/// A service has the connect payload and the last channel to itself. The rest stays the game's.
pub(crate) trait Service: Send + 'static {
    /// Judges a newcomer before the game is asked, and again when the game accepts. If the one that
    /// passed last is admitted, [`Service::handle_connected`] comes before the next is judged.
    fn screen(&mut self, cx: &Context, applicant: &Applicant<'_>) -> Result<(), CloseReason>;

    /// The game has begun to connect.
    fn handle_connect(&mut self, peer: PeerId, payload: &[u8]);

    fn handle_connected(&mut self, out: &mut Outlet<'_>, peer: PeerId);

    /// A hint that these events come next.
    fn prepare(&self, events: &Events);

    fn handle_message(&mut self, out: &mut Outlet<'_>, peer: PeerId, mode: Delivery, data: &[u8]);

    /// The peer is being sent away.
    fn handle_dismissed(&mut self, out: &mut Outlet<'_>, peer: PeerId, close: &CloseReason);

    /// Comes before the game's event.
    fn handle_disconnected(&mut self, out: &mut Outlet<'_>, peer: PeerId);

    fn handle_call(&mut self, out: &mut Outlet<'_>, call: Call, data: &[u8]);

    /// The game has taken this much of the events that the service streams for a peer.
    fn handle_polled(&mut self, peer: PeerId, bytes: usize);

    fn handle_written(&mut self, cx: &mut Context, written: Written);

    /// Runs the timers that are due.
    fn poll(&mut self, out: &mut Outlet<'_>);

    fn poll_deadline(&self) -> Time;

    /// When it next has work that receive batching must not delay.
    fn next_tick(&self) -> Time;

    fn shut_down(&mut self, out: &mut Outlet<'_>);

    /// Set if it also listens on TCP.
    fn as_streams(&mut self) -> Option<&mut dyn StreamWire>;
}
