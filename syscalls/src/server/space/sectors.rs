//! A fixed tree that sorts linked entities by where they are.
//!
//! A faster structure would not do: the order in which this one yields entities settles ties
//! between traces and the order in which triggers fire, so it has to be the engine's.

use qvmkit_world::Bounds;

use crate::abi::MAX_ENTITIES;

const DEPTH: u32 = 4;
const BRANCHES: usize = (1 << DEPTH) - 1;
const SECTORS: usize = 2 * BRANCHES + 1;

#[derive(Clone, Copy, Default)]
struct Split {
    axis: usize,
    at: f32,
}

/// Sector `n` has the upper half `2n + 1` and the lower half `2n + 2`.
#[derive(Clone)]
pub(super) struct Sectors {
    splits: [Split; BRANCHES],
    /// The slots in each sector, the latest last.
    members: [Vec<u16>; SECTORS],
    /// The sector of each slot.
    homes: Vec<Option<u8>>,
}

impl Sectors {
    pub(super) fn new(world: Bounds) -> Self {
        let mut splits = [Split::default(); BRANCHES];
        let mut extents = [world; SECTORS];
        for (sector, split) in splits.iter_mut().enumerate() {
            let Bounds { mins, maxs } = extents[sector];
            let size = maxs - mins;
            let axis = if size.x > size.y { 0 } else { 1 };
            *split = Split { axis, at: 0.5 * (maxs[axis] + mins[axis]) };
            let (upper, lower) = halves(sector);
            (extents[upper], extents[lower]) = (extents[sector], extents[sector]);
            extents[upper].mins[axis] = split.at;
            extents[lower].maxs[axis] = split.at;
        }
        Self { splits, members: Default::default(), homes: vec![None; MAX_ENTITIES] }
    }

    /// Puts a slot in the smallest sector that holds all of `bounds`.
    pub(super) fn insert(&mut self, slot: usize, bounds: Bounds) {
        self.remove(slot);
        let mut sector = 0;
        while let Some(&Split { axis, at }) = self.splits.get(sector) {
            sector = match halves(sector) {
                (upper, _) if bounds.mins[axis] > at => upper,
                (_, lower) if bounds.maxs[axis] < at => lower,
                _ => break,
            };
        }
        self.members[sector].push(slot as u16);
        self.homes[slot] = Some(sector as u8);
    }

    pub(super) fn remove(&mut self, slot: usize) {
        if let Some(sector) = self.homes[slot].take() {
            self.members[usize::from(sector)].retain(|&member| usize::from(member) != slot);
        }
    }

    /// Visits the slots of every sector that `bounds` reaches, until `visit` fails.
    pub(super) fn try_for_each<E>(
        &self,
        bounds: &Bounds,
        mut visit: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut stack, mut len) = ([0; DEPTH as usize + 1], 1);
        while len > 0 {
            len -= 1;
            let sector = stack[len];
            self.members[sector].iter().rev().try_for_each(|&slot| visit(slot.into()))?;
            let Some(&Split { axis, at }) = self.splits.get(sector) else { continue };
            let (upper, lower) = halves(sector);
            for (half, reached) in
                [(lower, bounds.mins[axis] < at), (upper, bounds.maxs[axis] > at)]
            {
                stack[len] = half;
                len += usize::from(reached);
            }
        }
        Ok(())
    }
}

fn halves(sector: usize) -> (usize, usize) {
    (2 * sector + 1, 2 * sector + 2)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    fn around(x: f32, y: f32, size: f32) -> Bounds {
        Bounds::POINT.grown(size).shifted(Vec3::new(x, y, 0.0))
    }

    fn near(sectors: &Sectors, bounds: Bounds) -> Vec<usize> {
        let mut slots = Vec::new();
        let visit = |slot| {
            slots.push(slot);
            Ok::<(), ()>(())
        };
        sectors.try_for_each(&bounds, visit).unwrap();
        slots
    }

    #[test]
    fn larger_sectors_come_first_then_upper_halves_then_later_links() {
        let mut sectors = Sectors::new(around(0.0, 0.0, 1000.0));
        sectors.insert(1, around(-900.0, -900.0, 1.0));
        sectors.insert(2, around(900.0, 900.0, 1.0));
        sectors.insert(3, around(900.0, 900.0, 1.0));
        sectors.insert(4, around(0.0, 0.0, 1.0));
        assert_eq!(near(&sectors, around(0.0, 0.0, 1000.0)), [4, 3, 2, 1]);
        assert_eq!(near(&sectors, around(-900.0, -900.0, 5.0)), [4, 1]);

        sectors.insert(2, around(900.0, 900.0, 1.0));
        sectors.remove(4);
        assert_eq!(near(&sectors, around(0.0, 0.0, 1000.0)), [2, 3, 1]);
    }
}
