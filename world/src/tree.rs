//! The binary partition that sorts space into leaves.

use std::iter;

use glam::Vec3;

use crate::limits;
use crate::{Bounds, Leaf, Plane};

/// A true tree, at most [`limits::TREE_DEPTH`] deep, all of whose links lead somewhere.
#[derive(Debug)]
pub(crate) struct Tree {
    pub(crate) nodes: Vec<Node>,
    pub(crate) cells: Vec<Cell>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) plane: Plane,
    /// `plane.axis()`, which is asked for at every step down the tree.
    pub(crate) axis: Option<u8>,
    pub(crate) front: Link,
    pub(crate) back: Link,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Link {
    Node(u32),
    Cell(u32),
}

/// A leaf and what reaches into it.
#[derive(Debug)]
pub(crate) struct Cell {
    pub(crate) leaf: Leaf,
    pub(crate) solids: Solids,
}

/// Indices of the map's brushes and patches.
#[derive(Debug, Default)]
pub(crate) struct Solids {
    pub(crate) brushes: Box<[u32]>,
    pub(crate) patches: Box<[u32]>,
}

impl Node {
    pub(crate) fn new(plane: Plane, front: Link, back: Link) -> Node {
        Node { plane, axis: plane.axis().map(|axis| axis as u8), front, back }
    }

    /// How far `point` is in front of the plane.
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        match self.axis {
            Some(axis) => point[axis.into()] - self.plane.dist,
            None => self.plane.distance(point),
        }
    }

    /// Whether a box reaches the front, and the back.
    fn sides_reached(&self, bounds: &Bounds) -> (bool, bool) {
        let Plane { normal, dist } = self.plane;
        match self.axis.map(usize::from) {
            Some(axis) if dist <= bounds.mins[axis] => (true, false),
            Some(axis) if dist >= bounds.maxs[axis] => (false, true),
            Some(_) => (true, true),
            None => (
                bounds.front_corner(normal).dot(normal) >= dist,
                bounds.rear_corner(normal).dot(normal) < dist,
            ),
        }
    }
}

impl Tree {
    pub(crate) const ROOT: Link = Link::Node(0);

    pub(crate) fn cell_at(&self, point: Vec3) -> &Cell {
        let mut link = Tree::ROOT;
        loop {
            match link {
                Link::Cell(index) => return &self.cells[index as usize],
                Link::Node(index) => {
                    let node = &self.nodes[index as usize];
                    link = if node.distance(point) < 0.0 { node.back } else { node.front };
                }
            }
        }
    }

    /// The cells that a box touches, front before back.
    pub(crate) fn cells_touching(&self, bounds: Bounds) -> impl Iterator<Item = &Cell> {
        // The nodes whose backs are still to visit. They lie on one path from the root.
        let mut postponed = [0; limits::TREE_DEPTH.most];
        let mut count = 0_usize;
        let mut next = Some(Tree::ROOT);
        iter::from_fn(move || {
            let mut link = next.take().or_else(|| {
                count = count.checked_sub(1)?;
                Some(self.nodes[postponed[count] as usize].back)
            })?;
            loop {
                let index = match link {
                    Link::Cell(index) => return Some(&self.cells[index as usize]),
                    Link::Node(index) => index,
                };
                let node = &self.nodes[index as usize];
                link = match node.sides_reached(&bounds) {
                    (true, false) => node.front,
                    (false, true) => node.back,
                    _ => {
                        postponed[count] = index;
                        count += 1;
                        node.front
                    }
                };
            }
        })
    }
}
