//! Quake 3 maps: collision, visibility and a built-in arena.

#![forbid(unsafe_code)]
