//! `load`: rooms of bots that each play one match, and what they measured.

mod bot;
mod entrance;
mod fleet;
mod options;
mod progress;
mod report;

use anyhow::{Result, ensure};
use hawser::WireKind;
use tracing::warn;

use crate::stop::Stop;
use crate::{output, server};
use fleet::Fleet;
pub use options::Options;
use progress::Progress;

pub fn run(options: &Options) -> Result<()> {
    let settings = options.settings()?;
    server::reserve_descriptors(&options.config(WireKind::Lockstep), 0);
    let mut fleet = Fleet::new(options, settings)?;
    let stop = Stop::on_signals()?;
    let mut progress = Progress::new(&fleet.report);
    while !fleet.is_done() && !stop.is_requested() {
        fleet.turn()?;
        progress.show(&fleet.report);
    }
    drop(progress);

    stop.allow_closing();
    let report = fleet.finish();
    output::print(&report)?;
    if report.was_staggered() {
        warn!("the bots never all played at once; raise --duration for the full load");
    }
    report.check_bots()?;
    ensure!(report.frames_received > 0, "stopped before any frame came");
    Ok(())
}
