//! Finds the solids along a move, nearest leaf first.

use glam::Vec3;

use super::tracer::{CLEARANCE, Tracer};
use crate::Map;
use crate::tree::{Link, Solids, Tree};

/// The engine takes this for the reach of any box toward a slanted node. The choice decides the
/// order in which solids are met, and so which of two equal hits is reported.
const SLANTED_REACH: f32 = 2048.0;

/// A point of the move.
#[derive(Clone, Copy)]
struct Waypoint {
    fraction: f32,
    position: Vec3,
}

impl Waypoint {
    fn toward(self, other: Waypoint, share: f32) -> Waypoint {
        Waypoint {
            fraction: self.fraction + (other.fraction - self.fraction) * share,
            position: self.position + (other.position - self.position) * share,
        }
    }
}

impl Tracer {
    pub(super) fn meet_world(&mut self, map: &Map) {
        if self.is_stationary {
            for cell in map.tree.cells_touching(self.extent.grown(1.0)) {
                self.meet_solids(map, &cell.solids);
            }
        } else {
            let from = Waypoint { fraction: 0.0, position: self.sweep.start };
            let to = Waypoint { fraction: 1.0, position: self.sweep.end };
            self.descend(map, Tree::ROOT, from, to);
        }
    }

    /// Follows a piece of the move through a subtree.
    fn descend(&mut self, map: &Map, mut link: Link, mut from: Waypoint, to: Waypoint) {
        while self.trace.fraction > from.fraction {
            let node = match link {
                Link::Cell(cell) => {
                    return self.meet_solids(map, &map.tree.cells[cell as usize].solids);
                }
                Link::Node(node) => &map.tree.nodes[node as usize],
            };
            let reach = match node.axis {
                Some(axis) => self.sweep.bounds.maxs[axis.into()],
                None if self.is_point => 0.0,
                None => SLANTED_REACH,
            };
            let (before, after) = (node.distance(from.position), node.distance(to.position));
            let margin = reach + 1.0;
            link = if before >= margin && after >= margin {
                node.front
            } else if before < -margin && after < -margin {
                node.back
            } else {
                let (near, far) =
                    if before < after { (node.back, node.front) } else { (node.front, node.back) };
                let (near_until, far_from) = overlap(before, after, reach);
                self.descend(map, near, from, from.toward(to, near_until));
                from = from.toward(to, far_from);
                far
            };
        }
    }

    pub(super) fn meet_solids(&mut self, map: &Map, solids: &Solids) {
        for &index in &solids.brushes {
            if self.trace.fraction == 0.0 {
                return;
            }
            if self.tested_brushes.insert(index) {
                self.meet_brush(&map.brushes[index as usize]);
            }
        }
        for &index in &solids.patches {
            if self.trace.fraction == 0.0 {
                return;
            }
            if self.tested_patches.insert(index) {
                self.meet_patch(&map.patches[index as usize]);
            }
        }
    }
}

/// For a piece whose ends are `before` and `after` from a plane: the share of it at which the hull
/// has left the side that it came from, and the share at which it reaches the other.
fn overlap(before: f32, after: f32, reach: f32) -> (f32, f32) {
    let scale = f64::from(1.0 / (before - after));
    let share = |distance: f32, clearance: f64| {
        (((f64::from(distance) + clearance) * scale) as f32).clamp(0.0, 1.0)
    };
    if before < after {
        (share(before - reach, CLEARANCE), share(before + reach, CLEARANCE))
    } else if before > after {
        (share(before + reach, CLEARANCE), share(before - reach, -CLEARANCE))
    } else {
        (1.0, 0.0)
    }
}
