//! Bounds on the time and memory that a map can cost. `docs/maps.md` lists them.
//!
//! Records name ranges of other records, and ranges may overlap, so a small file can describe an
//! enormous map. Most limits therefore count uses, not records.

use crate::MapError;

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub(crate) most: usize,
    what: &'static str,
}

/// A model's number must fit its network field.
pub(crate) const MODELS: Limit = Limit { most: 256, what: "models" };
/// A snapshot has a bit for each area.
pub(crate) const AREAS: Limit = Limit { most: 256, what: "areas" };
pub(crate) const TREE_DEPTH: Limit = Limit { most: 512, what: "levels in its tree" };
pub(crate) const ENTITY_TEXT: Limit = Limit { most: 1 << 24, what: "bytes of entity text" };
pub(crate) const NODES: Limit = Limit { most: 1 << 21, what: "nodes or leaves" };
pub(crate) const BRUSH_SIDES: Limit = Limit { most: 1 << 23, what: "brush sides" };
pub(crate) const LISTINGS: Limit =
    Limit { most: 1 << 24, what: "brushes and surfaces listed by leaves and models" };
pub(crate) const TRACE_WORK: Limit = Limit { most: 1 << 26, what: "planes in reach of one trace" };
pub(crate) const PATCH_SIDE: Limit = Limit { most: 129, what: "points along a patch" };
pub(crate) const PATCH_POINTS: Limit = Limit { most: 1 << 20, what: "points in all patches" };
pub(crate) const PATCH_WORK: Limit =
    Limit { most: 1 << 29, what: "plane comparisons to prepare its patches" };

impl Limit {
    pub(crate) fn check(self, count: usize) -> Result<(), MapError> {
        if count > self.most {
            return Err(MapError::TooLarge { what: self.what, most: self.most });
        }
        Ok(())
    }

    pub(crate) fn budget(self) -> Budget {
        Budget { limit: self, spent: 0 }
    }
}

/// A running total that must stay within a limit.
pub(crate) struct Budget {
    limit: Limit,
    spent: usize,
}

impl Budget {
    pub(crate) fn spend(&mut self, amount: usize) -> Result<(), MapError> {
        self.spent = self.spent.saturating_add(amount);
        self.limit.check(self.spent)
    }
}
