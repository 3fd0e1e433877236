//! Builds a [`Map`] from a file, checking every reference so that queries need not.

use std::mem;

use bytemuck::Pod;

use super::format::{self, File, Int, Lump, Span};
use crate::MapError;
use crate::brush::{Brush, Side};
use crate::limits::{self, Budget};
use crate::map::Model;
use crate::material::Material;
use crate::patch::{Patch, PatchBuilder};
use crate::tree::{Cell, Link, Node, Solids, Tree};
use crate::visibility::Visibility;
use crate::{Area, Bounds, Cluster, Contents, Leaf, Map, Plane, SurfaceFlags};

impl Map {
    /// Reads and checks a `.bsp` file.
    pub fn parse(bytes: &[u8]) -> Result<Map, MapError> {
        let file = File::parse(bytes)?;
        let mut catalogue = Catalogue::read(&file)?;
        let cells = cells(&file, &mut catalogue)?;
        let models = models(&file, &mut catalogue)?;
        let tree = Tree { nodes: nodes(&file, cells.len())?, cells };
        check_shape(&tree, &catalogue)?;

        let areas = tree.cells.iter().filter_map(|cell| cell.leaf.area);
        let area_count = areas.max().map_or(0, |Area(highest)| highest as usize + 1);
        limits::AREAS.check(area_count)?;

        Ok(Map {
            entity_text: entity_text(&file)?,
            visibility: visibility(&file)?,
            tree,
            brushes: catalogue.brushes,
            patches: catalogue.patches,
            models,
            area_count,
        })
    }
}

/// The records of one lump, looked up by indices that cannot be trusted.
struct Table<'a, T> {
    lump: Lump,
    records: &'a [T],
}

impl<'a, T: Pod> Table<'a, T> {
    fn new(file: &File<'a>, lump: Lump) -> Result<Self, MapError> {
        Ok(Table { lump, records: file.records(lump)? })
    }

    fn get(&self, index: Int) -> Result<&'a T, MapError> {
        Ok(&self.records[checked_index(index.get(), self.lump, self.records.len())? as usize])
    }

    fn span(&self, span: Span) -> Result<&'a [T], MapError> {
        span.of(self.records).ok_or_else(|| {
            let (first, count) = (i64::from(span.first.get()), i64::from(span.count.get()));
            let index = if first < 0 { first } else { first + count - 1 };
            MapError::BadIndex { section: self.lump.name(), index, count: self.records.len() }
        })
    }
}

fn checked_index(index: i32, lump: Lump, count: usize) -> Result<u32, MapError> {
    let missing = MapError::BadIndex { section: lump.name(), index: index.into(), count };
    u32::try_from(index).ok().filter(|&index| (index as usize) < count).ok_or(missing)
}

impl From<&format::Plane> for Plane {
    fn from(plane: &format::Plane) -> Plane {
        Plane::new(plane.normal.get(), plane.dist.get())
    }
}

impl From<&format::Shader> for Material {
    fn from(shader: &format::Shader) -> Material {
        Material {
            contents: Contents(shader.contents.get().cast_unsigned()),
            surface: SurfaceFlags(shader.surface.get().cast_unsigned()),
        }
    }
}

/// All that can be collided with, for leaves and models to pick from.
struct Catalogue {
    brushes: Vec<Brush>,
    patches: Vec<Patch>,
    /// For each surface of the file, its place in `patches`, if it is a patch.
    patch_of_surface: Vec<Option<u32>>,
    listings: Budget,
}

impl Catalogue {
    fn read(file: &File<'_>) -> Result<Catalogue, MapError> {
        let shaders = Table::<format::Shader>::new(file, Lump::Shaders)?;
        let vertices = Table::<format::Vertex>::new(file, Lump::Vertices)?;
        let mut builder = PatchBuilder::new();
        let mut patches = Vec::new();
        let mut patch_of_surface = Vec::new();
        for surface in file.records::<format::Surface>(Lump::Surfaces)? {
            let is_patch = surface.kind.get() == format::PATCH;
            patch_of_surface.push(is_patch.then_some(patches.len() as u32));
            if is_patch {
                let (width, height) = patch_size(surface)?;
                let count = Int::new((width * height) as i32);
                let controls = vertices.span(Span { count, ..surface.vertices })?;
                let controls: Vec<_> = controls.iter().map(|v| v.position.get()).collect();
                patches.push(builder.build(
                    &controls,
                    width,
                    shaders.get(surface.shader)?.into(),
                )?);
            }
        }
        let listings = limits::LISTINGS.budget();
        Ok(Catalogue { brushes: brushes(file)?, patches, patch_of_surface, listings })
    }

