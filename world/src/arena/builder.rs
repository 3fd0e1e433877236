//! A map under construction.

use std::fmt::Display;

use glam::Vec3;

use crate::material::Material;
use crate::{Bounds, Contents, Plane, SurfaceFlags};

pub(super) const STONE: Material = solid(SurfaceFlags::NONE);

pub(super) const fn solid(surface: SurfaceFlags) -> Material {
    Material { contents: Contents::SOLID, surface }
}

pub(super) const fn volume(contents: Contents) -> Material {
    Material { contents, surface: SurfaceFlags::NONE }
}

/// A box, or half of one.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) bounds: Bounds,
    pub(super) material: Material,
    /// The normal of a cut through the centre.
    slant: Option<Vec3>,
}

pub(super) fn block(bounds: Bounds, material: Material) -> Block {
    Block { bounds, material, slant: None }
}

impl Block {
    /// The wedge that is left when the edge toward `edge` is cut off, corner to corner. Two
    /// components of `edge` are ±1, and one is 0.
    pub(super) fn without_edge(self, edge: Vec3) -> Block {
        let size = self.bounds.maxs - self.bounds.mins;
        Block { slant: Some((edge / size).normalize()), ..self }
    }

    pub(super) fn shifted(self, offset: Vec3) -> Block {
        Block { bounds: self.bounds.shifted(offset), ..self }
    }

    pub(super) fn planes(&self) -> impl Iterator<Item = Plane> {
        let cut = self.slant.map(|normal| Plane::through(self.bounds.centre(), normal));
        self.bounds.faces().into_iter().chain(cut)
    }
}

/// The control points of the smallest patch, row by row.
pub(super) type Curve = [[Vec3; 3]; 3];

pub(super) struct Builder {
    pub(super) world: Vec<Block>,
    pub(super) curves: Vec<Curve>,
    /// The models after the world, each of one block.
    pub(super) models: Vec<Block>,
    pub(super) entities: Vec<EntityText>,
}

impl Builder {
    pub(super) fn new() -> Builder {
        Builder { world: Vec::new(), curves: Vec::new(), models: Vec::new(), entities: Vec::new() }
    }

    pub(super) fn entity(&mut self, class: &str) -> &mut EntityText {
        self.entities.push_mut(EntityText(String::new())).set("classname", class)
    }

    pub(super) fn entity_with_model(&mut self, class: &str, model: Block) -> &mut EntityText {
        self.models.push(model);
        let name = format!("*{}", self.models.len());
        self.entity(class).set("model", name)
    }
}

/// The lines between the braces of an entity.
pub(super) struct EntityText(pub(super) String);

impl EntityText {
    pub(super) fn set(&mut self, key: &str, value: impl Display) -> &mut EntityText {
        self.0 += &format!("\"{key}\" \"{value}\"\n");
        self
    }

    pub(super) fn at(&mut self, Vec3 { x, y, z }: Vec3) -> &mut EntityText {
        self.set("origin", format_args!("{x} {y} {z}"))
    }
}
