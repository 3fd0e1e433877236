//! The `.q3asm` lists and the batch files of a stock tree.

use std::path::{Path, PathBuf};

use super::{TEAM_ARENA, Tree};
use crate::c::Options;
use crate::diagnostic::Diagnostic;
use crate::files::folded_name;
use crate::project::scripts::{self, Command, text_of};
use crate::project::{LinkList, stem};

impl Tree<'_> {
    /// The `.q3asm` list of the module in `folder`, from a folder of scripts, from beside the
    /// sources, or else from a folder such as `build/win32`. Empty if there is none.
    pub(super) fn list(&self, folder: &str, is_team_arena: bool) -> Result<LinkList, Diagnostic> {
        let outer = self.loader.entries(self.top());
        let near = vec![self.code.join(folder), self.code.clone(), self.top().to_owned()];
        let deeper = outer.iter().flat_map(|folder| self.loader.entries(folder)).collect();
        let path = self.script(&[outer, near, deeper].concat(), folder, is_team_arena, &["q3asm"]);
        path.map_or(Ok(LinkList::default()), |path| LinkList::parse(&self.loader.require(&path)?))
    }

    /// The macros that a script such as `game/game.bat` gives to lcc, or else any script that
    /// compiles the module's main file. Also returns the script.
    pub(super) fn macros(&self, folder: &str, is_team_arena: bool) -> Option<(Options, PathBuf)> {
        let own = self.script(&[self.code.join(folder)], folder, is_team_arena, &["bat", "sh"]);
        if let Some(path) = own
            && let Some(command) = self.compilations(&path).next()
        {
            return Some((command.macros(), path));
        }
        let is_main = |path: PathBuf| {
            let is_here =
                |place: &Path| place.as_os_str().is_empty() || folded_name(place) == folder;
            self.main_file(folder).is_some_and(|main| stem(&main) == stem(&path))
                && path.parent().is_some_and(is_here)
        };
        let paths = scripts::folders(self.loader).flat_map(|folder| self.loader.entries(&folder));
        let found = paths.filter_map(|path| {
            let command = self.compilations(&path).find(|command| command.inputs().any(is_main))?;
            Some((command.macros(), path))
        });
        found.min_by_key(|(macros, _)| macros.defines(TEAM_ARENA) != is_team_arena)
    }

    fn compilations(&self, script: &Path) -> impl Iterator<Item = Command> + use<> {
        let name = folded_name(script);
        let is_batch = name.ends_with(".bat") || name.ends_with(".cmd");
        let text = (is_batch || name.ends_with(".sh")).then(|| text_of(self.loader, script));
        let commands = scripts::commands(&text.flatten().unwrap_or_default(), is_batch);
        commands.into_iter().filter(Command::compiles)
    }

    /// Whether a Makefile descended from ioquake3's takes the usual menus from `ui`.
    pub(super) fn makefile_prefers_ui(&self) -> bool {
        let text = self.makefile();
        let setting = text.lines().map(str::trim).find(|line| line.starts_with("Q3UIDIR"));
        setting.is_some_and(|line| line.ends_with("/ui"))
    }

    /// The stems of the files of `qcommon` that such a Makefile puts in a module. It keeps the
    /// engine's objects in other folders.
    pub(super) fn common_in_makefile(&self) -> Vec<String> {
        let text = self.makefile().to_lowercase();
        let names = text.split_whitespace().filter_map(|word| word.split_once("/qcommon/"));
        names.filter_map(|(_, name)| name.strip_suffix(".o")).map(str::to_owned).collect()
    }

    /// Empty if there is none.
    fn makefile(&self) -> String {
        text_of(self.loader, &self.top().join("Makefile")).unwrap_or_default()
    }

    /// The first file in `places` that is named after `folder`.
    fn script(
        &self,
        places: &[PathBuf],
        folder: &str,
        is_team_arena: bool,
        extensions: &[&str],
    ) -> Option<PathBuf> {
        let suffixes = if is_team_arena && folder != "ui" { &["_ta", "_mp"][..] } else { &[""] };
        let names: Vec<_> = suffixes
            .iter()
            .flat_map(|suffix| extensions.iter().map(move |end| format!("{folder}{suffix}.{end}")))
            .collect();
        let mut paths = places.iter().flat_map(|place| names.iter().map(|name| place.join(name)));
        paths.find_map(|path| Some(self.loader.load(&path).ok()??.path().to_owned()))
    }
}
