//! A loaded map, and the questions about it that need no sweep.

use std::collections::BTreeSet;
use std::fmt;

use glam::Vec3;

use crate::brush::Brush;
use crate::patch::Patch;
use crate::polygon::Polygon;
use crate::tree::{Solids, Tree};
use crate::visibility::Visibility;
use crate::{Bounds, Cluster, Contents, Entity, Leaf, entities};

/// The collision and visibility data of a map, with its entity text.
pub struct Map {
    pub(crate) entity_text: Box<[u8]>,
    pub(crate) tree: Tree,
    pub(crate) brushes: Vec<Brush>,
    pub(crate) patches: Vec<Patch>,
    /// Never empty: the world comes first.
    pub(crate) models: Vec<Model>,
    pub(crate) visibility: Visibility,
    pub(crate) area_count: usize,
}

pub(crate) struct Model {
    pub(crate) bounds: Bounds,
    /// Empty for the world, whose solids are found through the tree.
    pub(crate) solids: Solids,
    /// However it is turned, nothing of it is further than this from its origin. It may be infinite.
    pub(crate) radius: f32,
}

/// The world, or a part of it that moves on its own. Using the id with any map but the one that
/// [gave it out](Map::model) may panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId(u8);

/// A face of one of the world's brushes that can be seen from above.
pub struct Floor {
    /// Its corners, in order.
    pub corners: Vec<Vec3>,
    /// The box around the brush.
    pub bounds: Bounds,
    /// What the brush is made of.
    pub contents: Contents,
}

impl ModelId {
    /// All of the map that does not move.
    pub const WORLD: ModelId = ModelId(0);

    /// The `N` of the name `*N`.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl Map {
    /// The text that lists the entities, to be read with [`next_token`](crate::next_token).
    pub fn entity_text(&self) -> &[u8] {
        &self.entity_text
    }

    /// The entities, as far as their text is well formed.
    pub fn entities(&self) -> Vec<Entity> {
        entities::parse(&self.entity_text)
    }

    /// The number of models, the world included.
    pub fn model_count(&self) -> usize {
        self.models.len()
    }

    /// The model that entities call `*index`.
    #[inline]
    pub fn model(&self, index: usize) -> Option<ModelId> {
        u8::try_from(index).ok().filter(|_| index < self.models.len()).map(ModelId)
    }

    /// The box around a model, with a unit to spare on each side.
    pub fn model_bounds(&self, model: ModelId) -> Bounds {
        self.models[model.index()].bounds
    }

    /// What a plan of the map shows.
    pub fn floors(&self) -> impl Iterator<Item = Floor> {
        /// The work grows with the cube of a brush's sides.
        const MOST_SIDES: usize = 32;
        let moving = self.models.iter().flat_map(|model| &model.solids.brushes);
        let moving = BTreeSet::from_iter(moving.map(|&index| index as usize));
        let brushes = self.brushes.iter().enumerate();
        let still = brushes.filter(move |(index, brush)| {
            !moving.contains(index) && brush.sides.len() <= MOST_SIDES
        });
        still.flat_map(|(_, &Brush { bounds, contents, ref sides })| {
            let planes = Vec::from_iter(sides.iter().map(|side| side.plane));
            let tops = Polygon::faces(&planes).filter(|(plane, _)| plane.normal.z > 0.0);
            Vec::from_iter(tops.map(|(_, top)| Floor { corners: top.points, bounds, contents }))
        })
    }

    /// The leaf that holds a point.
    pub fn leaf_at(&self, point: Vec3) -> Leaf {
        self.tree.cell_at(point).leaf
    }

    /// The leaves that a box touches, in the engine's order.
    pub fn leaves_touching(&self, bounds: Bounds) -> impl Iterator<Item = Leaf> {
        self.tree.cells_touching(bounds).map(|cell| cell.leaf)
    }

    /// Whether anything in `to` might be seen from `from`, were all doors open. An eye in no
    /// cluster sees what the first cluster sees.
    pub fn sees(&self, from: Option<Cluster>, to: Cluster) -> bool {
        self.visibility.sees(from, to)
    }

    /// One more than the highest [`Area`](crate::Area).
    pub fn area_count(&self) -> usize {
        self.area_count
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Map")
            .field("models", &self.models.len())
            .field("brushes", &self.brushes.len())
            .field("patches", &self.patches.len())
            .finish_non_exhaustive()
    }
}
