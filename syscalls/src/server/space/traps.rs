//! The game's traps that link entities and ask what is where.

use qvmkit_vm::{Address, Memory};
use qvmkit_world::{Area, Bounds, Hull};

use super::Space;
use super::game_data::{Array, GameData};
use crate::abi::{EntityNumber, MAX_ENTITIES};
use crate::collision::{self, sweep};
use crate::error::Misuse;
use crate::text::{leading_integer, lossy};
use crate::traps::{Bytes, SpaceCall};

impl Space {
    #[inline(always)]
    pub(crate) fn serve(&mut self, call: SpaceCall, memory: &mut Memory) -> Result<i32, Misuse> {
        use SpaceCall::*;
        let hull = if matches!(call, TraceCapsule(..) | ContactCapsule(..)) {
            Hull::Capsule
        } else {
            Hull::Box
        };
        match call {
            LocateGameData(entities, count, entity_size, clients, client_size) => {
                let entities = Array { start: entities, stride: entity_size };
                let clients = Array { start: clients, stride: client_size };
                self.data = GameData::new(memory, entities, count, clients)?;
            }
            Link(entity) => self.link(entity.get_mut(memory))?,
            Unlink(entity) => self.unlink(entity.get_mut(memory))?,
            SetBrushModel(entity, name) => {
                let index = brush_model_index(name.get(memory))?;
                self.set_brush_model(entity.get_mut(memory), index)?;
            }
            AdjustAreaPortal(door, open) => self.adjust_portal(door.get(memory), open != 0)?,
            Trace(out, start, mins, maxs, end, pass, mask)
            | TraceCapsule(out, start, mins, maxs, end, pass, mask) => {
                let sweep = sweep((start, end), (mins, maxs), mask, hull);
                collision::note_ray(&mut self.rays, &sweep);
                let trace = self.trace(memory, &sweep, pass)?;
                out.write(memory, &trace);
            }
            Contact(mins, maxs, entity) | ContactCapsule(mins, maxs, entity) => {
                return self
                    .touches(Bounds::new(mins, maxs), hull, entity.get(memory))
                    .map(i32::from);
            }
            PointContents(point, pass) => {
                return Ok(self.contents_at(memory, point, pass)?.0 as i32);
            }
            EntitiesInBox(mins, maxs, list, most) => {
                return self.list_touching(memory, Bounds::new(mins, maxs), list, most);
            }
            InPvs(from, to) => return Ok(self.in_sight(from, to).into()),
            InPvsIgnorePortals(from, to) => {
                return Ok(collision::in_sight(self.map(), from, to).into());
            }
            AreasConnected(a, b) => {
                return Ok(self.are_connected(self.area(a)?, self.area(b)?).into());
            }
        }
        Ok(0)
    }

    fn area(&self, number: i32) -> Result<Option<Area>, Misuse> {
        if number < 0 {
            return Ok(None);
        }
        Ok(Some(Area(Misuse::index("area", number, self.map().area_count())? as u32)))
    }

    fn list_touching(
        &self,
        memory: &mut Memory,
        bounds: Bounds,
        list: Address,
        most: i32,
    ) -> Result<i32, Misuse> {
        let list = Bytes::array(memory, list, most, size_of::<EntityNumber>());
        let list = list.map_err(|bad| Misuse::Argument("list", bad))?;
        let (mut found, mut count) = ([EntityNumber::default(); MAX_ENTITIES], 0);
        self.for_each_touching(memory, bounds, |number, _| {
            found[count] = number;
            count += 1;
            Ok(())
        })?;
        let found = &found[..count.min(most as usize)];
        list.get_mut(memory)[..size_of_val(found)].copy_from_slice(bytemuck::cast_slice(found));
        Ok(found.len() as i32)
    }
}

/// The number in a name such as `*3`.
fn brush_model_index(name: &[u8]) -> Result<i32, Misuse> {
    let number = name.strip_prefix(b"*").map(leading_integer);
    number.ok_or_else(|| Misuse::other(format!("{:.64?} is not a brush model's name", lossy(name))))
}
