//! Quake 3 maps: collision, visibility and a built-in arena.
//!
//! **This crate is internal to qvmkit**, and any release may change it. To check a mod from Rust,
//! use `qvmkit-check`.
//!
//! A [`Map`] is checked once, when it is parsed. After that it never changes, so threads can share
//! it, and no query on it allocates, fails or panics. Box traces give the same bits as ioquake3
//! built with IEEE arithmetic, which is why the order of float operations here is never arbitrary.
//!
//! ```
//! use qvmkit_world::{Contents, Map, Shape, Sweep, Vec3, arena};
//!
//! let map = Map::parse(arena::bsp())?;
//! let drop = Sweep::ray(Vec3::new(0.0, 0.0, 64.0), Vec3::new(0.0, 0.0, -64.0), Contents::SOLID);
//! let floor = map.trace(&drop, Shape::WORLD);
//! assert_eq!(floor.plane.normal, Vec3::Z);
//! assert_eq!(floor.end.z, 0.125);
//! # Ok::<(), qvmkit_world::MapError>(())
//! ```
//!
//! # Provenance
//!
//! A prediction can only be compared if each trace gives the engine's result to the bit. So
//! `trace` and `patch` follow the engine's algorithms step for step, with its tolerances and its
//! order of operations. They were written from a description of that behaviour and tested against a
//! running engine, and hold none of its code.
//!
//! # Modules
//!
//! A module uses only those listed before it.
//!
//! | Modules | Job |
//! |---|---|
//! | `error`, `limits` | Why a file is refused, and what a map may cost |
//! | `geometry`, `polygon`, `material`, `entities`, `visibility` | Boxes, planes and faces; contents; entity text; clusters |
//! | `brush`, `patch`, `tree` | The two kinds of solid, and the partition that finds them |
//! | `map` | All of those together |
//! | `trace`, `portals` | Sweeps through a map; the doors between its areas |
//! | `bsp` | The file |
//! | [`arena`] | The built-in map, written as such a file |

#![forbid(unsafe_code)]

pub mod arena;
mod brush;
mod bsp;
mod entities;
mod error;
mod geometry;
mod limits;
mod map;
mod material;
mod patch;
mod polygon;
mod portals;
mod trace;
mod tree;
mod visibility;

pub use glam::Vec3;

pub use crate::entities::{Entity, next_token};
pub use crate::error::MapError;
pub use crate::geometry::{Axes, Bounds, Plane};
pub use crate::map::{Floor, Map, ModelId};
pub use crate::material::{Contents, SurfaceFlags};
pub use crate::portals::{AreaPortals, PortalError};
pub use crate::trace::{Hull, Placement, Shape, Sweep, Trace};
pub use crate::visibility::{Area, Cluster, Leaf};
