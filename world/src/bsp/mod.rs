//! The `.bsp` file: its layout, its limits, and the checks that turn one into a [`Map`](crate::Map).

mod error;
pub(crate) mod format;
pub(crate) mod limits;
mod load;
#[cfg(test)]
mod tests;

pub use self::error::MapError;
pub(crate) use self::load::load;
