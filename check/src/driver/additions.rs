//! The arena, with a scenario's entities and brushes in it.

use qvmkit_syscalls::Level;
use qvmkit_world::arena::Addition;
use qvmkit_world::{Bounds, Contents, SurfaceFlags, Vec3};

use super::stations::Stations;
use crate::error::{CheckError, Problem};
use crate::scenario::{Brush, Entity, Finite, Script};

pub(super) fn furnished(level: &Level, script: &Script) -> Result<Level, CheckError> {
    if script.entities.is_empty() && script.brushes.is_empty() {
        return Ok(level.clone());
    }
    let arena = match level.is_arena() {
        true => additions(script, &Stations::new(level))
            .and_then(|all| Level::arena_with(&all).map_err(|error| error.to_string())),
        false => Err("only the arena takes them".to_owned()),
    };
    arena.map_err(|problem| {
        CheckError::new(Problem::Additions { map: level.name().to_owned(), problem })
    })
}

fn additions(script: &Script, stations: &Stations<'_>) -> Result<Vec<Addition>, String> {
    // Every station faces along x.
    let vector = |size: [Finite; 3]| Vec3::from(size.map(|side| side.0));
    let entities = script.entities.iter().map(|Entity { class, at, offset, size, keys }| {
        Ok(Addition::Entity {
            class: class.clone(),
            origin: stations.point(at, *offset)?,
            size: size.map(vector),
            keys: keys.iter().map(|(key, value)| (key.clone(), value.0.clone())).collect(),
        })
    });
    let brushes = script.brushes.iter().map(|Brush { at, offset, size, contents, surface }| {
        let (middle, half) = (stations.point(at, *offset)?, vector(*size) / 2.0);
        Ok(Addition::Brush {
            bounds: Bounds::new(middle - half, middle + half),
            contents: contents.map_or(Contents::SOLID, Contents),
            surface: SurfaceFlags(*surface),
        })
    });
    entities.chain(brushes).collect()
}
