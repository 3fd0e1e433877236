//! The plot of one station, in its own coordinates: the player starts above the origin.

use std::ops::Range;

use glam::Vec3;

use super::builder::{Block, Builder, Curve, EntityText, STONE, block};
use crate::Bounds;

/// Where things to stand on begin, behind the player.
pub(super) const REAR: f32 = -64.0;
/// Where a station's subject begins. A teleported player is flung forward, but stops before this.
pub(super) const NEAR: f32 = 256.0;
/// Where a station ends.
pub(super) const FAR: f32 = 896.0;
/// The breadth of a station.
pub(super) const LANE: Range<f32> = -192.0..192.0;
/// The height of a standing player's origin.
pub(super) const STANDING: f32 = 24.0;

/// The box that spans three ranges.
pub(super) fn span(x: Range<f32>, y: Range<f32>, z: Range<f32>) -> Bounds {
    Bounds::new(Vec3::new(x.start, y.start, z.start), Vec3::new(x.end, y.end, z.end))
}

/// A block of stone from one side of the station to the other.
pub(super) fn across(x: Range<f32>, z: Range<f32>) -> Block {
    block(span(x, LANE, z), STONE)
}

pub(super) struct Site<'a> {
    builder: &'a mut Builder,
    origin: Vec3,
    /// The height of what the player starts on.
    footing: f32,
}

impl<'a> Site<'a> {
    pub(super) fn new(builder: &'a mut Builder, origin: Vec3) -> Site<'a> {
        Site { builder, origin, footing: 0.0 }
    }

    pub(super) fn add(&mut self, block: Block) {
        self.builder.world.push(block.shifted(self.origin));
    }

    pub(super) fn add_curve(&mut self, curve: Curve) {
        self.builder.curves.push(curve.map(|row| row.map(|point| point + self.origin)));
    }

    /// Starts the player on a platform that ends at [`NEAR`].
    pub(super) fn raise_start(&mut self, height: f32) {
        self.add(across(REAR..NEAR, 0.0..height));
        self.footing = height;
    }

    pub(super) fn point_entity(&mut self, class: &str, position: Vec3) -> &mut EntityText {
        self.builder.entity(class).at(self.origin + position)
    }

    /// An entity whose model is in the world's coordinates, as triggers must be.
    pub(super) fn block_entity(&mut self, class: &str, block: Block) -> &mut EntityText {
        self.builder.entity_with_model(class, block.shifted(self.origin))
    }

    /// An entity whose model is given relative to the point that it turns around.
    pub(super) fn pivoted_entity(
        &mut self,
        class: &str,
        at: Vec3,
        block: Block,
    ) -> &mut EntityText {
        self.builder.entity_with_model(class, block).at(self.origin + at)
    }

    /// Marks where the player starts.
    pub(super) fn finish(mut self, name: &str) {
        let start = Vec3::Z * (self.footing + STANDING);
        self.point_entity("info_notnull", start).set("targetname", name).set("angle", 0);
    }
}
