//! The clusters and areas that a linked entity reaches into.

use qvmkit_world::{Area, Bounds, Cluster, Map};

/// How many of the leaves that an entity touches are looked at.
const LINK_LEAVES: usize = 128;
/// How many of their clusters are kept.
const LINK_CLUSTERS: usize = 16;

/// Where an entity could be seen from, as of its last link.
#[derive(Clone, Default)]
pub(super) struct Footprint {
    /// The box that the rest was worked out for.
    bounds: Option<Bounds>,
    clusters: Vec<Cluster>,
    pub(super) areas: [Option<Area>; 2],
}

impl Footprint {
    pub(super) fn place(&mut self, map: &Map, bounds: Bounds) {
        // Games link much that has not moved.
        if self.bounds.replace(bounds) == Some(bounds) {
            return;
        }
        self.clusters.clear();
        self.areas = [None; 2];
        for leaf in map.leaves_touching(bounds).take(LINK_LEAVES) {
            self.clusters.extend(leaf.cluster.filter(|_| self.clusters.len() < LINK_CLUSTERS));
            if leaf.area.is_some() && leaf.area != self.areas[0] {
                self.areas[usize::from(self.areas[0].is_some())] = leaf.area;
            }
        }
    }

    pub(super) fn is_in_sight(&self, map: &Map, eye: Option<Cluster>) -> bool {
        self.clusters.len() == LINK_CLUSTERS || self.clusters.iter().any(|&to| map.sees(eye, to))
    }
}
