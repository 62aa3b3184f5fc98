//! How a scenario sets up a peer.

/// So wide that it never holds back the small messages beside a second channel.
const FIRST_CHANNEL_WINDOW: u16 = 1024;

/// What `send_on_second_channel` carries.
#[derive(Clone, Copy, PartialEq)]
pub enum SecondChannel {
    /// Reliable and ordered.
    Bulk,
    /// Unreliable and sequenced, or the nearest that the transport has.
    Snapshots,
}

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// The most unacknowledged messages, for a transport that leaves that to its user. With a
    /// second channel, it applies to that one.
    pub window: Option<u16>,
    /// The endpoint is one of very many in a load generator, so it must start no thread.
    pub load_generator: bool,
    pub second_channel: Option<SecondChannel>,
    /// Hawser does its I/O inside the polls and flushes.
    pub hawser_threadless: bool,
    /// ENet drops unreliable packets when the round trip grows, as it does by default.
    pub enet_throttle: bool,
    /// KCP resends a packet once acks have skipped it this often.
    pub kcp_resend: Option<u8>,
    /// quinn uses BBR instead of Cubic.
    pub quinn_bbr: bool,
    /// quinn gets one write for all the messages between two flushes.
    pub quinn_batched_writes: bool,
    /// renet resends a message this often until it is acknowledged.
    pub renet_resend_ms: Option<u16>,
    /// renet acks its acks, so through the relay it transmits only 60 times a second: at the flush
    /// after a send, or a tick after its last transmission.
    pub renet_at_60_hz: bool,
}

impl Settings {
    pub(super) fn channels(self) -> u8 {
        1 + u8::from(self.second_channel.is_some())
    }

    pub(super) fn has_snapshots(self) -> bool {
        self.second_channel == Some(SecondChannel::Snapshots)
    }

    pub(super) fn window_on(self, channel: u8) -> Option<u16> {
        if channel + 1 == self.channels() { self.window } else { Some(FIRST_CHANNEL_WINDOW) }
    }
}

/// Settings worth trying on a link with delay or loss.
#[derive(Clone, Copy)]
pub struct Variant {
    /// Empty for a peer's only variant.
    pub label: &'static str,
    pub settings: Settings,
}

impl Variant {
    pub fn new(label: &'static str, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings::default();
        change(&mut settings);
        Self { label, settings }
    }
}
