//! A renderer and a sound system that only take note of what they are asked.

use std::collections::HashMap;

use glam::Vec3;
use qvmkit_vm::Memory;

use crate::abi::{EntityNumber, GlConfig, MAX_ENTITIES, Orientation, RefEntity, View};
use crate::error::Misuse;
use crate::limits;
use crate::text::lossy;
use crate::traps::{MediaCall, Text};

/// A sound that follows an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LoopingSound {
    /// What makes the sound.
    pub entity: EntityNumber,
    /// Where cgame has it.
    pub origin: Vec3,
    /// Its velocity, for the Doppler effect.
    pub velocity: Vec3,
    /// The sound's handle.
    pub sound: i32,
}

/// What cgame showed in one frame, in the order of its calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    positions: Vec<(EntityNumber, Vec3)>,
    loops: Vec<LoopingSound>,
    entities: Vec<RefEntity>,
}

impl Scene {
    /// Where cgame last told the sound system that an entity is.
    pub fn position(&self, entity: EntityNumber) -> Option<Vec3> {
        self.positions.iter().rfind(|(number, _)| *number == entity).map(|&(_, origin)| origin)
    }

    /// The looping sounds.
    pub fn loops(&self) -> &[LoopingSound] {
        &self.loops
    }

    /// What was drawn in the world, without the models in the HUD.
    pub fn entities(&self) -> &[RefEntity] {
        &self.entities
    }

    pub(super) fn clear(&mut self) {
        self.positions.clear();
        self.loops.clear();
        self.entities.clear();
    }
}

#[derive(Clone, Default)]
pub(super) struct Media {
    pub(super) scene: Scene,
    /// What has been added since the last scene was drawn or cleared.
    waiting: Vec<RefEntity>,
    /// Handle `n` is name `n - 1`.
    names: Vec<String>,
    handles: HashMap<Vec<u8>, i32>,
}

impl Media {
    pub(super) fn name(&self, handle: i32) -> Option<&str> {
        self.names.get(usize::try_from(handle).ok()?.checked_sub(1)?).map(String::as_str)
    }

    #[inline(always)]
    pub(super) fn serve(&mut self, call: MediaCall, memory: &mut Memory) -> Result<i32, Misuse> {
        use MediaCall::*;
        match call {
            RegisterSound(name, _)
            | RegisterModel(name)
            | RegisterSkin(name)
            | RegisterShader(name)
            | RegisterPicture(name) => {
                return Ok(self.register(Text::or_empty(name, memory)));
            }
            UpdatePosition(entity, origin) => {
                record(&mut self.scene.positions, (audible(entity)?, origin))
            }
            AddLoop(entity, origin, velocity, sound)
            | AddRealLoop(entity, origin, velocity, sound) => {
                let entity = audible(entity)?;
                record(&mut self.scene.loops, LoopingSound { entity, origin, velocity, sound });
            }
            StartSound(None, entity, ..) | StopLoop(entity) => drop(audible(entity)?),
            ClearScene() => self.waiting.clear(),
            AddEntity(entity) => record(&mut self.waiting, drawable(entity.read(memory))?),
            RenderScene(view) => self.render(view.read(memory)),
            GetGlConfig(out) => out.write(memory, &GlConfig::headless()),
            LerpTag(out, ..) => out.write(memory, &Orientation::IDENTITY),
            // With no bounds, the position that cgame gives for a mover is the mover's origin.
            ModelBounds(_, mins, maxs) => {
                [mins, maxs].into_iter().for_each(|out| out.write(memory, &Vec3::ZERO));
            }
            LightForPoint(_, ambient, directed, direction) => {
                [ambient, directed, direction]
                    .into_iter()
                    .for_each(|out| out.write(memory, &Vec3::ZERO));
            }
            StartSound(Some(_), ..)
            | StartLocalSound(..)
            | ClearLoops(_)
            | Respatialize(..)
            | StartMusic(..)
            | StopMusic() => {}
            LoadWorldMap(_) | AddPoly(..) | AddPolys(..) | AddLight(..) | AddAdditiveLight(..)
            | SetColor(_) | DrawPicture(..) | RegisterFont(..) | RemapShader(..) => {}
            PlayFilm(..) | StopFilm(_) | RunFilm(_) | DrawFilm(_) | PlaceFilm(..) => {}
        }
        Ok(0)
    }

    /// Everything exists, so that cgame behaves as it does with all of its data.
    fn register(&mut self, name: &[u8]) -> i32 {
        if let Some(&handle) = self.handles.get(name) {
            return handle;
        }
        if name.is_empty() || name.len() > limits::PATH_LEN || self.names.len() == limits::ASSETS {
            return 0;
        }
        self.names.push(lossy(name));
        self.handles.insert(name.to_vec(), self.names.len() as i32);
        self.names.len() as i32
    }

    fn render(&mut self, view: View) {
        if view.shows_world() {
            let room = limits::SCENE_ITEMS - self.scene.entities.len();
            self.scene.entities.extend(self.waiting.iter().take(room));
        }
        self.waiting.clear();
    }
}

fn record<T>(list: &mut Vec<T>, item: T) {
    if list.len() < limits::SCENE_ITEMS {
        list.push(item);
    }
}

fn audible(entity: EntityNumber) -> Result<EntityNumber, Misuse> {
    Misuse::index("entity number", entity.0, MAX_ENTITIES).map(|_| entity)
}

/// The renderer passes over an entity that is nowhere, and drops the client at an unknown type.
fn drawable(entity: RefEntity) -> Result<RefEntity, Misuse> {
    const TYPES: usize = 8;
    if !entity.origin.is_nan() {
        Misuse::index("reType", entity.kind, TYPES)?;
    }
    Ok(entity)
}
