//! The jobs that a mod's modules have.

use std::fmt;

/// Which of a mod's modules. Each has its own traps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The server's module, `qagame.qvm`.
    Game,
    /// The client's module, `cgame.qvm`.
    Cgame,
    /// The client's menus, `ui.qvm`. They have no part in a match.
    Ui,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Game => "game",
            Self::Cgame => "cgame",
            Self::Ui => "ui",
        })
    }
}
