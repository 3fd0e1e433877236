//! The records of the file, as they lie in it. Fields that nothing here needs are left as bytes.

use bytemuck::{Pod, Zeroable};
use byteorder::{ByteOrder, LE};
use glam::Vec3;

use crate::MapError;

const MAGIC: [u8; 4] = *b"IBSP";
const VERSION: i32 = 46;

/// The [`Surface::kind`] of a flat surface.
pub(crate) const PLANAR: i32 = 1;
/// That of a curved surface.
pub(crate) const PATCH: i32 = 2;

/// The sections of the file, by their place in the header.
#[derive(Clone, Copy)]
pub(crate) enum Lump {
    Entities = 0,
    Shaders = 1,
    Planes = 2,
    Nodes = 3,
    Leaves = 4,
    LeafSurfaces = 5,
    LeafBrushes = 6,
    Models = 7,
    Brushes = 8,
    Sides = 9,
    Vertices = 10,
    Triangles = 11,
    Surfaces = 13,
    Visibility = 16,
}

const LUMP_NAMES: [&str; 17] = [
    "entity text",
    "shaders",
    "planes",
    "nodes",
    "leaves",
    "leaf surfaces",
    "leaf brushes",
    "models",
    "brushes",
    "brush sides",
    "vertices",
    "triangles",
    "fogs",
    "surfaces",
    "light maps",
    "light grid",
    "visibility table",
];

impl Lump {
    pub(crate) fn name(self) -> &'static str {
        LUMP_NAMES[self as usize]
    }
}

/// Declares records that can be read in place at any alignment.
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($field:ident: $kind:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub(crate) struct $name { $(pub(crate) $field: $kind),* }
    )*};
}

records! {
    /// A little-endian `i32`.
    struct Int { bytes: [u8; 4] }
    /// A little-endian `f32`.
    struct Float { bytes: [u8; 4] }
    struct Vector { components: [Float; 3] }
    /// A range of records, or in the header of bytes.
    struct Span { first: Int, count: Int }

    struct Header { magic: [u8; 4], version: Int, lumps: [Span; LUMP_NAMES.len()] }
    struct Shader { name: [u8; 64], surface: Int, contents: Int }
    struct Plane { normal: Vector, dist: Float }
    /// A child `c` below zero is leaf `!c`.
    struct Node { plane: Int, front: Int, back: Int, bounds: [[Int; 3]; 2] }
    struct Leaf { cluster: Int, area: Int, bounds: [[Int; 3]; 2], surfaces: Span, brushes: Span }
    struct Model { mins: Vector, maxs: Vector, surfaces: Span, brushes: Span }
    struct Brush { sides: Span, shader: Int }
    struct Side { plane: Int, shader: Int }
    struct Vertex { position: Vector, texture: [u8; 16], normal: Vector, colour: [u8; 4] }
    struct Surface {
        shader: Int,
        fog: Int,
        kind: Int,
        vertices: Span,
        triangles: Span,
        light_map: Int,
        light_map_place: [u8; 28],
        extent: [Vector; 2],
        normal: Vector,
        width: Int,
        height: Int,
    }
    /// Precedes the rows of the visibility table.
    struct VisibilitySize { clusters: Int, row_bytes: Int }
}

impl Int {
    pub(crate) fn new(value: i32) -> Int {
        let mut int = Int::zeroed();
        LE::write_i32(&mut int.bytes, value);
        int
    }

    pub(crate) fn get(self) -> i32 {
        LE::read_i32(&self.bytes)
    }
}

impl Float {
    pub(crate) fn new(value: f32) -> Float {
        let mut float = Float::zeroed();
        LE::write_f32(&mut float.bytes, value);
        float
    }

    pub(crate) fn get(self) -> f32 {
        LE::read_f32(&self.bytes)
    }
}

impl Vector {
    pub(crate) fn new(value: Vec3) -> Vector {
        Vector { components: value.to_array().map(Float::new) }
    }

    pub(crate) fn get(self) -> Vec3 {
        self.components.map(Float::get).into()
    }
}

impl Span {
    pub(crate) fn new(first: usize, count: usize) -> Span {
        Span { first: Int::new(first as i32), count: Int::new(count as i32) }
    }

    /// The part of `all` that this names. An empty span may start anywhere.
    pub(crate) fn of<T>(self, all: &[T]) -> Option<&[T]> {
        match usize::try_from(self.count.get()).ok()? {
            0 => Some(&[]),
            count => all.get(usize::try_from(self.first.get()).ok()?..)?.get(..count),
        }
    }
}

/// A file taken apart into its sections.
#[derive(Default)]
pub(crate) struct File<'a> {
    lumps: [&'a [u8]; LUMP_NAMES.len()],
}

impl<'a> File<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<File<'a>, MapError> {
        if !bytes.starts_with(&MAGIC) {
            return Err(MapError::NotAMap);
        }
        let header = bytes.get(..size_of::<Header>()).ok_or(MapError::Truncated("header"))?;
        let header: &Header = bytemuck::from_bytes(header);
        if header.version.get() != VERSION {
            return Err(MapError::Version(header.version.get()));
        }
        let mut file = File::default();
        for ((lump, span), name) in file.lumps.iter_mut().zip(header.lumps).zip(LUMP_NAMES) {
            *lump = span.of(bytes).ok_or(MapError::Truncated(name))?;
        }
        Ok(file)
    }

    pub(crate) fn records<T: Pod>(&self, lump: Lump) -> Result<&'a [T], MapError> {
        bytemuck::try_cast_slice(self.lumps[lump as usize])
            .map_err(|_| MapError::PartialRecord(lump.name()))
    }

    pub(crate) fn with<T: Pod>(mut self, lump: Lump, records: &'a [T]) -> File<'a> {
        self.lumps[lump as usize] = bytemuck::cast_slice(records);
        self
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; size_of::<Header>()];
        let lumps = self.lumps.map(|lump| {
            let span = Span::new(bytes.len(), lump.len());
            bytes.extend(lump);
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            span
        });
        let header = Header { magic: MAGIC, version: Int::new(VERSION), lumps };
        bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        bytes
    }
}