    fn pick(
        &mut self,
        brushes: impl ExactSizeIterator<Item = i32>,
        surfaces: impl ExactSizeIterator<Item = i32>,
    ) -> Result<Solids, MapError> {
        self.listings.spend(brushes.len() + surfaces.len())?;
        let brushes = brushes.map(|index| checked_index(index, Lump::Brushes, self.brushes.len()));
        // Some map compilers leave −1 in place of a surface that they removed.
        let patches = surfaces.filter(|&index| index != -1).filter_map(|index| {
            checked_index(index, Lump::Surfaces, self.patch_of_surface.len())
                .map(|index| self.patch_of_surface[index as usize])
                .transpose()
        });
        Ok(Solids {
            brushes: brushes.collect::<Result<_, _>>()?,
            patches: patches.collect::<Result<_, _>>()?,
        })
    }

    /// Charges for each plane that a trace through `solids` might test.
    fn charge(&self, solids: &Solids, work: &mut Budget) -> Result<(), MapError> {
        let brushes = solids.brushes.iter().map(|&i| self.brushes[i as usize].sides.len());
        let patches = solids.patches.iter().map(|&i| self.patches[i as usize].plane_count);
        brushes.chain(patches).try_for_each(|planes| work.spend(planes + 1))
    }
}

fn patch_size(surface: &format::Surface) -> Result<(usize, usize), MapError> {
    let (width, height) = (surface.width.get(), surface.height.get());
    if [width, height].iter().any(|&side| side < 3 || side % 2 == 0) {
        return Err(MapError::PatchSize(width, height));
    }
    limits::PATCH_SIDE.check(width.max(height) as usize)?;
    Ok((width as usize, height as usize))
}

fn brushes(file: &File<'_>) -> Result<Vec<Brush>, MapError> {
    let shaders = Table::<format::Shader>::new(file, Lump::Shaders)?;
    let planes = Table::<format::Plane>::new(file, Lump::Planes)?;
    let all_sides = Table::<format::Side>::new(file, Lump::Sides)?;
    let side = |side: &format::Side| {
        let Material { surface, .. } = shaders.get(side.shader)?.into();
        Ok(Side { plane: planes.get(side.plane)?.into(), surface })
    };
    let mut budget = limits::BRUSH_SIDES.budget();
    let brush = |brush: &format::Brush| {
        let Material { contents, .. } = shaders.get(brush.shader)?.into();
        let sides = all_sides.span(brush.sides)?;
        budget.spend(sides.len().max(1))?;
        if sides.is_empty() {
            // Engines pass over these.
            return Ok(Brush { bounds: Bounds::POINT, contents: Contents::NONE, sides: [].into() });
        }
        Brush::new(sides.iter().map(side).collect::<Result<_, MapError>>()?, contents)
            .ok_or(MapError::OpenBrush(sides.len()))
    };
    file.records(Lump::Brushes)?.iter().map(brush).collect()
}

fn cells(file: &File<'_>, catalogue: &mut Catalogue) -> Result<Vec<Cell>, MapError> {
    let brush_lists = Table::<Int>::new(file, Lump::LeafBrushes)?;
    let surface_lists = Table::<Int>::new(file, Lump::LeafSurfaces)?;
    let cell = |leaf: &format::Leaf| {
        let brushes = brush_lists.span(leaf.brushes)?.iter().map(|index| index.get());
        let surfaces = surface_lists.span(leaf.surfaces)?.iter().map(|index| index.get());
        let cluster = u32::try_from(leaf.cluster.get()).ok().map(Cluster);
        let area = u32::try_from(leaf.area.get()).ok().map(Area);
        Ok(Cell { leaf: Leaf { cluster, area }, solids: catalogue.pick(brushes, surfaces)? })
    };
    let leaves = file.records(Lump::Leaves)?;
    limits::NODES.check(leaves.len())?;
    leaves.iter().map(cell).collect()
}

