//! What cgame did in one frame.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Vec3;

use crate::abi::{EntityNumber, RefEntity, View};
use crate::collision::Ray;
use crate::limits;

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

/// A sound that is played once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// Its handle.
    pub sound: i32,
    /// What makes it, unless it is the player's alone.
    pub entity: Option<EntityNumber>,
    /// Where, unless it follows an entity or is the player's alone.
    pub origin: Option<Vec3>,
}

/// What cgame paints on the map, such as a bullet hole or a shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// Its middle.
    pub centre: Vec3,
    /// The length of one side.
    pub width: f32,
}

/// How far cgame has read one of the server's commands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The first word.
    pub verb: String,
    /// How many words there are.
    pub sent: usize,
    /// How many there would have to be for all that it has asked for.
    pub read: usize,
}

/// What cgame showed in one frame, in the order of its calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub(super) positions: Vec<(EntityNumber, Vec3)>,
    pub(super) loops: Vec<LoopingSound>,
    pub(super) sounds: Vec<Sound>,
    pub(super) entities: Vec<RefEntity>,
    pub(super) view: Option<View>,
    pub(super) is_in_hyperspace: bool,
    pub(super) rays: Vec<Ray>,
    pub(super) marks: Vec<Mark>,
    pub(super) readings: Vec<Reading>,
    /// They are too many to keep.
    trimmings: u64,
}

impl Scene {
    /// Where cgame last told the sound system that an entity is.
    pub fn position(&self, entity: EntityNumber) -> Option<Vec3> {
        self.positions.iter().rfind(|(number, _)| *number == entity).map(|&(_, origin)| origin)
    }

    /// All the places that it has given for entities.
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.positions.iter().map(|&(_, origin)| origin)
    }

    /// The looping sounds.
    pub fn loops(&self) -> &[LoopingSound] {
        &self.loops
    }

    /// The sounds that were started.
    pub fn sounds(&self) -> &[Sound] {
        &self.sounds
    }

    /// What was drawn in the world, without the models in the HUD.
    pub fn entities(&self) -> &[RefEntity] {
        &self.entities
    }

    /// The camera from which the world was first drawn.
    pub fn view(&self) -> Option<&View> {
        self.view.as_ref()
    }

    /// Whether it had the view blanked instead, as within a teleporter.
    pub fn is_in_hyperspace(&self) -> bool {
        self.is_in_hyperspace
    }

    /// The long lines that cgame traced through the map.
    pub fn rays(&self) -> &[Ray] {
        &self.rays
    }

    /// The marks that it has begun, whether or not they found a surface.
    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    /// The server's commands that it has run.
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }

    /// A hash of the lights, polygons and HUD pictures, without the colours of the last two.
    pub fn trimmings(&self) -> u64 {
        self.trimmings
    }

    /// The same for two frames in which a player would see and hear the same.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        bytemuck::cast_slice::<_, u8>(&self.entities).hash(&mut hasher);
        self.view.as_ref().map(bytemuck::bytes_of).hash(&mut hasher);
        let sounds = self.sounds.iter().map(|each| each.sound);
        sounds
            .chain(self.loops.iter().map(|each| each.sound))
            .for_each(|sound| sound.hash(&mut hasher));
        hasher.finish() ^ self.trimmings
    }

    pub(super) fn add_trimming(&mut self, shader: u32, numbers: &[f32]) {
        let words = numbers.iter().map(|number| number.to_bits()).chain([shader]);
        self.trimmings =
            words.fold(self.trimmings, |hash, word| hash.wrapping_mul(31) ^ u64::from(word));
    }

    pub(super) fn clear(&mut self) {
        self.positions.clear();
        self.loops.clear();
        self.sounds.clear();
        self.entities.clear();
        self.rays.clear();
        self.marks.clear();
        self.readings.clear();
        (self.view, self.is_in_hyperspace, self.trimmings) = (None, false, 0);
    }
}

pub(super) fn record<T>(list: &mut Vec<T>, item: T) {
    if list.len() < limits::SCENE_ITEMS {
        list.push(item);
    }
}
