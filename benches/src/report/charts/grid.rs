//! A band for each link, with a row for each entrant and a column of bars for each figure.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, FAINT, INK, WIDTH, colour, page, text};
use crate::report::Figure;
use crate::report::figure::Goal;

const MAX_COLUMNS: usize = 3;
const MARGIN: i32 = 14;
const NAME_WIDTH: i32 = 175;
const VALUE_WIDTH: i32 = 75;
const HEADING_HEIGHT: i32 = 62;
const ROW_HEIGHT: i32 = 20;

/// A title is the link, a colon and the quantity. A link's figures have the same entrants.
pub fn draw(path: &Path, figures: &[&Figure]) -> Result<()> {
    let bands: Vec<_> = figures.chunk_by(|left, right| heading(left) == heading(right)).collect();
    let height = |band: &[&Figure]| {
        HEADING_HEIGHT + ROW_HEIGHT * (band[0].measurements.len() as i32 + 1) + MARGIN / 2
    };
    let page = page(path, bands.iter().map(|band| height(band)).sum::<i32>() as u32)?;
    let mut top = 0;
    for band in bands {
        let area = page.clone().shrink((0, top), (WIDTH as i32, height(band)));
        draw_band(&area, &band[..band.len().min(MAX_COLUMNS)])?;
        top += height(band);
    }
    Ok(page.present()?)
}

fn link_and_quantity(figure: &Figure) -> (&str, &str) {
    figure.title.rsplit_once(": ").unwrap_or(("", &figure.title))
}

fn heading(figure: &Figure) -> String {
    format!("{}. {}", figure.scenario, link_and_quantity(figure).0)
}

fn row_y(row: usize) -> i32 {
    HEADING_HEIGHT + ROW_HEIGHT * row as i32 + ROW_HEIGHT / 2
}

fn draw_band(area: &Area, figures: &[&Figure]) -> Result<()> {
    area.draw(&PathElement::new([(0, 0), (WIDTH as i32, 0)], FAINT))?;
    area.draw_text(&heading(figures[0]), &text(20, INK, HPos::Left), (MARGIN, 22))?;
    for (row, measured) in figures[0].measurements.iter().enumerate() {
        let style = text(15, colour(measured.peer), HPos::Right);
        area.draw_text(&measured.name(), &style, (NAME_WIDTH - 8, row_y(row)))?;
    }
    let width = (WIDTH as i32 - NAME_WIDTH) / figures.len() as i32;
    (0..).zip(figures).try_for_each(|(column, figure)| {
        draw_column(area, figure, NAME_WIDTH + column * width, width - VALUE_WIDTH)
    })
}

fn draw_column(area: &Area, figure: &Figure, left: i32, longest_bar: i32) -> Result<()> {
    let better = if figure.unit == "%" { "more" } else { "less" };
    let title = format!("{} ({}), {better} is better", link_and_quantity(figure).1, figure.unit);
    area.draw_text(&title, &text(14, INK, HPos::Left), (left, HEADING_HEIGHT - 12))?;

    let target = figure.target.as_ref().and_then(|target| match target.goal {
        Goal::AtMost(limit) | Goal::AtLeast(limit) => Some(limit),
        _ => None,
    });
    let values = figure.measurements.iter().map(|measured| measured.median).chain(target);
    let least_scale = if figure.unit == "%" { 100.0 } else { f64::MIN_POSITIVE };
    let largest = values.filter(|value| value.is_finite()).fold(least_scale, f64::max);
    let draw_bar = |row, value: f64, shown: &str, style: ShapeStyle| -> Result<()> {
        let share = if value.is_finite() { value.max(0.0) / largest } else { 0.0 };
        let (end, y) = (left + (share * f64::from(longest_bar)) as i32, row_y(row));
        area.draw(&Rectangle::new([(left, y - 7), (end, y + 7)], style))?;
        Ok(area.draw_text(shown, &text(14, INK, HPos::Left), (end + 6, y))?)
    };
    for (row, measured) in figure.measurements.iter().enumerate() {
        draw_bar(row, measured.median, &measured.shown(), colour(measured.peer).filled())?;
    }
    if let Some(limit) = target {
        draw_bar(figure.measurements.len(), limit, &format!("target {limit}"), INK.into())?;
    }
    Ok(())
}
