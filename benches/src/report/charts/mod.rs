//! The report as SVG charts. Each has a white ground, so that it reads on light and dark pages.

mod bars;
mod grid;
mod labels;
mod scatter;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::figure::{Figure, Goal, Target};
use crate::peers::Peer;

const WIDTH: u32 = 960;
const INK: RGBColor = RGBColor(0x24, 0x29, 0x2f);
const FAINT: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Draw = fn(&Path, &[&Figure]) -> Result<()>;

/// Writes a chart for each group of scenarios that has figures, and returns the files.
pub fn write_beside(json: &Path, figures: &[Figure]) -> Result<Vec<PathBuf>> {
    let charts: [(&str, &[&str], Draw); 7] = [
        ("a", &["A"], scatter::draw),
        ("a5", &["A5"], scatter::draw),
        ("b", &["B1", "B2"], bars::draw),
        ("c", &["C1", "C2", "C4"], bars::draw),
        ("d", &["D1", "D2", "D3"], bars::draw),
        ("g", &["G1", "G2"], grid::draw),
        ("s", &["S1", "S2", "S4", "S5", "S6"], grid::draw),
    ];
    let stem = json.file_stem().unwrap_or_default().to_string_lossy();
    let mut written = Vec::new();
    for (name, scenarios, draw) in charts {
        let shown = figures.iter().filter(|figure| scenarios.contains(&&*figure.scenario));
        let shown: Vec<_> = shown.filter(|figure| !figure.measurements.is_empty()).collect();
        if !shown.is_empty() {
            let path = json.with_file_name(format!("{stem}-{name}.svg"));
            draw(&path, &shown).with_context(|| format!("cannot draw {}", path.display()))?;
            written.push(path);
        }
    }
    Ok(written)
}

fn page(path: &Path, height: u32) -> Result<Area<'_>> {
    let page = SVGBackend::new(path, (WIDTH, height)).into_drawing_area();
    page.fill(&WHITE)?;
    Ok(page)
}

/// Centred on its line.
fn text(size: u32, colour: RGBColor, anchor: HPos) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&colour).pos(Pos::new(anchor, VPos::Center))
}

fn colour(peer: Peer) -> RGBColor {
    match peer {
        Peer::Hawser => RGBColor(0x00, 0x5c, 0xc5),
        Peer::Enet => RGBColor(0x8a, 0x63, 0x00),
        Peer::Kcp => RGBColor(0xc2, 0x4a, 0x00),
        Peer::Quinn => RGBColor(0x00, 0x7a, 0x5a),
        Peer::Renet => RGBColor(0xa2, 0x3f, 0x8c),
        _ => RGBColor(0x6a, 0x73, 0x7d),
    }
}

fn limit(figure: &Figure) -> Option<f64> {
    match figure.target {
        Some(Target { goal: Goal::AtMost(limit), .. }) => Some(limit),
        _ => None,
    }
}
