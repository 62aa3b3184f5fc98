//! The report as a table with a row per figure and a column per peer.

use clap::ValueEnum;

use super::Report;
use super::figure::{Figure, Goal, Measurement, Target};
use crate::peers::Peer;

const TOLERATED_CORES_USED_BY_OTHERS: f64 = 0.15;

pub fn render(report: &Report) -> String {
    let took_part = |peer| report.figures.iter().any(|figure| figure.measurement(peer).is_some());
    let peers: Vec<_> =
        Peer::value_variants().iter().copied().filter(|&peer| took_part(peer)).collect();

    let mut header = vec!["Scenario".to_owned()];
    header.extend(peers.iter().map(Peer::to_string));
    header.extend(["Hawser ÷ best peer", "Target"].map(String::from));

    let kind = if report.quick { "A quick run, so only a rough guide" } else { "Medians" };
    let mut text = format!("{}. {kind}.\n\n", report.machine);
    for (scenario, &cores) in &report.cores_used_by_others {
        if cores > TOLERATED_CORES_USED_BY_OTHERS {
            text += &format!(
                "**{scenario} is unreliable: other programs kept {cores:.2} cores busy.**\n\n"
            );
        }
    }
    text += &table_line(&header);
    text += &table_line(&vec!["---".to_owned(); header.len()]);
    text.extend(report.figures.iter().map(|figure| table_line(&cells(figure, &peers))));

    let mut tunings: Vec<_> = report.figures.iter().filter_map(tunings_line).collect();
    tunings.dedup();
    if !tunings.is_empty() {
        text += &format!("\n{}", tunings.concat());
    }
    let notes = report.figures.iter().flat_map(|figure| &figure.notes).chain(&report.skipped);
    let mut notes: Vec<_> = notes.collect();
    notes.dedup();
    for note in notes {
        text += &format!("\n{}\n", note.trim_end());
    }
    text
}

fn table_line(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

/// A title may hold the name of a user's file.
fn escape(text: &str) -> String {
    let escaped = |character: char| match character {
        '\\' | '|' | '*' | '_' | '`' | '[' | '<' | '&' | '~' => format!("\\{character}"),
        _ if character.is_control() => character.escape_default().to_string(),
        _ => character.to_string(),
    };
    text.chars().map(escaped).collect()
}

fn cells(figure: &Figure, peers: &[Peer]) -> Vec<String> {
    let median = |&peer| {
        let variants = figure.measurements.iter().filter(|measured| measured.peer == peer);
        Some(variants.map(Measurement::shown).collect::<Vec<_>>().join(" / "))
    };
    let ratio = figure.ratio.as_ref().map(|ratio| format!("{:.2}× {}", ratio.value, ratio.peer));

    let mut cells =
        vec![format!("{}. {} ({})", figure.scenario, escape(&figure.title), figure.unit)];
    let optional = peers.iter().map(median).chain([ratio, figure.target.as_ref().map(verdict)]);
    cells.extend(optional.map(Option::unwrap_or_default));
    cells
}

fn verdict(target: &Target) -> String {
    let goal = match &target.goal {
        Goal::TimesBest(factor) => format!("{factor}× the best"),
        Goal::AtMost(limit) => format!("at most {limit}"),
        Goal::AtLeast(limit) => format!("at least {limit}"),
        Goal::AtMostTimesFloor(factor) => {
            format!("at most {}× {}", (factor * 1e3).round() / 1e3, Peer::BareUdp)
        }
        Goal::AtMostTimes { factor, peers } => {
            let names: Vec<_> = peers.iter().map(Peer::to_string).collect();
            format!("at most {factor}× {}", names.join(" and "))
        }
    };
    let outcome = match target.held {
        Some(true) => "held",
        Some(false) => "**missed**",
        None => "not measured",
    };
    format!("{goal}: {outcome}")
}

fn tunings_line(figure: &Figure) -> Option<String> {
    let tuned = figure.measurements.iter().filter(|measured| measured.tuning.is_some());
    let tuned: Vec<_> = tuned.map(|measured| measured.peer).collect();
    let listed = figure.measurements.iter().filter(|measured| tuned.contains(&measured.peer));
    let tunings: Vec<_> = listed.map(Measurement::name).collect();
    (!tunings.is_empty()).then(|| format!("- {}: {}.\n", figure.scenario, tunings.join("; ")))
}
