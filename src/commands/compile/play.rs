//! `qvm play`: builds a mod, and starts a real engine on it.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use qvmkit_compiler::Compiler;
use qvmkit_text::Slashed;

use super::{Tree, assets, pk3};
use crate::inputs::Inputs;
use crate::outcome::Outcome;
use crate::output::{self, Deferral};
use crate::terminal;

/// The engines that are looked for on the PATH, in this order.
const CLIENTS: [&str; 7] = [
    "openarena",
    "quake3",
    "ioquake3",
    "ioquake3.x86_64",
    "quake3e",
    "quake3e.x64",
    "quake3e-vulkan.x64",
];
const SERVERS: [&str; 5] =
    ["openarena-server", "quake3-server", "ioq3ded", "ioq3ded.x86_64", "quake3e.ded.x64"];
/// Where Debian keeps them, which is not on every PATH.
const OTHER_FOLDERS: [&str; 2] = ["/usr/games", "/usr/lib/ioquake3"];

/// Quake 3 and OpenArena both have these. Engines take only so many commands, so for any others the
/// game is left to add one every ten seconds.
const BOTS: [&str; 7] = ["sarge", "major", "grunt", "sarge", "major", "grunt", "sarge"];

/// The mod's folder in the scratch home.
const GAME: &str = "qvm-play";

/// Build a mod, and play it in a real engine
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm play mymod --map oa_dm1 --bots 3
  qvm play --engine ioquake3/ioquake3.x86_64 --data ioquake3/baseq3
  qvm play --map oa_dm1 -- +set g_gravity 200

The engine gets a scratch home with the mod in it, so your own settings and mods are not touched.

Exit status: 0 if the engine ended well, 1 if it did not or the code has errors, 2 if it could not \
be started.")]
pub(crate) struct Args {
    #[command(flatten)]
    tree: Tree,

    /// The engine's program [default: one that is installed]
    #[arg(long, value_name = "PROGRAM")]
    engine: Option<PathBuf>,

    /// The folder of the base game, such as baseq3 or baseoa [default: the engine's own]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Start on this map, with cheats allowed [default: at the menu]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,

    /// Add this many bots
    #[arg(long, value_name = "N", requires = "map", value_parser = clap::value_parser!(u8).range(..64))]
    bots: Option<u8>,

    /// Run a server with no window
    #[arg(long, requires = "map")]
    dedicated: bool,

    /// Turn the network on, so that others can join
    #[arg(long)]
    network: bool,

    /// Use this home and keep it, with the settings and demos that the engine writes there
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,

    /// More for the engine's command line
    #[arg(last = true)]
    more: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let engine = self.engine()?;
        let built = match self.tree.build(&Compiler::new(), &Inputs::default())? {
            Ok(built) => built,
            Err(outcome) => return Ok(outcome),
        };
        // Ctrl-C reaches the engine too. The scratch home is removed once that has ended.
        let _deferral = Deferral::begin();
        let scratch = tempfile::tempdir().context("cannot make a scratch home")?;
        let home = path::absolute(self.home.as_deref().unwrap_or(scratch.path()))?;
        let files = [assets::read(&built.assets)?, built.files].concat();
        // Quake3e prefers any pk3, even the base game's, to a loose file.
        output::write(&home.join(GAME).join("mod.pk3"), &pk3::pack(&files)?)?;

        let mut command = self.command(&engine, &home)?;
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let words = Vec::from_iter(words.map(|word| quoted(word.to_string_lossy())));
        terminal::say(format_args!("running {}", words.join(" ")));
        let status =
            command.status().with_context(|| format!("cannot start {}", engine.slashed()))?;
        Ok(if status.success() { Outcome::Pass } else { Outcome::Fail })
    }

    fn engine(&self) -> Result<PathBuf> {
        if let Some(named) = &self.engine {
            let found = which::which(named).or_else(|_| which::which(Path::new(".").join(named)));
            return found.ok().with_context(|| format!("there is no program {}", named.slashed()));
        }
        let names = if self.dedicated { &SERVERS[..] } else { &CLIENTS };
        let places =
            |name| [""].iter().chain(&OTHER_FOLDERS).map(move |it| Path::new(it).join(name));
        let found = names.iter().flat_map(places).find_map(|path| which::which(path).ok());
        found.with_context(|| {
            format!("none of {} is installed; name one with --engine", names.join(", "))
        })
    }

    fn command(&self, engine: &Path, home: &Path) -> Result<Command> {
        let mut command = Command::new(engine);
        let mut set = |name: &str, value: OsString| _ = command.args(["+set", name]).arg(value);
        set("fs_homepath", home.into());
        if let Some(data) = &self.data {
            ensure!(data.is_dir(), "there is no game folder at {}", data.slashed());
            let data = PathBuf::from_iter(path::absolute(data)?.components());
            set("fs_basepath", data.parent().unwrap_or(&data).into());
            // ioquake3 reads the first, and Quake3e the second.
            for name in ["com_basegame", "fs_basegame"] {
                set(name, data.file_name().unwrap_or_default().into());
            }
        }
        for (name, value) in [
            ("fs_game", GAME),
            ("sv_pure", "0"),
            ("vm_game", "2"),
            ("vm_cgame", "2"),
            ("vm_ui", "2"),
        ] {
            set(name, value.into());
        }
        set("net_enabled", u8::from(self.network).to_string().into());
        set("dedicated", u8::from(self.dedicated).to_string().into());
        if let Some(bots) = self.bots.filter(|&bots| bots > 0) {
            let players = bots + u8::from(!self.dedicated);
            set("bot_enable", "1".into());
            set("bot_minplayers", players.to_string().into());
            set("sv_maxclients", (players + 1).max(8).to_string().into());
        }
        command.args(self.map.iter().flat_map(|map| ["+devmap", map]));
        let bots = BOTS.iter().take(self.bots.unwrap_or(0).into());
        command.args(bots.flat_map(|name| ["+addbot", name, "3"])).args(&self.more);
        Ok(command)
    }
}

fn quoted(word: Cow<'_, str>) -> String {
    shlex::try_quote(&word).map_or(word.to_string(), String::from)
}
