//! Each missile's path from the side and from above, and its speed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Markup, html};
use qvmkit_check::report::{Flight, Footage};
use qvmkit_world::Vec3;

use super::Plain;
use super::plot::{Line, Plot};

/// Times since the launch in seconds, with places forward, left and up from there.
type Path = Vec<(f64, Vec3)>;

/// `old` is the same match in an older build.
pub(super) fn section(footage: &Footage, old: Option<&Footage>) -> Markup {
    let mut sorts = BTreeMap::<_, Vec<_>>::new();
    for flight in footage.flights.iter().filter(|flight| flight.sightings.len() > 1) {
        sorts.entry(&flight.missile).or_default().push(flight);
    }
    sorts.values_mut().for_each(|all| all.sort_by_key(|flight| Reverse(flight.sightings.len())));
    html! {
        @if !sorts.is_empty() {
            section #missiles {
                h2 { "Missiles" }
                @for (missile, flights) in sorts {
                    h3 { (Plain(missile)) }
                    @for (index, flight) in flights.into_iter().enumerate() {
                        details open[index == 0] {
                            summary { "in the scene \"" (Plain(&flight.scene)) "\"" }
                            (plots(flight, old))
                        }
                    }
                }
            }
        }
    }
}

fn plots(flight: &Flight, old: Option<&Footage>) -> Markup {
    let is_alike =
        |other: &&Flight| (&other.missile, &other.scene) == (&flight.missile, &flight.scene);
    let old = old.and_then(|old| old.flights.iter().find(is_alike));
    let (start, next) = (flight.sightings[0].1.server, flight.sightings[1].1.server);
    let forward = (next - start).with_z(0.0).normalize_or(Vec3::X);
    let place = |at: Vec3| {
        let way = at - start;
        Vec3::new(way.dot(forward), way.dot(Vec3::Z.cross(forward)), way.z)
    };
    let path = |of: &Flight, is_cgames: bool| -> Path {
        let points = of.sightings.iter().filter_map(|&(time, seen)| {
            let at = if is_cgames { seen.cgame? } else { seen.server };
            Some((f64::from(time - of.sightings[0].0) / 1000.0, place(at)))
        });
        points.collect()
    };
    let paths = [("server", path(flight, false)), ("cgame", path(flight, true))];
    let paths = Vec::from_iter(paths.into_iter().chain(old.map(|old| ("old", path(old, false)))));

    let plot = |title, labels: [&str; 2], points: &dyn Fn(&Path) -> Vec<(f64, f64)>| Plot {
        title,
        labels: labels.map(str::to_owned),
        least_span: 40.0,
        lines: paths.iter().map(|(name, path)| Line { name, points: points(path) }).collect(),
    };
    let along = |axis: usize| {
        move |path: &Path| path.iter().map(|(_, at)| (at.x.into(), at[axis].into())).collect()
    };
    html! {
        div.plots {
            (plot("From the side", ["forward, units", "up, units"], &along(2)))
            (plot("From above", ["forward, units", "left, units"], &along(1)))
            (plot("Speed", ["seconds", "units/s"], &speeds))
        }
    }
}

fn speeds(path: &Path) -> Vec<(f64, f64)> {
    let speed = |&[(then, from), (now, to)]: &[(f64, Vec3); 2]| {
        (then.midpoint(now), f64::from(from.distance(to)) / (now - then))
    };
    path.array_windows().map(speed).collect()
}
