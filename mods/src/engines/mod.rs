//! Whether real engines, with their default settings, would load a module and run it rightly.

mod ioquake3;
mod quake3e;
mod serverinfo;

use byteorder::{ByteOrder, LE};
use qvmkit_vm::{Module, Version};

pub use self::serverinfo::ServerinfoOverflow;
use crate::Located;

/// An engine that players have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RealEngine {
    /// Quake III Arena 1.32.
    Retail,
    /// ioquake3, with its JIT for x86-64.
    Ioquake3,
    /// Quake3e, likewise.
    Quake3e,
}

impl RealEngine {
    /// Each, the oldest first.
    pub const ALL: [Self; 3] = [Self::Retail, Self::Ioquake3, Self::Quake3e];

    /// What it is called.
    pub fn name(self) -> &'static str {
        match self {
            Self::Retail => "retail",
            Self::Ioquake3 => "ioquake3",
            Self::Quake3e => "Quake3e",
        }
    }

    /// The first reason why it would not find or load the module.
    pub fn refusal(self, located: &Located) -> Option<String> {
        let header = Header::of(located);
        located.obstacle.clone().or_else(|| match self {
            Self::Retail => retail(&located.module),
            Self::Ioquake3 => ioquake3::refusal(&located.module, &header),
            Self::Quake3e => quake3e::refusal(&located.module, &header),
        })
    }

    /// What it would get wrong in a module that it loads.
    pub fn miscompilation(self, module: &Module) -> Option<String> {
        (self == Self::Quake3e).then(|| quake3e::miscompilation(module))?
    }
}

impl Located {
    /// A line for each thing that would go wrong in ioquake3 or Quake3e. Few mods still care for the
    /// retail engine.
    pub fn engine_warnings(&self) -> Vec<String> {
        if let Some(obstacle) = &self.obstacle {
            return vec![format!("engines would not find this module: {obstacle}")];
        }
        let warning = |engine: RealEngine| match engine.refusal(self) {
            Some(why) => Some(format!("{} would not load this module: {why}", engine.name())),
            None => engine.miscompilation(&self.module),
        };
        [RealEngine::Ioquake3, RealEngine::Quake3e].into_iter().filter_map(warning).collect()
    }
}

/// What a file's header says that its loaded module does not.
struct Header {
    /// With its padding.
    code_len: u64,
    has_gaps: bool,
}

impl Header {
    fn of(Located { module, bytes, .. }: &Located) -> Self {
        let mut words = bytes.chunks_exact(4).map(|word| u64::from(LE::read_u32(word)));
        let [_, _, code_at, code_len, data_at, data, lit, _, targets] =
            std::array::from_fn(|_| words.next().unwrap_or(0));
        let targets = if module.image().version == Version::V1 { 0 } else { targets };
        let end = data_at + data + lit + targets;
        Self { code_len, has_gaps: code_at + code_len != data_at || end != bytes.len() as u64 }
    }
}

fn retail(module: &Module) -> Option<String> {
    let reason = "Quake III Arena 1.32 knows only version 1 files, which `qvm asm -vq3` writes";
    (module.image().version != Version::V1).then(|| reason.to_owned())
}

/// The size of a module's segments together.
fn segments_len(module: &Module) -> u64 {
    let image = module.image();
    (image.data.len() + image.lit.len()) as u64 + u64::from(image.bss_len)
}

/// Why `memory` bytes do not fit beside all else in the engine's hunk.
fn overflows_hunk(memory: u64, hunk_megs: u64) -> Option<String> {
    let megs = memory >> 20;
    (megs >= hunk_megs)
        .then(|| format!("it needs {megs} MiB of memory, and com_hunkMegs is {hunk_megs}"))
}
