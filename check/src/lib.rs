//! Play a match and tell whether a Quake 3 game and cgame agree.

#![forbid(unsafe_code)]
