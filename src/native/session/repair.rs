//! How many repair symbols an unreliable message of several packets gets.

use super::Session;
use crate::base::config::{Config, Redundancy as Mode};
use crate::native::erasure::Layout;

/// The share of messages that may be lost, however much a further symbol would cost.
const LOSS_BUDGET: f32 = 0.02;
/// Within that budget, 5% more bytes are worth sending while over 1% of messages are lost.
const LOSS_PER_COST: f32 = 0.2;
const LEAST_LOSS_WHEN_ALWAYS: f32 = 0.02;

/// The packet loss that messages are to survive.
#[derive(Clone, Copy, Debug)]
pub struct RepairPolicy {
    loss: f32,
}

impl RepairPolicy {
    /// The repair symbols for each block. They at most double the message.
    pub fn rows(self, layout: &Layout) -> usize {
        let columns = layout.sources.div_ceil(layout.blocks);
        // The chance that a block needs just `rows` more symbols is negative binomial.
        let mut needs_just = (0..columns).fold(1.0, |chance, _| chance * (1.0 - self.loss));
        let mut fails = 1.0;
        for rows in 0..columns {
            fails -= needs_just;
            let symbols = (columns + rows) as f32;
            if fails * layout.blocks as f32 <= LOSS_BUDGET.min(LOSS_PER_COST / symbols) {
                return rows;
            }
            needs_just *= self.loss * symbols / (rows + 1) as f32;
        }
        columns
    }
}

impl Session {
    /// `None` if messages that start now are to have no repair.
    pub fn repair_policy(&self, config: &Config) -> Option<RepairPolicy> {
        let state = self.recovery.redundancy.as_ref().filter(|state| !state.has_backed_off())?;
        let least = if config.redundancy == Mode::Always { LEAST_LOSS_WHEN_ALWAYS } else { 0.0 };
        let loss = state.pattern.mendable().max(least);
        // Behind a policer, more bytes would only cause more loss.
        let is_policed = self.recovery.congestion.policer.is_found();
        (self.limits.takes_repair && loss > 0.0 && !is_policed).then_some(RepairPolicy { loss })
    }
}
