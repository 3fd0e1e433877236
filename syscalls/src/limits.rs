//! What a module or a pk3 may take from the host. `docs/sandbox.md` lists the same figures.

use crate::abi::GAMESTATE_TEXT;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// The most of something, and the words for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limit {
    pub(crate) most: usize,
    what: &'static str,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the limit is {} {}", .0.most, .0.what)]
pub(crate) struct Exceeded(pub(crate) &'static Limit);

impl Limit {
    pub(crate) fn check(&'static self, amount: usize) -> Result<(), Exceeded> {
        if amount <= self.most { Ok(()) } else { Err(Exceeded(self)) }
    }
}

macro_rules! limits {
    ($($name:ident = $most:expr, $what:literal;)*) => {
        $(pub(crate) const $name: Limit = Limit { most: $most, what: $what };)*
    };
}

limits! {
    CVARS = 4096, "cvars";
    CVAR_NAME = 255, "bytes in a cvar's name";
    CVAR_VALUE = 8 * KIB, "bytes in a cvar's value";
    CONFIGSTRING = GAMESTATE_TEXT, "bytes in a configstring";
    COMMAND_TEXT = 128 * KIB, "bytes of waiting console commands";
    COMMANDS_PER_FRAME = 10_000, "console commands in one frame";
    OPEN_FILES = 63, "open files";
    FILE_BYTES = 256 * MIB, "bytes in one file, or in all open files";
    PK3_ENTRIES = 400_000, "files in a pk3";
    WRITTEN_FILES = 1024, "written files";
    WRITTEN_BYTES = 64 * MIB, "bytes in all written files";
    OPEN_SCRIPTS = 63, "open scripts";
    SCRIPT_TOKENS = 500_000, "tokens in all open scripts";
    SCRIPT_NESTING = 64, "levels of includes, macros or brackets in a script";
}

/// How much of what a module prints is kept, when it is not passed on.
pub(crate) const KEPT_OUTPUT: usize = 256 * KIB;
/// Registering one more model, skin, shader or sound fails, as it does in a full renderer.
pub(crate) const ASSETS: usize = 16_384;
/// A longer name of a file or an asset names nothing.
pub(crate) const PATH_LEN: usize = 255;
/// How many sounds, positions or models are recorded in one frame.
pub(crate) const SCENE_ITEMS: usize = 16_384;
