//! The `.bsp` file: its layout, and the checks that turn one into a [`Map`](crate::Map).

pub(crate) mod format;
mod load;
#[cfg(test)]
mod tests;
