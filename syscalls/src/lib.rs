//! A headless Quake 3 engine, as game and cgame modules see it.

#![forbid(unsafe_code)]

pub mod abi;
pub mod wire;
