//! What trials put in the arena, on the way of the scene "meeting something new".

use qvmkit_world::Contents;

use super::trial::Twist;
use crate::scenario::{Brush, Entity, Finite, Place, Setting};
use crate::stock;

const SITE: &str = "flat";

/// So far ahead.
pub(super) fn entity(class: &str, ahead: f32) -> Entity {
    let (at, offset) = (Place::Named(SITE.to_owned()), [ahead, 0.0, 0.0].map(Finite));
    Entity { class: class.to_owned(), at, offset, size: None, keys: Default::default() }
}

/// An entity of this class, and what it takes to set it going.
pub(super) fn furnishings(class: &str, spawn_flags: u8) -> Vec<Twist> {
    const NEAR: f32 = 140.0;
    let with = |mut entity: Entity, key: &str, value: &str| {
        entity.keys.insert(key.to_owned(), Setting(value.to_owned()));
        entity
    };
    let sized = |entity, size: [f32; 3]| Entity { size: Some(size.map(Finite)), ..entity };
    let aim = Entity { offset: [400.0, 0.0, 120.0].map(Finite), ..entity(stock::PLACE_CLASS, 0.0) };
    let mut subject = with(entity(class, NEAR), "target", "aim");
    if spawn_flags != 0 {
        subject = with(subject, "spawnflags", &spawn_flags.to_string());
    }
    let mut entities = vec![with(aim, "targetname", "aim")];
    entities.extend(match class.split('_').next() {
        Some("trigger") => vec![sized(subject, [96.0; 3])],
        Some("func") => {
            let low = Entity { offset: [NEAR + 60.0, 0.0, -16.0].map(Finite), ..subject };
            vec![sized(low, [192.0, 128.0, 14.0])]
        }
        Some("target" | "shooter") => {
            let trigger = sized(entity(stock::TRIGGER_CLASS, NEAR), [32.0; 3]);
            vec![with(subject, "targetname", "subject"), with(trigger, "target", "subject")]
        }
        _ => vec![subject],
    });
    entities.into_iter().map(Twist::Entity).collect()
}

/// A floor and a wall with these flags.
pub(super) fn surfaces(surface: u32) -> Vec<Twist> {
    let floor = brush([200.0, 0.0, -23.0], [320.0, 256.0, 2.0]);
    let wall = brush([376.0, 0.0, 104.0], [32.0, 256.0, 256.0]);
    [floor, wall].map(|brush| Twist::Brush(Brush { surface, ..brush })).into()
}

/// A volume with those of these bits that the engine gives no meaning.
pub(super) fn volume(bits: u32) -> Vec<Twist> {
    let known = Contents::ALL.iter_names().map(|(_, bit)| bit).filter(|&bit| bit != Contents::ALL);
    let contents = Some(known.fold(bits, |bits, bit| bits & !bit.0));
    vec![Twist::Brush(Brush { contents, ..brush([260.0, 0.0, 104.0], [256.0; 3]) })]
}

fn brush(offset: [f32; 3], size: [f32; 3]) -> Brush {
    let at = Place::Named(SITE.to_owned());
    Brush { at, offset: offset.map(Finite), size: size.map(Finite), contents: None, surface: 0 }
}
