//! Writes a built map as a `.bsp` file, all in one cluster and one area.

use bytemuck::Zeroable;
use glam::Vec3;

use super::builder::{Block, Builder, Curve, STONE};
use super::looks::{self, Tile};
use crate::bsp::format::{self, File, Float, Int, Lump, Span, Vector};
use crate::material::Material;
use crate::{Bounds, Plane};

/// Space is halved this many times.
const TREE_DEPTH: u32 = 6;
/// A picture that every renderer makes for itself.
const WHITE: &[u8] = b"*white";
const NO_FOG: i32 = -1;
/// In place of a light map.
const LIT_BY_VERTICES: i32 = -3;

/// `tiles` gives what is to be seen of a block.
pub(super) fn write(map: &Builder, tiles: impl Fn(&Block) -> Vec<Tile>) -> Vec<u8> {
    let mut lumps = Lumps::default();
    let everything = Bounds::around(map.world.iter().flat_map(|b| [b.bounds.mins, b.bounds.maxs]));
    map.curves.iter().for_each(|curve| lumps.add_patch(curve));
    let is_inside = |tile: &Tile| super::HALL.grown(1.0).touches(&tile.outline.bounds());
    lumps.add_model(everything, &map.world, map.world.iter().flat_map(&tiles).filter(is_inside));
    lumps.world_surfaces = lumps.surfaces.len();
    for model in &map.models {
        lumps.add_model(model.bounds, &[*model], tiles(model));
    }
    lumps.add_subtree(map, everything, TREE_DEPTH);

    let entities = map.entities.iter().map(|entity| format!("{{\n{}}}\n", entity.0));
    let text = entities.collect::<String>() + "\0";
    File::default()
        .with(Lump::Entities, text.as_bytes())
        .with(Lump::Shaders, &lumps.materials.iter().map(shader).collect::<Vec<_>>())
        .with(Lump::Planes, &lumps.planes)
        .with(Lump::Nodes, &lumps.nodes)
        .with(Lump::Leaves, &lumps.leaves)
        .with(Lump::LeafSurfaces, &lumps.leaf_surfaces)
        .with(Lump::LeafBrushes, &lumps.leaf_brushes)
        .with(Lump::Models, &lumps.models)
        .with(Lump::Brushes, &lumps.brushes)
        .with(Lump::Sides, &lumps.sides)
        .with(Lump::Vertices, &lumps.vertices)
        .with(Lump::Triangles, &lumps.triangles)
        .with(Lump::Surfaces, &lumps.surfaces)
        .to_bytes()
}

#[derive(Default)]
struct Lumps {
    materials: Vec<Material>,
    planes: Vec<format::Plane>,
    nodes: Vec<format::Node>,
    leaves: Vec<format::Leaf>,
    leaf_surfaces: Vec<Int>,
    leaf_brushes: Vec<Int>,
    models: Vec<format::Model>,
    brushes: Vec<format::Brush>,
    sides: Vec<format::Side>,
    vertices: Vec<format::Vertex>,
    triangles: Vec<Int>,
    surfaces: Vec<format::Surface>,
    /// How many of those are the world's. They come first.
    world_surfaces: usize,
}

impl Lumps {
    fn shader_for(&mut self, material: Material) -> Int {
        match self.materials.iter().position(|&known| known == material) {
            Some(known) => Int::new(known as i32),
            None => push(&mut self.materials, material),
        }
    }

    fn add_plane(&mut self, Plane { normal, dist }: Plane) -> Int {
        push(
            &mut self.planes,
            format::Plane { normal: Vector::new(normal), dist: Float::new(dist) },
        )
    }

    fn add_model(
        &mut self,
        bounds: Bounds,
        blocks: &[Block],
        tiles: impl IntoIterator<Item = Tile>,
    ) {
        let surfaces: Vec<_> = tiles.into_iter().map(|tile| self.face(&tile)).collect();
        let brushes: Vec<_> = blocks.iter().map(|block| self.brush(block)).collect();
        self.models.push(format::Model {
            mins: Vector::new(bounds.mins),
            maxs: Vector::new(bounds.maxs),
            surfaces: extend(&mut self.surfaces, surfaces),
            brushes: extend(&mut self.brushes, brushes),
        });
    }

    fn brush(&mut self, block: &Block) -> format::Brush {
        let shader = self.shader_for(block.material);
        let side = |plane| format::Side { plane: self.add_plane(plane), shader };
        let sides: Vec<_> = block.planes().map(side).collect();
        format::Brush { sides: extend(&mut self.sides, sides), shader }
    }

