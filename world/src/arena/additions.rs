//! What a user may put in the arena.

use glam::Vec3;

use super::builder::{Builder, STONE, block};
use crate::material::Material;
use crate::{Bounds, Contents, SurfaceFlags};

/// Something more in the arena.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields' names say it all")]
pub enum Addition {
    /// A box that is part of the world.
    Brush { bounds: Bounds, contents: Contents, surface: SurfaceFlags },
    /// With a size, it has a box of its own around its origin. No text may hold a quote.
    Entity { class: String, origin: Vec3, size: Option<Vec3>, keys: Vec<(String, String)> },
}

impl Addition {
    pub(super) fn add_to(&self, builder: &mut Builder) {
        match *self {
            Self::Brush { bounds, contents, surface } => {
                builder.world.push(block(bounds, Material { contents, surface }));
            }
            Self::Entity { ref class, origin, size, ref keys } => {
                let entity = match size.map(|size| Bounds::new(size * -0.5, size * 0.5)) {
                    // cgame takes a trigger's model to be in the world's coordinates.
                    Some(bounds) if class.starts_with("trigger_") => {
                        builder.entity_with_model(class, block(bounds.shifted(origin), STONE))
                    }
                    Some(bounds) => {
                        builder.entity_with_model(class, block(bounds, STONE)).at(origin)
                    }
                    None => builder.entity(class).at(origin),
                };
                keys.iter().for_each(|(key, value)| _ = entity.set(key, value));
            }
        }
    }
}
