//! How a scenario sets up a peer.

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// The most unacknowledged messages, for a transport that leaves that to its user.
    pub window: Option<u16>,
    /// The endpoint is one of very many in a load generator, so it must start no thread.
    pub load_generator: bool,
    /// Bulk data goes by `send_on_second_channel`. Only D3 sets this, and it measures only Hawser.
    pub second_channel: bool,
    /// KCP resends a packet once acks have skipped it this often.
    pub kcp_resend: Option<u8>,
    /// quinn uses BBR instead of Cubic.
    pub quinn_bbr: bool,
    /// quinn gets one write for all the messages between two flushes.
    pub quinn_batched_writes: bool,
    /// renet resends a message this often until it is acknowledged.
    pub renet_resend_ms: Option<u16>,
    /// renet acks its acks, so in A and D it transmits only 60 times a second: at the flush
    /// after a send, or a tick after its last transmission.
    pub renet_at_60_hz: bool,
}

/// Settings worth trying on a link with delay or loss.
#[derive(Clone, Copy)]
pub struct Variant {
    /// Empty for a peer's only variant.
    pub label: &'static str,
    pub settings: Settings,
}

impl Variant {
    pub(super) fn new(label: &'static str, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings::default();
        change(&mut settings);
        Self { label, settings }
    }
}