    fn face(&mut self, &Tile { ref outline, normal, colour }: &Tile) -> format::Surface {
        let fan = (2..outline.points.len() as i32).flat_map(|last| [0, last - 1, last]);
        format::Surface {
            triangles: extend(&mut self.triangles, fan.map(Int::new)),
            ..self.surface(format::PLANAR, &outline.points, normal, colour)
        }
    }

    fn add_patch(&mut self, curve: &Curve) {
        let colour = looks::lit(looks::paint(STONE).unwrap_or_default(), Vec3::NEG_X);
        let surface = format::Surface {
            width: Int::new(curve[0].len() as i32),
            height: Int::new(curve.len() as i32),
            ..self.surface(format::PATCH, curve.as_flattened(), Vec3::Z, colour)
        };
        self.surfaces.push(surface);
    }

    fn surface(
        &mut self,
        kind: i32,
        points: &[Vec3],
        up: Vec3,
        colour: [u8; 4],
    ) -> format::Surface {
        let (normal, Bounds { mins, maxs }) = (Vector::new(up), Bounds::around(points.to_vec()));
        let vertex = |&point| format::Vertex {
            position: Vector::new(point),
            texture: Zeroable::zeroed(),
            normal,
            colour,
        };
        format::Surface {
            shader: self.shader_for(STONE),
            fog: Int::new(NO_FOG),
            kind: Int::new(kind),
            vertices: extend(&mut self.vertices, points.iter().map(vertex)),
            light_map: Int::new(LIT_BY_VERTICES),
            extent: [mins, maxs].map(Vector::new),
            normal,
            ..Zeroable::zeroed()
        }
    }

    /// Returns the subtree as a node names its child.
    fn add_subtree(&mut self, map: &Builder, space: Bounds, depth: u32) -> Int {
        if depth == 0 {
            return Int::new(!self.add_leaf(map, space).get());
        }
        let axis = depth as usize % 2;
        let middle = space.centre()[axis];
        let (mut front, mut back) = (space, space);
        front.mins[axis] = middle;
        back.maxs[axis] = middle;
        // The root must be the first node, so a parent takes its place before its children.
        let index = push(&mut self.nodes, Zeroable::zeroed());
        self.nodes[index.get() as usize] = format::Node {
            plane: self.add_plane(Plane::new(Vec3::AXES[axis], middle)),
            front: self.add_subtree(map, front, depth - 1),
            back: self.add_subtree(map, back, depth - 1),
            bounds: whole(space),
        };
        index
    }

    fn add_leaf(&mut self, map: &Builder, space: Bounds) -> Int {
        let blocks = map.world.iter().map(|block| block.bounds);
        let surfaces = self.surfaces[..self.world_surfaces].iter();
        let surfaces = surfaces.map(|surface| Bounds::around(surface.extent.map(Vector::get)));
        let leaf = format::Leaf {
            brushes: extend(&mut self.leaf_brushes, indices_touching(space, blocks)),
            surfaces: extend(&mut self.leaf_surfaces, indices_touching(space, surfaces)),
            bounds: whole(space),
            ..Zeroable::zeroed()
        };
        push(&mut self.leaves, leaf)
    }
}

fn indices_touching(space: Bounds, all: impl Iterator<Item = Bounds>) -> impl Iterator<Item = Int> {
    (0..).zip(all).filter(move |(_, bounds)| bounds.touches(&space)).map(|(i, _)| Int::new(i))
}

fn whole(Bounds { mins, maxs }: Bounds) -> [[Int; 3]; 2] {
    [mins.floor(), maxs.ceil()].map(|corner| corner.as_ivec3().to_array().map(Int::new))
}

fn shader(material: &Material) -> format::Shader {
    format::Shader {
        name: std::array::from_fn(|at| WHITE.get(at).copied().unwrap_or(0)),
        surface: Int::new(material.surface.0.cast_signed()),
        contents: Int::new(material.contents.0.cast_signed()),
    }
}

fn push<T>(lump: &mut Vec<T>, record: T) -> Int {
    extend(lump, [record]).first
}

fn extend<T>(lump: &mut Vec<T>, records: impl IntoIterator<Item = T>) -> Span {
    let first = lump.len();
    lump.extend(records);
    Span::new(first, lump.len() - first)
}
