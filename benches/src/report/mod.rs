//! The results, as Markdown and as JSON.

mod figure;
mod markdown;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::machine::Machine;
pub use figure::{Better, Figure, Measurement};

#[derive(Serialize)]
pub struct Report {
    pub machine: Machine,
    pub quick: bool,
    /// By scenario.
    pub cores_used_by_others: BTreeMap<String, f64>,
    pub figures: Vec<Figure>,
}

impl Report {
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
