//! How many repair symbols an unreliable message of several packets gets.

use super::Session;
use crate::base::config::{Config, Redundancy as Mode};
use crate::native::erasure::Layout;

/// The share of messages that may be lost, however much a further symbol would cost.
const LOSS_BUDGET: f32 = 0.02;
/// Within that budget, 5% more bytes are worth sending while over 1% of messages are lost.
const LOSS_PER_COST: f32 = 0.2;
/// On a full link, a symbol must save this many times its cost. Some of the loss may be the queue's.
const LEAST_RETURN: f32 = 1.5;
const LEAST_LOSS_WHEN_ALWAYS: f32 = 0.02;

/// The packet loss that messages are to survive.
#[derive(Clone, Copy, Debug)]
pub struct RepairPolicy {
    loss: f32,
    /// The link is full, so a symbol takes its room from other messages, and must save more than that.
    pub is_scarce: bool,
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
            needs_just *= self.loss * symbols / (rows + 1) as f32;
            let saves = needs_just / (1.0 - fails) * layout.blocks as f32;
            if fails * layout.blocks as f32 <= LOSS_BUDGET.min(LOSS_PER_COST / symbols)
                || (self.is_scarce && saves < LEAST_RETURN / symbols)
            {
                return rows;
            }
        }
        columns
    }
}

impl Session {
    /// `None` if messages that start now are to have no repair.
    pub fn repair_policy(&self, config: &Config) -> Option<RepairPolicy> {
        let state = self.recovery.redundancy.as_ref()?;
        let least = if config.redundancy == Mode::Always { LEAST_LOSS_WHEN_ALWAYS } else { 0.0 };
        let loss = state.pattern.mendable().max(least);
        // Behind a policer, more bytes would only cause more loss.
        let is_policed = self.recovery.congestion.policer.is_found();
        (self.limits.takes_repair && loss > 0.0 && !is_policed)
            .then_some(RepairPolicy { loss, is_scarce: state.has_backed_off() })
    }
}
