//! Line plots, as inline SVG that the page's style sheet colours.

use std::ops::Range;

use maud::{Markup, Render, html};

const VIEW_BOX: &str = "0 0 340 230";
/// The area within the axes. Vertically it runs upwards.
const ACROSS: Range<f64> = 62.0..322.0;
const UP: Range<f64> = 188.0..10.0;
/// About how many intervals an axis is divided into.
const TICKS: f64 = 4.0;
/// With more points than this, their dots would hide the line.
const MOST_DOTS: usize = 64;

pub(super) struct Plot {
    pub(super) title: &'static str,
    /// For the horizontal and the vertical axis.
    pub(super) labels: [String; 2],
    /// Of the vertical axis, so that what is only rounding looks flat.
    pub(super) least_span: f64,
    pub(super) lines: Vec<Line>,
}

pub(super) struct Line {
    /// Both its name in the legend and its class.
    pub(super) name: &'static str,
    pub(super) points: Vec<(f64, f64)>,
}

impl Line {
    /// A module's values can be anything.
    fn finite(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.points.iter().copied().filter(|(x, y)| x.is_finite() && y.is_finite())
    }
}

impl Render for Plot {
    fn render(&self) -> Markup {
        let points = self.lines.iter().flat_map(Line::finite);
        let x = Axis::new(points.clone().map(|point| point.0), 0.0, ACROSS);
        let y = Axis::new(points.map(|point| point.1), self.least_span, UP);
        let middle = |range: Range<f64>| range.start.midpoint(range.end);
        html! {
            figure {
                figcaption {
                    b { (self.title) }
                    @if self.lines.len() > 1 { @for line in &self.lines { " " span.key.(line.name) { (line.name) } } }
                }
                svg viewBox=(VIEW_BOX) role="img" aria-label=(self.title) {
                    @for (at, label) in x.ticks() {
                        line.grid x1=(at) x2=(at) y1=(UP.start) y2=(UP.end) {}
                        text x=(at) y=(UP.start + 15.0) text-anchor="middle" { (label) }
                    }
                    @for (at, label) in y.ticks() {
                        line.grid x1=(ACROSS.start) x2=(ACROSS.end) y1=(at) y2=(at) {}
                        text x=(ACROSS.start - 5.0) y=(at + 4.0) text-anchor="end" { (label) }
                    }
                    text x=(middle(ACROSS)) y=(UP.start + 34.0) text-anchor="middle" { (self.labels[0]) }
                    text transform="rotate(-90)" x=(-middle(UP)) y="11" text-anchor="middle" { (self.labels[1]) }
                    @for line in &self.lines { (trace(line, &x, &y)) }
                }
            }
        }
    }
}

fn trace(line: &Line, x: &Axis, y: &Axis) -> Markup {
    let places: Vec<(f64, f64)> =
        line.finite().map(|point| (x.place(point.0), y.place(point.1))).collect();
    let points: Vec<String> = places.iter().map(|(x, y)| format!("{x},{y}")).collect();
    html! {
        g.line.(line.name) {
            polyline points=(points.join(" ")) {}
            @if places.len() <= MOST_DOTS { @for (x, y) in &places { circle cx=(x) cy=(y) r="2" {} } }
        }
    }
}

/// Maps values to one direction of the picture. It starts and ends at a tick.
struct Axis {
    /// 1, 2 or 5 times a power of ten.
    step: f64,
    /// The first and the last tick, counted in steps.
    first: f64,
    last: f64,
    picture: Range<f64>,
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, least_span: f64, picture: Range<f64>) -> Self {
        let range = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = range.unwrap_or_default();
        let margin = (least_span - (high - low)).max(0.0) / 2.0;
        let (low, high) = match (low - margin, high + margin) {
            (low, high) if low < high => (low, high),
            (only, _) => {
                (only - (only.abs() / 100.0).max(1.0), only + (only.abs() / 100.0).max(1.0))
            }
        };
        let rough = (high - low) / TICKS;
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * power >= rough).unwrap_or(10.0)
            * power;
        Self { step, first: (low / step).floor(), last: (high / step).ceil(), picture }
    }

    /// To a tenth of a pixel, which keeps the page small.
    fn place(&self, value: f64) -> f64 {
        let share = (value / self.step - self.first) / (self.last - self.first);
        ((self.picture.start + share * (self.picture.end - self.picture.start)) * 10.0).round()
            / 10.0
    }

    /// The place and the label of each tick.
    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        (0..=(self.last - self.first) as u32).map(move |tick| {
            let value = (self.first + f64::from(tick)) * self.step;
            let is_long = value.abs() >= 1e7 || decimals > 5;
            (
                self.place(value),
                if is_long { format!("{value:.1e}") } else { format!("{value:.decimals$}") },
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(values: &[f64]) -> Vec<(f64, String)> {
        Axis::new(values.iter().copied(), 0.0, 0.0..100.0).ticks().collect()
    }

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        let expected = [(0.0, "-0.2"), (25.0, "0.0"), (50.0, "0.2"), (75.0, "0.4"), (100.0, "0.6")];
        assert_eq!(ticks(&[0.55, -0.1]), expected.map(|(at, label)| (at, label.to_owned())));
    }

    #[test]
    fn no_values_make_an_axis_without_a_length() {
        let largest = f64::from(f32::MAX);
        for values in [&[][..], &[7.0], &[largest], &[-largest, largest], &[0.0, 1e-40]] {
            let ticks = ticks(values);
            assert!((2..8).contains(&ticks.len()), "{ticks:?}");
            assert_eq!((ticks[0].0, ticks[ticks.len() - 1].0), (0.0, 100.0));
        }
    }
}
