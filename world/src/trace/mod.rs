//! Sweeps a box or a capsule through a map, and tells what is at a point.
//!
//! A sweep of a box is a sweep of its centre against planes pushed outward by the box's reach.
//! [`walk`] finds the solids along the way; [`solids`] and [`capsule`] test them.

mod capsule;
mod solids;
mod tracer;
mod walk;

use glam::Vec3;

use self::capsule::Capsule;
use self::tracer::Tracer;
use crate::brush::Brush;
use crate::{Axes, Bounds, Contents, Map, ModelId, Plane, SurfaceFlags};

/// A move to try.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    /// Where the move begins.
    pub start: Vec3,
    /// Where it would end. If that is `start`, the trace tells whether the place is free.
    pub end: Vec3,
    /// The size of what moves, around its origin.
    pub bounds: Bounds,
    /// What stops it.
    pub mask: Contents,
    /// The form of what moves.
    pub hull: Hull,
}

impl Sweep {
    /// The move of a point.
    pub fn ray(start: Vec3, end: Vec3, mask: Contents) -> Sweep {
        Sweep { start, end, bounds: Bounds::POINT, mask, hull: Hull::Box }
    }

    /// The same move, with the origin at the centre of the bounds.
    fn centred(&self) -> Sweep {
        let centre = self.bounds.centre();
        let bounds = self.bounds.shifted(-centre);
        Sweep { start: self.start + centre, end: self.end + centre, bounds, ..*self }
    }

    fn point_at(&self, fraction: f32) -> Vec3 {
        self.start + (self.end - self.start) * fraction
    }
}

/// The form of what moves in a [`Sweep`]. Neither form ever turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hull {
    /// All of the bounds.
    #[default]
    Box,
    /// The upright capsule that fits in the bounds.
    Capsule,
}

/// What a move is tried against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Brushes and patches of the map.
    Model(ModelId),
    /// A box of [`Contents::BODY`].
    Box(Bounds),
    /// The upright capsule of [`Contents::BODY`] that fits in a box. Whatever is swept against it
    /// counts as a capsule too.
    Capsule(Bounds),
}

impl Shape {
    /// All of the map that does not move.
    pub const WORLD: Shape = Shape::Model(ModelId::WORLD);
}

/// Where a [`Shape`] has been moved to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    /// Where its origin is.
    pub origin: Vec3,
    /// Pitch, yaw and roll in degrees. Only models turn.
    pub angles: Vec3,
}

/// The coordinates of a placed shape.
struct Frame {
    origin: Vec3,
    axes: Option<Axes>,
}

impl Frame {
    fn new(shape: Shape, Placement { origin, angles }: Placement) -> Frame {
        let turned = matches!(shape, Shape::Model(_)) && angles != Vec3::ZERO;
        Frame { origin, axes: turned.then(|| Axes::from_angles(angles)) }
    }

    fn localize(&self, point: Vec3) -> Vec3 {
        let offset = point - self.origin;
        self.axes.map_or(offset, |axes| axes.localize(offset))
    }
}

/// How far a move got, and what stopped it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trace {
    /// The whole move is inside one solid.
    pub all_solid: bool,
    /// The move began inside a solid.
    pub start_solid: bool,
    /// The share of the move that was made: 1 if nothing was hit.
    pub fraction: f32,
    /// Where the move ended, an eighth of a unit short of what it hit.
    pub end: Vec3,
    /// The surface that was hit, or zeros.
    pub plane: Plane,
    /// What that surface is like.
    pub surface: SurfaceFlags,
    /// What lies behind it.
    pub contents: Contents,
}

impl Map {
    /// Tries a move against a shape that is where the map has it.
    pub fn trace(&self, sweep: &Sweep, shape: Shape) -> Trace {
        let mut tracer = Tracer::new(sweep);
        match shape {
            Shape::Model(ModelId::WORLD) => tracer.meet_world(self),
            Shape::Model(model) => tracer.meet_solids(self, &self.models[model.index()].solids),
            Shape::Box(bounds) => tracer.meet_brush(&Brush::body(bounds)),
            Shape::Capsule(bounds) => tracer.meet_capsule(&Capsule::within(bounds)),
        }
        let trace = tracer.trace;
        let end = if trace.fraction == 1.0 { sweep.end } else { sweep.point_at(trace.fraction) };
        Trace { end, ..trace }
    }

    /// Tries a move against a shape that has been moved. As in the engine, the normal of the plane
    /// that was hit is given in the world's coordinates, and its distance in the shape's.
    #[inline]
    pub fn trace_placed(&self, sweep: &Sweep, shape: Shape, placement: Placement) -> Trace {
        let centred = sweep.centred();
        let (offset, path) = (placement.origin - centred.start, centred.end - centred.start);
        let hull = centred.bounds.maxs.abs().element_sum();
        let along = || offset.dot(path) / path.length_squared().max(f32::MIN_POSITIVE);
        if self.is_out_of_reach(shape, offset, hull + path.abs().element_sum())
            || self.is_out_of_reach(shape, offset - path * along().clamp(0.0, 1.0), hull)
        {
            return Trace { fraction: 1.0, end: sweep.point_at(1.0), ..Trace::default() };
        }
        let frame = Frame::new(shape, placement);
        let (start, end) = (frame.localize(centred.start), frame.localize(centred.end));
        let mut trace = self.trace(&Sweep { start, end, ..centred }, shape);
        if let Some(axes) = frame.axes.filter(|_| trace.fraction != 1.0) {
            trace.plane.normal = axes.globalize(trace.plane.normal);
        }
        Trace { end: sweep.point_at(trace.fraction), ..trace }
    }

    /// What a shape holds at a point. Patches have no inside.
    pub fn contents_at(&self, point: Vec3, shape: Shape) -> Contents {
        let solids = match shape {
            Shape::Model(ModelId::WORLD) => &self.tree.cell_at(point).solids,
            Shape::Model(model) => &self.models[model.index()].solids,
            Shape::Box(bounds) => return Brush::body(bounds).contents_at(point),
            Shape::Capsule(bounds) => return Capsule::within(bounds).contents_at(point),
        };
        let brushes = solids.brushes.iter().map(|&index| &self.brushes[index as usize]);
        brushes.fold(Contents::NONE, |all, brush| all | brush.contents_at(point))
    }

    /// What a shape that has been moved holds at a point.
    #[inline]
    pub fn contents_at_placed(&self, point: Vec3, shape: Shape, placement: Placement) -> Contents {
        if self.is_out_of_reach(shape, placement.origin - point, 0.0) {
            return Contents::NONE;
        }
        self.contents_at(Frame::new(shape, placement).localize(point), shape)
    }

    /// Whether what reaches so far is sure to miss a model at this offset, however that is turned. cgame
    /// tries each of its moves against every mover, and nearly all are far away.
    #[inline]
    fn is_out_of_reach(&self, shape: Shape, offset: Vec3, reach: f32) -> bool {
        /// Far more than the clearance, and than rounding comes to within a map.
        const MARGIN: f32 = 16.0;
        let Shape::Model(model) = shape else { return false };
        let reach = self.models[model.index()].radius + reach + MARGIN;
        // With a NaN anywhere, this is false.
        offset.length_squared() > reach * reach
    }
}
