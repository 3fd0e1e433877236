//! What the arena looks like in a real client: a chequer of plain colours, which needs no textures.

use glam::{BVec3, IVec3, Vec3, vec3};

use super::builder::Block;
use crate::material::Material;
use crate::polygon::Polygon;
use crate::{Bounds, Contents, Plane, SurfaceFlags};

/// The side of a square.
const TILE: f32 = 256.0;

/// A part of a face, of one colour.
pub(super) struct Tile {
    pub(super) outline: Polygon,
    pub(super) normal: Vec3,
    pub(super) colour: [u8; 4],
}

/// None if it is not to be seen.
pub(super) fn tiles(block: &Block) -> Vec<Tile> {
    let Some(paint) = paint(block.material) else { return Vec::new() };
    let mut tiles = Vec::new();
    for (Plane { normal, .. }, face) in Polygon::faces(&Vec::from_iter(block.planes())) {
        let Bounds { mins, maxs } = face.bounds();
        let is_flat = normal.abs().cmpeq(Vec3::ONE);
        let (first, last) = ((mins / TILE).floor(), ((maxs / TILE).ceil() - 1.0));
        let (first, last) = (first.as_ivec3(), Vec3::select(is_flat, first, last).as_ivec3());
        for cube in cubes(first, last) {
            let Some(outline) = within(&face, cube, is_flat) else { continue };
            let chequer = if cube.element_sum() % 2 == 0 { 1.0 } else { 0.8 };
            tiles.push(Tile { outline, normal, colour: lit(paint * chequer, normal) });
        }
    }
    tiles
}

fn cubes(first: IVec3, last: IVec3) -> impl Iterator<Item = IVec3> {
    let along = move |axis: usize| first[axis]..=last[axis];
    along(0)
        .flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| IVec3::new(x, y, z))))
}

/// A cube has no ends along an axis that the face is square to.
fn within(face: &Polygon, cube: IVec3, is_flat: BVec3) -> Option<Polygon> {
    let mins = cube.as_vec3() * TILE;
    let sides = Bounds::new(mins, mins + TILE).faces().into_iter().enumerate();
    let mut sides = sides.filter(|(side, _)| !is_flat.test(side / 2));
    let whole = Polygon { points: face.points.clone() };
    sides.try_fold(whole, |rest, (_, side)| rest.clipped(side))
}

pub(super) fn paint(Material { contents, surface }: Material) -> Option<Vec3> {
    let by_contents = [
        (Contents::WATER, vec3(0.2, 0.45, 0.9)),
        (Contents::SLIME, vec3(0.35, 0.7, 0.15)),
        (Contents::LAVA, vec3(1.0, 0.35, 0.05)),
        (Contents::SOLID, vec3(0.72, 0.74, 0.78)),
    ];
    let (_, plain) = by_contents.into_iter().find(|&(kind, _)| contents.intersects(kind))?;
    Some(if surface == SurfaceFlags::NONE { plain } else { vec3(0.85, 0.7, 0.4) })
}

/// Each side of a box gets another shade.
pub(super) fn lit(paint: Vec3, normal: Vec3) -> [u8; 4] {
    /// A renderer makes a map's colours four times as bright.
    const WHITE: f32 = 63.0;
    let light = 0.7 + normal.dot(vec3(-0.14, 0.07, 0.3));
    let [red, green, blue] = (paint * light * WHITE).to_array().map(|share| share as u8);
    [red, green, blue, u8::MAX]
}
