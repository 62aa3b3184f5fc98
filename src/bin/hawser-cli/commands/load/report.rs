//! What the bots have measured, all together.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};
use hawser::lockstep::MatchSettings;
use hdrhistogram::Histogram;

/// No input can wait longer than the longest match and timeout.
const LONGEST_DELAY_US: u64 = 3 * 3600 * 1_000_000;
const SIGNIFICANT_DIGITS: u8 = 3;

pub struct Report {
    rooms: u32,
    bots: u32,
    pub bots_playing: u32,
    most_playing: u32,
    pub bots_finished: u32,
    /// How many bots failed, by cause.
    failures: BTreeMap<String, u32>,
    pub frames_expected: u64,
    pub frames_received: u64,
    pub frames_missed: u64,
    pub inputs_sent: u64,
    pub inputs_dropped: u64,
    delays_us: Histogram<u64>,
}

impl Report {
    pub fn new(rooms: u32, settings: &MatchSettings) -> Result<Self> {
        let bots = rooms * settings.seats;
        Ok(Self {
            rooms,
            bots,
            bots_playing: 0,
            most_playing: 0,
            bots_finished: 0,
            failures: BTreeMap::new(),
            frames_expected: u64::from(bots) * u64::from(settings.max_frames),
            frames_received: 0,
            frames_missed: 0,
            inputs_sent: 0,
            inputs_dropped: 0,
            delays_us: Histogram::new_with_max(LONGEST_DELAY_US, SIGNIFICANT_DIGITS)?,
        })
    }

    pub fn record_start(&mut self) {
        self.bots_playing += 1;
        self.most_playing = self.most_playing.max(self.bots_playing);
    }

    /// Whether the first matches ended before the last began, so that the load was never full.
    pub fn was_staggered(&self) -> bool {
        self.bots_finished == self.bots && self.most_playing < self.bots
    }

    pub fn record_delay(&mut self, delay: Duration) {
        self.delays_us.saturating_record(delay.as_micros() as u64);
    }

    pub fn record_failure(&mut self, cause: &str) {
        *self.failures.entry(cause.to_owned()).or_default() += 1;
    }

    pub fn bots_failed(&self) -> u32 {
        self.failures.values().sum()
    }

    pub fn check_bots(&self) -> Result<()> {
        let causes = self.failures.iter().map(|(cause, bots)| format!("\n  {bots}: {cause}"));
        let (failed, causes) = (self.bots_failed(), causes.collect::<String>());
        ensure!(failed == 0, "{failed} of {} bots could not play to the end:{causes}", self.bots);
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rooms, bots, bots_finished, inputs_sent, inputs_dropped, delays_us, .. } = self;
        let Self { frames_expected, frames_received, frames_missed, .. } = self;
        let (failed, applied) = (self.bots_failed(), delays_us.len());
        write!(f, "bots rooms={rooms} total={bots} finished={bots_finished} failed={failed}")?;
        writeln!(f, " most_at_once={}", self.most_playing)?;
        write!(f, "frames expected={frames_expected} received={frames_received}")?;
        write!(f, " missed={frames_missed}")?;
        if *frames_received > 0 {
            let percent = 100.0 * *frames_missed as f64 / *frames_received as f64;
            write!(f, " missed_percent={percent:.3}")?;
        }
        write!(f, "\ninputs sent={inputs_sent} applied={applied} dropped={inputs_dropped}")?;
        if applied > 0 {
            write!(f, "\ndelay")?;
            for (name, quantile) in
                [("p50", 0.5), ("p90", 0.9), ("p99", 0.99), ("p999", 0.999), ("max", 1.0)]
            {
                write!(f, " {name}_ms={:.1}", delays_us.value_at_quantile(quantile) as f64 / 1e3)?;
            }
        }
        Ok(())
    }
}
