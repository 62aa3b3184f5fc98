//! A bar on a terminal, and a log line now and then anywhere else.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tracing::{Level, info};

use super::report::Report;
use crate::logging;

const DRAW_INTERVAL: Duration = Duration::from_millis(200);
const LOG_INTERVAL: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: ProgressBar,
    shown_at: Instant,
}

impl Progress {
    pub fn new(report: &Report) -> Self {
        let bar = if tracing::enabled!(Level::INFO) && !logging::is_json() {
            let style = ProgressStyle::with_template("{elapsed_precise} {wide_bar} {msg}");
            ProgressBar::new(report.frames_expected)
                .with_style(style.expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear)
        } else {
            ProgressBar::hidden()
        };
        Self { bar, shown_at: Instant::now() }
    }

    pub fn show(&mut self, report: &Report) {
        let is_drawn = !self.bar.is_hidden();
        if self.shown_at.elapsed() < if is_drawn { DRAW_INTERVAL } else { LOG_INTERVAL } {
            return;
        }
        self.shown_at = Instant::now();
        let Report { bots_playing: playing, frames_received, frames_missed: missed, .. } = *report;
        let failed = report.bots_failed();
        if is_drawn {
            self.bar.set_position(frames_received);
            self.bar.set_message(format!("{playing} playing, {failed} failed, {missed} missed"));
        } else {
            let percent = 100 * frames_received / report.frames_expected;
            info!(percent, playing, failed, missed, "progress");
        }
    }
}
