//! One finding on the page, with its plots.

use maud::{Markup, html};
use qvmkit_check::report::{Divergence, Evidence, Finding, Point, Quantity};

use super::Plain;
use super::plot::{Line, Plot};
use crate::words::{identity, joined, standing};

const AXES: [&str; 3] = ["x", "y", "z"];

pub(super) fn article(finding: &Finding, matches: usize) -> Markup {
    html! {
        article.(finding.severity.name()) {
            h3 {
                span.badge { (standing(finding)) ": " (finding.kind.name()) }
                " " (Plain(&finding.summary))
            }
            @if matches > 1 && !finding.maps.is_empty() { p { "Seen on " (Plain(&joined(finding.maps.iter()))) "." } }
            @for detail in &finding.details { p { (Plain(detail)) } }
            @if let Evidence::Stop(stop) = &finding.evidence {
                ol.backtrace start="0" { @for frame in &stop.backtrace { li { (Plain(frame)) } } }
            }
            @if let Evidence::Unmet(unmet) = &finding.evidence {
                pre { @for line in &unmet.console { (Plain(line)) "\n" } }
            }
            p.help { (Plain(&finding.advice)) }
            p { small { (Plain(&identity(finding))) } }
            @if let Some(scenario) = &finding.scenario {
                pre { @for line in scenario.lines() { (Plain(line)) "\n" } }
            }
            @if let Some(divergence) = finding.divergence() { (plots(divergence)) }
        }
    }
}

/// Both sides' paths; the coordinate in which they differ most; and the distance between them.
fn plots(Divergence { series, quantity, .. }: &Divergence) -> Markup {
    let unit = quantity.unit();
    let start = series.first().map_or(0, |point| point.time);
    let time = |point: &Point| f64::from(point.time) - f64::from(start);
    let since = format!("ms after {:.2} s", f64::from(start) / 1000.0);
    let label = |axis: usize| format!("{}, {unit}", AXES[axis]);
    let [across, up] = widest_axes(series);
    let worst = most_divergent_axis(series);
    let errors = series.iter().map(|point| (time(point), point.error.into())).collect();
    let plots = [
        Plot {
            title: if *quantity == Quantity::Velocity { "Both velocities" } else { "Both paths" },
            labels: [label(across), label(up)],
            least_span: 0.0,
            lines: sides(series, |_, value| (value[across].into(), value[up].into())),
        },
        Plot {
            title: "Where they differ most",
            labels: [since.clone(), label(worst)],
            least_span: 0.0,
            lines: sides(series, |point, value| (time(point), value[worst].into())),
        },
        Plot {
            title: "Error over time",
            labels: [since, unit.to_owned()],
            least_span: 0.0,
            lines: vec![Line { name: "error", points: errors }],
        },
    ];
    html! { div.plots { @for plot in &plots { (plot) } } }
}

/// A line for each side. `place` is given each point, and that side's value in it.
fn sides(series: &[Point], place: impl Fn(&Point, [f32; 3]) -> (f64, f64)) -> Vec<Line> {
    vec![
        Line { name: "server", points: series.iter().map(|p| place(p, p.server)).collect() },
        Line { name: "cgame", points: series.iter().map(|p| place(p, p.cgame)).collect() },
    ]
}

/// The plane in which the paths spread furthest, so that height is up if it is one of its axes.
fn widest_axes(series: &[Point]) -> [usize; 2] {
    let extent = |axis: usize| {
        let values = || series.iter().flat_map(|point| [point.server[axis], point.cgame[axis]]);
        values().fold(f32::MIN, f32::max) - values().fold(f32::MAX, f32::min)
    };
    // Of two flat axes, dropping y gives a view from the side.
    match [1, 0, 2].into_iter().min_by(|&a, &b| extent(a).total_cmp(&extent(b))) {
        Some(0) => [1, 2],
        Some(1) => [0, 2],
        _ => [0, 1],
    }
}

fn most_divergent_axis(series: &[Point]) -> usize {
    let gap = |axis: usize| {
        series
            .iter()
            .map(|point| (point.server[axis] - point.cgame[axis]).abs())
            .fold(0.0, f32::max)
    };
    (0..AXES.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
}
