//! Where two cgames draw one frame differently. Handles differ between them, so names are compared.

use std::fmt;

use bytemuck::Pod;
use qvmkit_match::Playback;
use qvmkit_syscalls::Client;
use qvmkit_syscalls::abi::RefEntity;
use qvmkit_world::Vec3;
use serde::Serialize;

use super::moment;
use crate::terminal::Plain;

const MOST_LISTED: usize = 5;

#[derive(Serialize)]
pub(super) struct Difference {
    time: i32,
    /// What only the one has in that frame, and what only the other has.
    new: Vec<String>,
    old: Vec<String>,
}

/// One thing that a player sees or hears.
#[derive(PartialEq)]
enum Part<'a> {
    /// Its origin and its axes, and its field of view.
    Camera(Bits<[Vec3; 4]>, Bits<f32>),
    /// With the names of its model, shader and skin in place of their handles.
    Entity([&'a str; 3], Bits<RefEntity>),
    Sound(&'a str),
    Loop(&'a str),
    Trimmings(u64),
}

/// A NaN is the same as itself.
struct Bits<T>(T);

impl<T: Pod> PartialEq for Bits<T> {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(&self.0) == bytemuck::bytes_of(&other.0)
    }
}

impl Difference {
    pub(super) fn between(new: &Playback, old: &Playback) -> Option<Self> {
        let (mut only_new, mut only_old) = (parts(new.client()), parts(old.client()));
        only_new.retain(|part| {
            let same = only_old.iter().position(|other| other == part);
            same.map(|index| only_old.remove(index)).is_none()
        });
        let listed =
            |parts: &[Part<'_>]| parts.iter().take(MOST_LISTED).map(Part::to_string).collect();
        let difference = Self { time: new.time(), new: listed(&only_new), old: listed(&only_old) };
        (only_new.len() + only_old.len() > 0).then_some(difference)
    }
}

fn parts(client: &Client) -> Vec<Part<'_>> {
    let (scene, name) = (client.scene(), |handle| client.asset_name(handle).unwrap_or_default());
    let camera = scene.view().map(|view| {
        let [forward, left, up] = view.axis;
        Part::Camera(Bits([view.origin, forward, left, up]), Bits(view.fov_x))
    });
    let entities = scene.entities().iter().map(|&drawn| {
        let names = [drawn.model, drawn.custom_shader, drawn.custom_skin].map(name);
        Part::Entity(names, Bits(RefEntity { model: 0, custom_shader: 0, custom_skin: 0, ..drawn }))
    });
    let sounds = scene.sounds().iter().map(|started| Part::Sound(name(started.sound)));
    let loops = scene.loops().iter().map(|looping| Part::Loop(name(looping.sound)));
    let parts = camera.into_iter().chain(entities).chain(sounds).chain(loops);
    parts.chain([Part::Trimmings(scene.trimmings())]).collect()
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Camera(Bits([origin, forward, ..]), Bits(fov)) => {
                write!(f, "the camera at {origin}, facing {forward:.3}, with a field of {fov}")
            }
            Self::Entity(names, Bits(RefEntity { origin, axis, frame, shader_rgba, .. })) => {
                let names = Vec::from_iter(names.iter().copied().filter(|name| !name.is_empty()));
                write!(f, "{} at {origin}, facing {:.3}", names.join(" with "), axis[0])?;
                write!(f, ", in frame {frame} and the colour {shader_rgba:?}")
            }
            Self::Sound(name) => write!(f, "the sound {name}"),
            Self::Loop(name) => write!(f, "the looping sound {name}"),
            Self::Trimmings(_) => f.write_str("other lights, polygons or HUD pictures"),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.time {
            0 => writeln!(f, "first differs from the old cgame on the loading screen:")?,
            time => writeln!(f, "first differs from the old cgame at {}:", moment(time))?,
        }
        for (build, parts) in [("new", &self.new), ("old", &self.old)] {
            parts.iter().try_for_each(|part| writeln!(f, "  {build}: {}", Plain(part)))?;
        }
        Ok(())
    }
}
