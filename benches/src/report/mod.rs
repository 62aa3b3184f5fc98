//! The results, as Markdown, JSON and charts.

mod charts;
mod figure;
mod markdown;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::machine::Machine;
pub use figure::{Better, Figure, Measurement};

#[derive(Deserialize, Serialize)]
pub struct Report {
    pub machine: Machine,
    pub quick: bool,
    /// By scenario.
    pub cores_used_by_others: BTreeMap<String, f64>,
    pub figures: Vec<Figure>,
    /// Why this run left out a scenario. A merged report may have it after all.
    #[serde(skip)]
    pub skipped: Vec<String>,
}

impl Report {
    /// Where several files have the same scenario, the last one counts.
    pub fn read_and_merge(paths: &[PathBuf]) -> Result<Self> {
        let (first, others) = paths.split_first().context("no file was given")?;
        let mut merged = Self::read(first)?;
        for path in others {
            let Self { machine, quick, cores_used_by_others, figures, .. } = Self::read(path)?;
            ensure!(machine == merged.machine, "{} is from another machine", path.display());
            merged.quick |= quick;
            merged.cores_used_by_others.extend(cores_used_by_others);
            merged.figures.retain(|old| figures.iter().all(|new| new.scenario != old.scenario));
            merged.figures.extend(figures);
        }
        merged.figures.sort_by(|left, right| left.scenario.cmp(&right.scenario));
        Ok(merged)
    }

    fn read(path: &Path) -> Result<Self> {
        let context = || format!("cannot read {}", path.display());
        serde_json::from_slice(&fs::read(path).with_context(context)?).with_context(context)
    }

    /// Returns the files.
    pub fn write_charts_beside(&self, json: &Path) -> Result<Vec<PathBuf>> {
        charts::write_beside(json, &self.figures)
    }

    pub fn markdown(&self) -> String {
        markdown::render(self)
    }

    pub fn write_json(&self, path: &Path) -> Result<()> {
        let json = serde_json::to_string_pretty(self)? + "\n";
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(path, json))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
