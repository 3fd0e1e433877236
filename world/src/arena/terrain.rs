//! The stations that keep still. Their sizes lie on both sides of the stock movement's thresholds.

use glam::{Vec3, vec3};

use super::Station;
use super::builder::{Block, STONE, block, solid, volume};
use super::site::{FAR, LANE, NEAR, REAR, Site, across, span};
use crate::material::Material;
use crate::{Contents, SurfaceFlags};

pub(super) const STATIONS: &[Station] = &[
    ("wall", |site| site.add(wall(NEAR, STONE))),
    ("wall_slanted", |site| site.add(slanted_wall(LANE.start, LANE.end, 384.0))),
    ("corner", corner),
    ("wedge", wedge),
    ("crease", crease),
    ("player_clip", |site| site.add(wall(NEAR, volume(Contents::PLAYER_CLIP)))),
    ("sky", |site| site.add(wall(FAR - THICKNESS, solid(SurfaceFlags::NO_IMPACT)))),
    ("bounce", bounce),
    ("stairs_8", |site| stairs(site, &[8.0; 12], 24.0)),
    ("stairs_16", |site| stairs(site, &[16.0; 12], 32.0)),
    ("steps_low", |site| stairs(site, &[1.0, 2.0, 3.0, 6.0, 7.0, 10.0, 11.0, 14.0, 15.0], 48.0)),
    ("steps_rising", |site| stairs(site, &[16.0, 17.0, 17.5, 18.0, 18.5, 19.0, 20.0, 24.0], 48.0)),
    ("crates", |site| stairs(site, &[32.0, 44.0, 56.0, 64.0, 72.0], 112.0)),
    ("stairs_down", stairs_down),
    ("slope_gentle", |site| slopes(site, &[15.0], 384.0, STONE)),
    ("slope_steep", |site| slopes(site, &[40.0], 256.0, STONE)),
    ("slope_too_steep", |site| slopes(site, &[55.0], 256.0, STONE)),
    ("slope_rising", |site| slopes(site, &[30.0, 40.0, 44.0, 45.0, 46.0, 48.0, 52.0], 48.0, STONE)),
    ("slope_slick", |site| slopes(site, &[20.0], 384.0, SLICK)),
    ("slope_down", slope_down),
    ("curve", curve),
    ("low_ceiling", |site| site.add(across(NEAR..FAR, 64.0..128.0))),
    ("crawlway", |site| site.add(across(NEAR..NEAR + 128.0, 48.0..WALL_HEIGHT))),
    ("headroom", headroom),
    ("low_step", low_step),
    ("slick", |site| site.add(mat(NEAR, FAR, SLICK))),
    ("surfaces", surfaces),
    ("ledge_32", |site| site.raise_start(32.0)),
    ("ledge_128", |site| site.raise_start(128.0)),
    ("ledge_320", |site| site.raise_start(320.0)),
    ("ledge_512", |site| site.raise_start(512.0)),
    ("ledge_cushioned", ledge_cushioned),
    ("water_shallow", |site| pool(site, Contents::WATER, 12.0)),
    ("water_waist", |site| pool(site, Contents::WATER, 36.0)),
    ("water_deep", |site| pool(site, Contents::WATER, 256.0)),
    ("water_jump", water_jump),
    ("water_beach", water_beach),
    ("water_dive", water_dive),
    ("slime", |site| pool(site, Contents::SLIME, 64.0)),
    ("lava", |site| pool(site, Contents::LAVA, 64.0)),
];

const SLICK: Material = solid(SurfaceFlags::SLICK);
const WALL_HEIGHT: f32 = 256.0;
const THICKNESS: f32 = 32.0;
/// The edge that a ramp lacks if it rises ahead of the player.
const UPHILL: Vec3 = vec3(-1.0, 0.0, 1.0);
/// How far the rim of a pool stands above the liquid: little enough to jump out.
const FREEBOARD: f32 = 4.0;
const POOL_END: f32 = 640.0;

fn wall(x: f32, material: Material) -> Block {
    block(span(x..x + THICKNESS, LANE, 0.0..WALL_HEIGHT), material)
}

/// A wall whose face runs from `near_y` at [`NEAR`] to `far_y`, `length` further on.
fn slanted_wall(near_y: f32, far_y: f32, length: f32) -> Block {
    let breadth = near_y.min(far_y)..near_y.max(far_y);
    block(span(NEAR..NEAR + length, breadth, 0.0..WALL_HEIGHT), STONE).without_edge(vec3(
        -1.0,
        (far_y - near_y).signum(),
        0.0,
    ))
}

/// Walls along both sides.
fn banks(site: &mut Site<'_>, from: f32, to: f32, height: f32) {
    for y in [LANE.start - THICKNESS, LANE.end] {
        site.add(block(span(from..to, y..y + THICKNESS, 0.0..height), STONE));
    }
}

/// A thin covering for the floor.
fn mat(from: f32, to: f32, material: Material) -> Block {
    block(span(from..to, LANE, 0.0..1.0), material)
}

/// A slanted wall leads the player into an obtuse corner.
fn corner(site: &mut Site<'_>) {
    site.add(slanted_wall(-64.0, 128.0, 256.0));
    site.add(wall(NEAR + 192.0, STONE));
}