fn models(file: &File<'_>, catalogue: &mut Catalogue) -> Result<Vec<Model>, MapError> {
    let records = file.records::<format::Model>(Lump::Models)?;
    checked_index(0, Lump::Models, records.len())?;
    limits::MODELS.check(records.len())?;
    let indices = |span: Span| span.first.get()..span.first.get().saturating_add(span.count.get());
    let model = |(index, model): (usize, &format::Model)| {
        let solids = match index {
            0 => Solids::default(),
            _ => catalogue.pick(indices(model.brushes), indices(model.surfaces))?,
        };
        catalogue.charge(&solids, &mut limits::TRACE_WORK.budget())?;
        let radii = solids.brushes.iter().map(|&brush| catalogue.brushes[brush as usize].radius());
        let is_bounded = index != 0 && solids.patches.is_empty();
        let radius = if is_bounded { radii.fold(0.0, f32::max) } else { f32::INFINITY };
        Ok(Model {
            bounds: Bounds::new(model.mins.get(), model.maxs.get()).grown(1.0),
            solids,
            radius,
        })
    };
    records.iter().enumerate().map(model).collect()
}

fn nodes(file: &File<'_>, cell_count: usize) -> Result<Vec<Node>, MapError> {
    let planes = Table::<format::Plane>::new(file, Lump::Planes)?;
    let records = file.records::<format::Node>(Lump::Nodes)?;
    checked_index(0, Lump::Nodes, records.len())?;
    limits::NODES.check(records.len())?;
    let link = |child: Int| match child.get() {
        node @ 0.. => checked_index(node, Lump::Nodes, records.len()).map(Link::Node),
        leaf => checked_index(!leaf, Lump::Leaves, cell_count).map(Link::Cell),
    };
    let node = |node: &format::Node| {
        Ok(Node::new(planes.get(node.plane)?.into(), link(node.front)?, link(node.back)?))
    };
    records.iter().map(node).collect()
}

/// Makes sure that a walk through the whole tree ends, soon and with a shallow stack.
fn check_shape(tree: &Tree, catalogue: &Catalogue) -> Result<(), MapError> {
    let mut work = limits::TRACE_WORK.budget();
    let mut seen = vec![false; tree.nodes.len()];
    let mut pending = vec![(Tree::ROOT, 1)];
    while let Some((link, depth)) = pending.pop() {
        match link {
            Link::Cell(index) => catalogue.charge(&tree.cells[index as usize].solids, &mut work)?,
            Link::Node(index) => {
                if mem::replace(&mut seen[index as usize], true) {
                    return Err(MapError::NotATree(index));
                }
                limits::TREE_DEPTH.check(depth)?;
                let node = &tree.nodes[index as usize];
                pending.extend([(node.front, depth + 1), (node.back, depth + 1)]);
            }
        }
    }
    Ok(())
}

fn entity_text(file: &File<'_>) -> Result<Box<[u8]>, MapError> {
    let lump = file.records::<u8>(Lump::Entities)?;
    let text = lump.split(|&byte| byte == 0).next().unwrap_or_default();
    limits::ENTITY_TEXT.check(text.len())?;
    Ok(text.into())
}

fn visibility(file: &File<'_>) -> Result<Visibility, MapError> {
    let lump = file.records::<u8>(Lump::Visibility)?;
    if lump.is_empty() {
        return Ok(Visibility::Everything);
    }
    let table = || {
        let (size, rows) = lump.split_at_checked(size_of::<format::VisibilitySize>())?;
        let size: &format::VisibilitySize = bytemuck::from_bytes(size);
        let clusters = usize::try_from(size.clusters.get()).ok()?;
        let row_bytes = usize::try_from(size.row_bytes.get()).ok()?;
        Some(match rows.get(..clusters.checked_mul(row_bytes)?)? {
            [] => Visibility::Everything,
            rows => Visibility::Table { rows: rows.into(), row_bytes },
        })
    };
    table().ok_or(MapError::Truncated(Lump::Visibility.name()))
}
