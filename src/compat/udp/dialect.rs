//! What tells the UDP wires apart.

use std::time::Duration;

use super::Remote;
use crate::base::config::Config;
use crate::base::message::Message;
use crate::base::reason::Reason;
use crate::base::time::Time;
use crate::base::wire::Context;

/// How a server tells who a datagram is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Address,
    /// By an id that is not zero.
    Player(u32),
    /// By its address. From a stranger it is echoed, and makes no peer.
    Ping,
}

impl Sender {
    pub fn player_id(self) -> u32 {
        if let Self::Player(id) = self { id } else { 0 }
    }
}

/// Which of a sender's connections a datagram belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Epoch {
    Previous,
    Current,
    /// The sender has restarted or reconnected.
    Next,
}

/// A value and not a type parameter, so that the library holds the shared code once.
pub struct Dialect {
    /// A shorter datagram is malformed, and is not passed on.
    pub header_size: usize,
    /// Whether a server may send from another port than the one that its client sends to.
    pub server_has_many_ports: bool,
    pub sender: fn(&Config, &[u8]) -> Sender,
    pub new_session: fn(&Context) -> Box<dyn Session>,
}

/// What one dialect does for one peer, over the [`Remote`] that all of them have.
pub trait Session: Send {
    /// The next session at this one's address, if it inherits anything. With `is_same_sender`, the
    /// other end does not know of the change.
    fn successor(&mut self, _cx: &Context, _is_same_sender: bool) -> Option<Box<dyn Session>> {
        None
    }

    /// Whether [`Session::epoch`] can tell a sender's connections apart.
    fn has_epochs(&self) -> bool {
        false
    }

    /// Whether a live server soon answers a client whose game sends nothing.
    fn elicits_answers(&self, _config: &Config) -> bool {
        false
    }

    fn epoch(&self, _now: Time, _datagram: &[u8], _is_from_new_address: bool) -> Epoch {
        Epoch::Current
    }

    /// Whether its sender has received nothing yet.
    fn is_opening(&self, _datagram: &[u8]) -> bool {
        true
    }

    fn handle_datagram(&mut self, cx: &mut Context, remote: &mut Remote, datagram: &[u8]);

    /// Learns from a datagram of a waiting or refused sender how to recognise the rest.
    fn handle_unadmitted(&mut self, _now: Time, _datagram: &[u8]) {}

    /// Sends what is due, and returns the next deadline or why the connection must end.
    fn poll_transmit(&mut self, cx: &mut Context, remote: &mut Remote) -> Result<Time, Reason>;

    /// The message as it should wait in the queue.
    fn stamp(&self, _config: &Config, _remote: &Remote, message: &Message) -> Message {
        *message
    }

    fn handle_moved(&mut self) {}

    /// What has been sent and is kept until its fate is known.
    fn held_bytes(&self) -> usize {
        0
    }

    /// How long a live peer can take to answer.
    fn response_time(&self, _config: &Config) -> Duration {
        Duration::ZERO
    }

    /// How long a live peer can take to confirm a packet that had to be sent again.
    fn repair_time(&self, _config: &Config) -> Duration {
        Duration::ZERO
    }

    fn send_last_acks(&mut self, _cx: &mut Context, _remote: &mut Remote) {}

    /// Reports all that is unconfirmed as lost.
    fn abandon(&mut self, _cx: &mut Context) {}

    /// How long a sender that was turned out stays out.
    fn quarantine(&self, _config: &Config) -> Duration {
        Duration::from_secs(2)
    }
}
