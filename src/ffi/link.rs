//! The link simulator.

use super::args::{self, Input, ms, share};
use super::constants::*;
use super::guard::{Failure, with_endpoint};
use crate::LinkConfig;

/// A bad network to simulate. Each figure applies to each direction separately, so the round trip
/// grows by twice `delay_ms`. Zero it, then set what you want. A million parts per million is all.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HawserLink {
    /// The same seed makes the same choices for the same packets.
    pub seed: u64,
    /// Delay added to every packet.
    pub delay_ms: u32,
    /// Up to this much more delay, at random. It does not reorder packets.
    pub jitter_ms: u32,
    /// The chance that a packet is lost, in parts per million.
    pub loss_ppm: u32,
    /// The chance that a packet arrives twice, in parts per million.
    pub duplicate_ppm: u32,
    /// The chance that a packet is held back and overtaken, in parts per million.
    pub reorder_ppm: u32,
    /// The longest that such a packet is held back. 0 means 20 ms.
    pub reorder_delay_ms: u32,
    /// The share of the time in which nothing gets through, in parts per million.
    pub outage_ppm: u32,
    /// The mean length of one outage. 0 means 100 ms.
    pub outage_ms: u32,
    /// The link's rate in kilobits per second, IP and UDP headers included. 0 means no limit.
    pub rate_kbps: u32,
    /// How long a packet may queue for that rate before it is dropped. 0 means 100 ms.
    pub queue_ms: u32,
    /// Larger UDP payloads vanish. 0 means no limit.
    pub max_packet_size: u32,
    /// Must be zero.
    pub reserved: u32,
    /// Unless 0, a token bucket of this many bytes enforces `rate_kbps`. It drops and never queues.
    pub policer_size: u64,
    /// How long the link holds every packet in a stall, before it lets them all go.
    pub stall_ms: u32,
    /// The time from the end of one stall to the end of the next. The first ends this long from
    /// now. 0 means 10 s.
    pub stall_interval_ms: u32,
}

impl Input for HawserLink {
    const NAME: &str = "HawserLink";
    const FIRST_SIZE: u32 = 56;
}

impl From<HawserLink> for LinkConfig {
    fn from(link: HawserLink) -> Self {
        let defaults = Self::default();

        let ms_or = |count: u32, default| if count == 0 { default } else { ms(count) };
        Self {
            seed: link.seed,
            delay: ms(link.delay_ms),
            jitter: ms(link.jitter_ms),
            loss: share(link.loss_ppm),
            duplicate: share(link.duplicate_ppm),
            reorder: share(link.reorder_ppm),
            reorder_delay: ms_or(link.reorder_delay_ms, defaults.reorder_delay),
            outage: share(link.outage_ppm),
            outage_length: ms_or(link.outage_ms, defaults.outage_length),
            bits_per_second: (link.rate_kbps != 0).then(|| u64::from(link.rate_kbps) * 1000),
            queue: ms_or(link.queue_ms, defaults.queue),
            max_packet_size: (link.max_packet_size != 0).then_some(link.max_packet_size as usize),
            policer: (link.policer_size != 0)
                .then(|| link.policer_size.try_into().unwrap_or(usize::MAX)),
            stall_length: ms(link.stall_ms),
            stall_interval: ms_or(link.stall_interval_ms, defaults.stall_interval),
        }
    }
}

/// Passes everything that a UDP endpoint sends and receives through a simulated bad network, from
/// now on. Pass `sizeof(HawserLink)` as `size`, or NULL as `link` to switch it off.
/// Set it on one end only.
///
/// Fails with `HAWSER_ERR_UNSUPPORTED` over TCP.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hawser_set_link(
    h: HawserHandle,
    link: *const HawserLink,
    size: u32,
) -> HawserStatus {
    with_endpoint(h, |endpoint| {
        if link.is_null() {
            return Ok(endpoint.set_link(None)?);
        }
        // SAFETY: the header's pointer rules.
        let link = unsafe { args::read_sized(link, size, HawserLink::default()) }?;
        if link.reserved != 0 {
            return Err(Failure::Reserved("HawserLink"));
        }
        Ok(endpoint.set_link(Some(link.into()))?)
    })
}
