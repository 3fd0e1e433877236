//! Where the game's entities are. This file links them into the map.

mod footprint;
mod game_data;
mod queries;
mod sectors;
mod sight;
mod traps;

use glam::Vec3;
use qvmkit_world::{AreaPortals, Bounds, Contents, Map, ModelId};

use self::footprint::Footprint;
use self::game_data::{GameData, slot};
use self::sectors::Sectors;
pub(super) use self::sight::Sight;
use crate::abi::{EntityState, MAX_ENTITIES, SharedEntity};
use crate::error::Misuse;
use crate::{Level, collision};

/// The map, with the game's entities in it.
#[derive(Clone)]
pub(super) struct Space {
    level: Level,
    pub(super) data: GameData,
    pub(super) rays: Vec<collision::Ray>,
    portals: AreaPortals,
    footprints: Vec<Footprint>,
    sectors: Sectors,
}

impl Space {
    pub(super) fn new(level: &Level) -> Self {
        let map = level.map();
        Self {
            level: level.clone(),
            data: GameData::default(),
            rays: Vec::new(),
            portals: AreaPortals::new(map),
            footprints: vec![Footprint::default(); MAX_ENTITIES],
            sectors: Sectors::new(map.model_bounds(ModelId::WORLD)),
        }
    }

    pub(super) fn map(&self) -> &Map {
        self.level.map()
    }

    fn link(&mut self, entity: &mut SharedEntity) -> Result<(), Misuse> {
        let slot = slot(entity.state.number)?;
        let mut bounds = Bounds::new(entity.mins, entity.maxs);
        if entity.placement().angles != Vec3::ZERO {
            bounds = Bounds::POINT.grown(bounds.radius());
        }
        bounds = bounds.shifted(entity.current_origin).grown(1.0);
        (entity.abs_min, entity.abs_max) = (bounds.mins, bounds.maxs);
        entity.state.solid = packed_box(entity);
        entity.link_count = entity.link_count.wrapping_add(1);
        entity.linked = 1;
        self.footprints[slot].place(self.level.map(), bounds);
        self.sectors.insert(slot, bounds);
        Ok(())
    }

    fn unlink(&mut self, entity: &mut SharedEntity) -> Result<(), Misuse> {
        self.sectors.remove(slot(entity.state.number)?);
        entity.linked = 0;
        Ok(())
    }

    /// Gives an entity the shape of one of the map's models, and links it.
    fn set_brush_model(&mut self, entity: &mut SharedEntity, index: i32) -> Result<(), Misuse> {
        let Bounds { mins, maxs } = self.map().model_bounds(collision::model(self.map(), index)?);
        (entity.mins, entity.maxs) = (mins, maxs);
        entity.state.model_index = index;
        entity.is_brush_model = 1;
        entity.contents = Contents::ALL.0;
        self.link(entity)
    }

    /// Opens or closes the way between the two areas that a door touches, if it touches two.
    fn adjust_portal(&mut self, door: &SharedEntity, open: bool) -> Result<(), Misuse> {
        let [Some(a), Some(b)] = self.footprints[slot(door.state.number)?].areas else {
            return Ok(());
        };
        self.portals.adjust(a, b, open).map_err(|error| Misuse::other(error.to_string()))
    }
}

/// The value of `s.solid`, from which cgame rebuilds the box to predict against.
fn packed_box(entity: &SharedEntity) -> i32 {
    if entity.is_brush_model != 0 {
        return EntityState::SOLID_BRUSH_MODEL;
    }
    if !Contents(entity.contents).intersects(Contents::SOLID | Contents::BODY) {
        return 0;
    }
    let [width, below, above] =
        [entity.maxs.x, -entity.mins.z, entity.maxs.z + 32.0].map(|size| (size as u8).max(1));
    i32::from_le_bytes([width, below, above, 0])
}
