//! What can be seen from where: clusters, which never change, and areas, which doors divide.

use std::collections::BTreeMap;

use crate::Map;
use crate::bsp::limits;

/// A group of leaves that see the same things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cluster(pub u32);

/// A part of the map that doors can close off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Area(pub u32);

/// A convex piece of space. Inside walls and outside the map it has neither cluster nor area.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// See [`Map::sees`].
    pub cluster: Option<Cluster>,
    /// See [`AreaPortals`].
    pub area: Option<Area>,
}

pub(crate) enum Visibility {
    /// The map was compiled without visibility.
    Everything,
    /// For each cluster a row, with a bit for each cluster. `row_bytes` is not zero.
    Table { rows: Box<[u8]>, row_bytes: usize },
}

impl Visibility {
    pub(crate) fn sees(&self, from: Option<Cluster>, Cluster(to): Cluster) -> bool {
        let Visibility::Table { rows, row_bytes } = self else { return true };
        let row = |index: u32| rows.chunks_exact(*row_bytes).nth(index as usize);
        from.and_then(|Cluster(from)| row(from))
            .or_else(|| row(0))
            .and_then(|row| row.get(to as usize / 8))
            .is_some_and(|byte| byte & (1 << (to % 8)) != 0)
    }
}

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

    #[test]
    fn an_eye_outside_the_table_uses_its_first_row() {
        let table = Visibility::Table { rows: [0b01, 0b10].into(), row_bytes: 1 };
        assert!(table.sees(Some(Cluster(1)), Cluster(1)));
        assert!(!table.sees(Some(Cluster(1)), Cluster(0)));
        assert!(table.sees(None, Cluster(0)) && table.sees(Some(Cluster(9)), Cluster(0)));
        assert!(!table.sees(None, Cluster(99)));
    }
}
