//! The built-in map: one large hall that needs no game data.
//!
//! Down its middle runs an empty strip, 8,192 units long, for missiles and free movement. On both
//! sides lie the *stations*, each of which brings out one behaviour of the movement code. A station
//! is an entity with a `targetname`; a player put there faces +x, and meets the station's subject
//! after 256 units. `docs/maps.md` lists them.

mod additions;
mod builder;
mod fixtures;
mod looks;
mod site;
mod terrain;
mod writer;

use std::sync::LazyLock;

use glam::Vec3;

pub use self::additions::Addition;
use self::builder::{Builder, STONE, block};
use self::site::Site;
use crate::Bounds;

/// The name of the arena as a map.
pub const NAME: &str = "arena";

/// Its title, which stands near the start of its file.
pub const TITLE: &str = "The qvmkit arena";

/// The arena as a `.bsp` file. It has no walls to draw, but a dedicated server can run it.
pub fn bsp() -> &'static [u8] {
    static BSP: LazyLock<Vec<u8>> = LazyLock::new(|| bsp_with(&[]));
    &BSP
}

/// The same, with more in it.
pub fn bsp_with(additions: &[Addition]) -> Vec<u8> {
    writer::write(&build(additions), |_| Vec::new())
}

/// The same, with all that a client needs to draw it.
pub fn visible_bsp_with(additions: &[Addition]) -> Vec<u8> {
    writer::write(&build(additions), looks::tiles)
}

const HALL: Bounds = Bounds::new(Vec3::new(-4096.0, -4096.0, 0.0), Vec3::splat(4096.0));
const WALL_THICKNESS: f32 = 64.0;

/// Stations stand in rows along the hall, at these distances from its middle.
const ROWS: [f32; 8] = [1280.0, -1280.0, 2048.0, -2048.0, 2816.0, -2816.0, 3584.0, -3584.0];
const STATIONS_PER_ROW: usize = 7;
const STATION_LENGTH: f32 = 1152.0;

/// A name, and the function that builds what is there.
type Station = (&'static str, fn(&mut Site<'_>));

fn build(additions: &[Addition]) -> Builder {
    let mut builder = Builder::new();
    builder.entity("worldspawn").set("message", TITLE);
    enclose(&mut builder);

    let west_end = HALL.mins.x + 128.0;
    Site::new(&mut builder, Vec3::X * west_end).finish("range");
    Site::new(&mut builder, Vec3::ZERO).finish("flat");
    fixtures::spawn_points(&mut Site::new(&mut builder, Vec3::X * (west_end + STATION_LENGTH)));

    for (index, (name, furnish)) in terrain::STATIONS.iter().chain(fixtures::STATIONS).enumerate() {
        let x = west_end + STATION_LENGTH * (index % STATIONS_PER_ROW) as f32;
        let mut site = Site::new(&mut builder, Vec3::new(x, ROWS[index / STATIONS_PER_ROW], 0.0));
        furnish(&mut site);
        site.finish(name);
    }
    additions.iter().for_each(|addition| addition.add_to(&mut builder));
    builder
}

/// Adds the floor, the ceiling and the four walls.
fn enclose(builder: &mut Builder) {
    let outside = HALL.grown(WALL_THICKNESS);
    for axis in 0..3 {
        let (mut low, mut high) = (outside, outside);
        low.maxs[axis] = HALL.mins[axis];
        high.mins[axis] = HALL.maxs[axis];
        builder.world.extend([low, high].map(|slab| block(slab, STONE)));
    }
}