/// Two walls meet at a sharp angle, off the player's line.
fn wedge(site: &mut Site<'_>) {
    site.add(slanted_wall(-96.0, 32.0, 320.0));
    site.add(slanted_wall(128.0, 32.0, 320.0));
}

/// The player drops into a trough whose sides are too steep to stand on.
fn crease(site: &mut Site<'_>) {
    site.raise_start(192.0);
    for (breadth, inward) in [(-64.0..32.0, 1.0), (32.0..128.0, -1.0)] {
        let side = block(span(NEAR..POOL_END, breadth, 0.0..160.0), STONE);
        site.add(side.without_edge(vec3(0.0, inward, 1.0)));
    }
}

/// A roofed alley with a ramp at its end, for a grenade to meet planes of every kind.
fn bounce(site: &mut Site<'_>) {
    banks(site, NEAR, FAR, WALL_HEIGHT);
    site.add(across(NEAR..FAR, WALL_HEIGHT..WALL_HEIGHT + THICKNESS));
    site.add(across(512.0..640.0, 0.0..96.0).without_edge(UPHILL));
    site.add(wall(640.0, STONE));
}

fn stairs(site: &mut Site<'_>, risers: &[f32], tread: f32) {
    let (mut x, mut height) = (NEAR, 0.0);
    for riser in risers {
        site.add(across(x..FAR, height..height + riser));
        (x, height) = (x + tread, height + riser);
    }
}

fn stairs_down(site: &mut Site<'_>) {
    site.raise_start(128.0);
    for step in 1..8_u8 {
        let step = f32::from(step);
        site.add(across(NEAR..NEAR + 48.0 * step, 0.0..128.0 - 16.0 * step));
    }
}

/// Ramps of equal length, one after the other, and level ground at the top.
fn slopes(site: &mut Site<'_>, degrees: &[f32], length: f32, material: Material) {
    let (mut x, mut height) = (NEAR, 0.0);
    for angle in degrees {
        let top = height + length * libm::tanf(angle.to_radians());
        site.add(block(span(x..x + length, LANE, height..top), material).without_edge(UPHILL));
        site.add(across(x + length..FAR, height..top));
        (x, height) = (x + length, top);
    }
}

/// Down a slope that can be walked on, and then one that cannot.
fn slope_down(site: &mut Site<'_>) {
    let downhill = vec3(1.0, 0.0, 1.0);
    site.raise_start(256.0);
    site.add(across(NEAR..512.0, 192.0..256.0).without_edge(downhill));
    site.add(across(NEAR..512.0, 0.0..192.0));
    site.add(across(512.0..672.0, 0.0..192.0).without_edge(downhill));
}

/// A patch that bends from the floor up to the vertical.
fn curve(site: &mut Site<'_>) {
    let profile = [(NEAR, 0.0), (640.0, 0.0), (640.0, 384.0)];
    site.add_curve([LANE.start, 0.0, LANE.end].map(|y| profile.map(|(x, z)| vec3(x, y, z))));
}

/// A roof that drops from just above a standing player's head to just below it.
fn headroom(site: &mut Site<'_>) {
    site.add(across(NEAR..NEAR + 80.0, 57.0..128.0));
    site.add(across(NEAR + 80.0..FAR, 55.0..128.0));
}

/// A step under a ceiling that leaves no room for a full step up.
fn low_step(site: &mut Site<'_>) {
    site.add(across(NEAR..640.0, 68.0..128.0));
    site.add(across(384.0..640.0, 0.0..8.0));
}

fn surfaces(site: &mut Site<'_>) {
    site.add(mat(NEAR, 576.0, solid(SurfaceFlags::METAL_STEPS)));
    site.add(mat(576.0, FAR, solid(SurfaceFlags::NO_STEPS)));
}

fn ledge_cushioned(site: &mut Site<'_>) {
    site.raise_start(512.0);
    site.add(mat(NEAR, FAR, solid(SurfaceFlags::NO_DAMAGE)));
}

/// Liquid from `from` to [`POOL_END`], with banks and a far shore.
fn basin(site: &mut Site<'_>, liquid: Contents, from: f32, depth: f32) {
    site.add(block(span(from..POOL_END, LANE, 0.0..depth), volume(liquid)));
    banks(site, from, POOL_END, depth + FREEBOARD);
    site.add(across(POOL_END..FAR, 0.0..depth + FREEBOARD));
}

fn pool(site: &mut Site<'_>, liquid: Contents, depth: f32) {
    site.raise_start(depth + FREEBOARD);
    basin(site, liquid, NEAR, depth);
}

/// The player starts waist deep, and wades to an edge that is too high to step onto.
fn water_jump(site: &mut Site<'_>) {
    let depth = 36.0;
    site.add(block(span(REAR..NEAR, LANE, 0.0..depth), volume(Contents::WATER)));
    site.add(across(NEAR..FAR, 0.0..depth + FREEBOARD));
}

/// The player starts under water, and walks out up a slope.
fn water_beach(site: &mut Site<'_>) {
    let depth = 96.0;
    basin(site, Contents::WATER, REAR, depth);
    site.add(across(NEAR..POOL_END, 0.0..depth + FREEBOARD).without_edge(UPHILL));
}

/// A long fall into water too shallow to stop it.
fn water_dive(site: &mut Site<'_>) {
    site.raise_start(512.0);
    site.add(block(span(NEAR..FAR, LANE, 0.0..36.0), volume(Contents::WATER)));
}
