//! The doors that join and part the areas of a map.

use std::collections::BTreeMap;

use crate::{Area, Map, limits};

/// Which areas of a map are joined by open doors. At first none are.
#[derive(Clone, Debug)]
pub struct AreaPortals {
    /// The number of open doors between two areas, the lower area first.
    open: BTreeMap<(Area, Area), u64>,
    /// For each area, a label that it shares with exactly the areas connected to it.
    groups: Vec<usize>,
}

/// Why a door could not be opened or closed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PortalError {
    /// The area belongs to another map.
    #[error("the map has no area {}", .0.0)]
    NoSuchArea(Area),
    /// More doors were closed than opened.
    #[error("the portal between areas {} and {} was closed more often than opened", .0.0, .1.0)]
    NotOpen(Area, Area),
}

impl AreaPortals {
    /// The areas of `map`, with every door closed.
    pub fn new(map: &Map) -> AreaPortals {
        AreaPortals::closed(map.area_count())
    }

    fn closed(area_count: usize) -> AreaPortals {
        AreaPortals { open: BTreeMap::new(), groups: (0..area_count).collect() }
    }

    /// Notes that one more door between two areas has opened, or that one has closed.
    pub fn adjust(&mut self, a: Area, b: Area, open: bool) -> Result<(), PortalError> {
        let pair = (a.min(b), a.max(b));
        self.group(pair.1).ok_or(PortalError::NoSuchArea(pair.1))?;
        let doors = self.open.entry(pair).or_default();
        let change = if open { 1 } else { -1 };
        *doors = doors.checked_add_signed(change).ok_or(PortalError::NotOpen(a, b))?;
        self.regroup();
        Ok(())
    }

    /// Whether a chain of open doors joins two areas of the map.
    pub fn connected(&self, a: Area, b: Area) -> bool {
        self.group(a).is_some_and(|group| self.group(b) == Some(group))
    }

    /// The `areamask` of a snapshot: a bit for each area that is not connected to the eye's.
    /// An eye in no area has all of the map's areas in view.
    pub fn hidden_from(&self, eye: Option<Area>) -> [u8; limits::AREAS.most / 8] {
        let mut mask = [u8::MAX; limits::AREAS.most / 8];
        for index in 0..self.groups.len() {
            if eye.is_none_or(|eye| self.connected(eye, Area(index as u32))) {
                mask[index / 8] &= !(1 << (index % 8));
            }
        }
        mask
    }

    fn group(&self, Area(index): Area) -> Option<usize> {
        self.groups.get(index as usize).copied()
    }

    fn regroup(&mut self) {
        self.open.retain(|_, doors| *doors > 0);
        self.groups = (0..self.groups.len()).collect();
        for &(Area(a), Area(b)) in self.open.keys() {
            let (kept, merged) = (self.groups[a as usize], self.groups[b as usize]);
            self.groups.iter_mut().filter(|group| **group == merged).for_each(|g| *g = kept);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_stay_connected_until_the_last_door_closes() {
        let [a, b, c, d] = [0, 1, 2, 3].map(Area);
        let mut portals = AreaPortals::closed(4);
        for (from, to) in [(a, b), (b, a), (c, b)] {
            portals.adjust(from, to, true).unwrap();
        }
        portals.adjust(a, b, false).unwrap();
        assert!(portals.connected(a, c) && !portals.connected(a, d));
        assert_eq!(portals.hidden_from(Some(c))[..2], [0b1111_1000, 0xff]);
        assert_eq!(portals.hidden_from(None)[0], 0b1111_0000);

        portals.adjust(a, b, false).unwrap();
        assert!(!portals.connected(a, c) && portals.connected(b, c));
        assert_eq!(portals.adjust(a, b, false), Err(PortalError::NotOpen(a, b)));
        assert_eq!(portals.adjust(a, Area(4), true), Err(PortalError::NoSuchArea(Area(4))));
        assert!(!portals.connected(Area(4), Area(4)));
    }
}
