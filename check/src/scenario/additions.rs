//! What a scenario puts in the arena.

use serde::{Deserialize, Serialize};

use super::print::is_default;
use super::{Finite, Place, Settings};

/// A map has 256 models at most, and the arena needs some.
const MOST: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Entity {
    pub(crate) class: String,
    pub(crate) at: Place,
    /// Forward, right and up from `at`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) offset: [Finite; 3],
    /// The length, breadth and height of its own box, as a door or a trigger has.
    pub(crate) size: Option<[Finite; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) keys: Settings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Brush {
    pub(crate) at: Place,
    /// Of its middle.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) offset: [Finite; 3],
    pub(crate) size: [Finite; 3],
    /// With none, it is solid.
    pub(crate) contents: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) surface: u32,
}

pub(super) fn objection(entities: &[Entity], brushes: &[Brush]) -> Option<String> {
    let sizes = entities.iter().filter_map(|entity| entity.size);
    let mut sides = sizes.chain(brushes.iter().map(|brush| brush.size)).flatten();
    let keys = entities.iter().flat_map(|entity| &entity.keys);
    let mut texts = (keys.flat_map(|(key, value)| [key, &value.0]))
        .chain(entities.iter().map(|entity| &entity.class));
    if entities.len() + brushes.len() > MOST {
        Some(format!("the arena has room for {MOST} more entities and brushes"))
    } else if sides.any(|Finite(side)| side < 1.0) {
        Some("each side of a `size` must be at least 1".to_owned())
    } else {
        let text = texts.find(|text| text.contains(|c: char| c == '"' || c.is_control()))?;
        Some(format!("a map cannot hold the text {text:?}"))
    }
}
