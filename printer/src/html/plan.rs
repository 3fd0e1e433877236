//! The match on a plan of its map, with a slider for time, and the console.
//!
//! The script is given numbers only. All text is markup, with its time in an attribute.

use maud::{Markup, PreEscaped, html};
use qvmkit_check::Report;
use qvmkit_check::report::{Footage, Frame};
use qvmkit_world::{Contents, Floor, Vec3};
use serde_json::{Value, json};

use super::Plain;
use crate::words::standing;

pub(super) const SCRIPT: &str = include_str!("plan.js");

/// In all floors. The smallest are left out.
const MOST_CORNERS: usize = 30_000;

pub(super) fn section(report: &Report, footage: &Footage) -> Markup {
    let map = footage.level.name();
    // A search's findings are from matches of their own.
    let findings = report.findings.iter().filter(|found| found.scenario.is_none());
    let findings = findings.filter(|found| found.maps.first().is_some_and(|first| first == map));
    let data = json!({
        "floors": floors(footage),
        "frames": Vec::from_iter(footage.frames.iter().map(frame)),
    });
    html! {
        section #match {
            h2 { "The match on " (Plain(map)) }
            @if !footage.frames.is_empty() {
                div.sides {
                    @for side in ["server", "cgame"] {
                        figure {
                            figcaption { span.key.(side) { (side) } output id={ (side) "-place" } {} }
                            canvas.(side) id={ (side) "-plan" } role="img" aria-label={ "The plan as " (side) " has it" } {}
                        }
                    }
                }
                div.controls {
                    button #play type="button" { "Play" }
                    input #time type="range" min="0" max=(footage.frames.len() - 1) value="0" aria-label="Time";
                    output #clock {}
                }
                div.controls {
                    select #scene aria-label="Scene" {
                        @for (time, name) in &footage.scenes { option value=(time) { (Plain(name)) } }
                    }
                    select #zoom aria-label="Zoom" {
                        option value="256" { "Very close" }
                        option value="1024" selected { "Close" }
                        option value="4096" { "Wide" }
                        option value="0" { "Whole map" }
                    }
                }
                @for (found, time) in findings.filter_map(|found| Some((found, found.time()?))) {
                    button.jump.(found.severity.name()) type="button" data-time=(time) {
                        span.badge { (standing(found)) } " " (Plain(&found.summary))
                    }
                }
                script #footage type="application/json" { (PreEscaped(data.to_string())) }
            }
            h3 { "Console" }
            pre #console tabindex="0" {
                @for line in &footage.console {
                    span data-time=(line.time) { (Plain(&line.to_string())) "\n" }
                }
                @if footage.lines_left_out > 0 { "and " (footage.lines_left_out) " more lines" }
                @if footage.console.is_empty() { "Nothing was typed or printed." }
            }
            @if !footage.frames.is_empty() { script { (PreEscaped(SCRIPT)) } }
        }
    }
}

/// As `plan.js` describes it.
fn frame(Frame { time, yaw, figures }: &Frame) -> Value {
    let tenths = |at: Vec3| (at * 10.0).round().as_ivec3().to_array();
    let figures = figures.iter().map(|&(number, figure, seen)| {
        let error = seen.cgame.map(|shown| tenths(shown - seen.server));
        json!([number, figure as u8, tenths(seen.server), error])
    });
    json!([time, *yaw as i32, Vec::from_iter(figures)])
}

/// Likewise, the lowest first.
fn floors(footage: &Footage) -> Vec<Value> {
    let liquid = Contents::WATER | Contents::SLIME | Contents::LAVA;
    let floors = footage.level.map().floors();
    let mut floors =
        Vec::from_iter(floors.filter(|f| f.contents.intersects(liquid | Contents::SOLID)));
    let area = |floor: &Floor| (floor.bounds.maxs - floor.bounds.mins).truncate().element_product();
    floors.sort_by(|a, b| area(b).total_cmp(&area(a)));
    let mut corners = 0;
    floors.retain(|floor| {
        corners += floor.corners.len();
        corners <= MOST_CORNERS
    });
    let height = |floor: &Floor| {
        floor.corners.iter().map(|at| at.z).sum::<f32>() / floor.corners.len() as f32
    };
    floors.sort_by(|a, b| height(a).total_cmp(&height(b)));
    let floor = |floor: &Floor| {
        let outline = floor.corners.iter().flat_map(|at| [at.x, at.y].map(|c| c.round() as i32));
        let is_liquid = u8::from(floor.contents.intersects(liquid));
        json!([
            floor.bounds.mins.z as i32,
            height(floor) as i32,
            is_liquid,
            Vec::from_iter(outline)
        ])
    };
    floors.iter().map(floor).collect()
}
