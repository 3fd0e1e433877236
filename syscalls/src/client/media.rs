//! A renderer and a sound system that only take note of what they are asked.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::Vec3;
use qvmkit_vm::Memory;

use super::scene::{LoopingSound, Scene, Sound, record};
use crate::abi::{EntityNumber, GlConfig, MAX_ENTITIES, Orientation, RefEntity, View};
use crate::error::Misuse;
use crate::limits;
use crate::text::lossy;
use crate::traps::{MediaCall, Ptr, Text};

/// What cgame has registered a file as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssetKind {
    /// With `trap_S_RegisterSound`.
    Sound,
    /// With `trap_R_RegisterModel`.
    Model,
    /// As a shader or a skin.
    Picture,
}

#[derive(Clone, Default)]
pub(super) struct Media {
    pub(super) scene: Scene,
    /// What has been added since the last scene was drawn or cleared.
    waiting: Vec<RefEntity>,
    /// Handle `n` is asset `n - 1`.
    assets: Vec<Asset>,
    handles: HashMap<Vec<u8>, i32>,
}

#[derive(Clone)]
struct Asset {
    name: String,
    kind: AssetKind,
    /// Of its name. Unlike the handle, that is the same in every cgame.
    hash: u32,
}

impl Media {
    pub(super) fn name(&self, handle: i32) -> Option<&str> {
        Some(&self.asset(handle)?.name)
    }

    pub(super) fn kind(&self, name: &str) -> Option<AssetKind> {
        Some(self.asset(*self.handles.get(name.as_bytes())?)?.kind)
    }

    fn asset(&self, handle: i32) -> Option<&Asset> {
        self.assets.get(usize::try_from(handle).ok()?.checked_sub(1)?)
    }

    fn add_trimming(&mut self, shader: i32, numbers: &[f32]) {
        self.scene.add_trimming(self.asset(shader).map_or(0, |asset| asset.hash), numbers);
    }

    #[inline(always)]
    pub(super) fn serve(&mut self, call: MediaCall, memory: &mut Memory) -> Result<i32, Misuse> {
        use MediaCall::*;
        match call {
            RegisterSound(name, _) => {
                return Ok(self.register(Text::or_empty(name, memory), AssetKind::Sound));
            }
            RegisterModel(name) => {
                return Ok(self.register(Text::or_empty(name, memory), AssetKind::Model));
            }
            RegisterSkin(name) | RegisterShader(name) | RegisterPicture(name) => {
                return Ok(self.register(Text::or_empty(name, memory), AssetKind::Picture));
            }
            UpdatePosition(entity, origin) => {
                record(&mut self.scene.positions, (audible(entity)?, origin))
            }
            AddLoop(entity, origin, velocity, sound)
            | AddRealLoop(entity, origin, velocity, sound) => {
                let entity = audible(entity)?;
                record(&mut self.scene.loops, LoopingSound { entity, origin, velocity, sound });
            }
            StartSound(origin, entity, _, sound) => {
                if origin.is_none() {
                    audible(entity)?;
                }
                record(&mut self.scene.sounds, Sound { sound, entity: Some(entity), origin });
            }
            StartLocalSound(sound, _) => {
                record(&mut self.scene.sounds, Sound { sound, entity: None, origin: None })
            }
            StopLoop(entity) => drop(audible(entity)?),
            AddLight(at, intensity, red, green, blue)
            | AddAdditiveLight(at, intensity, red, green, blue) => {
                self.scene.add_trimming(0, &[at.x, at.y, at.z, intensity, red, green, blue]);
            }
            AddPoly(shader, ..) | AddPolys(shader, ..) => self.add_trimming(shader, &[]),
            DrawPicture(x, y, width, height, s, t, _, _, shader) => {
                self.add_trimming(shader, &[x, y, width, height, s, t]);
            }
            ClearScene() => self.waiting.clear(),
            AddEntity(entity) => record(&mut self.waiting, drawable(entity.read(memory))?),
            RenderScene(view) => self.render(view.read(memory)),
            GetGlConfig(out) => write_gl_config(out, memory),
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
            ClearLoops(_) | Respatialize(..) | StartMusic(..) | StopMusic() => {}
            LoadWorldMap(_) | SetColor(_) | RegisterFont(..) | RemapShader(..) => {}
            PlayFilm(..) | StopFilm(_) | RunFilm(_) | DrawFilm(_) | PlaceFilm(..) => {}
        }
        Ok(0)
    }

    /// Everything exists, so that cgame behaves as it does with all of its data.
    fn register(&mut self, name: &[u8], kind: AssetKind) -> i32 {
        if let Some(&handle) = self.handles.get(name) {
            return handle;
        }
        if name.is_empty() || name.len() > limits::PATH_LEN || self.assets.len() == limits::ASSETS {
            return 0;
        }
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(name) as u32;
        self.assets.push(Asset { name: lossy(name), kind, hash });
        self.handles.insert(name.to_vec(), self.assets.len() as i32);
        self.assets.len() as i32
    }

    fn render(&mut self, view: View) {
        self.scene.is_in_hyperspace |= view.is_in_hyperspace();
        if view.shows_world() {
            self.scene.view.get_or_insert(view);
            let room = limits::SCENE_ITEMS - self.scene.entities.len();
            self.scene.entities.extend(self.waiting.iter().take(room));
        }
        self.waiting.clear();
    }
}

/// The struct is large, and would be in the stack frame of every trap.
#[inline(never)]
fn write_gl_config(out: Ptr<GlConfig>, memory: &mut Memory) {
    out.write(memory, &GlConfig::headless());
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
