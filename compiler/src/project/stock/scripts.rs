//! What a tree's own build scripts say. They are searched, not run.

use std::path::PathBuf;
use std::sync::Arc;

use qvmkit_text::decode;

use super::Tree;
use crate::c::Options;
use crate::diagnostic::Diagnostic;
use crate::project::LinkList;
use crate::source::SourceFile;

impl Tree<'_> {
    /// The `.q3asm` list of the module in `folder`, from a folder of scripts, from beside the
    /// sources, or else from a folder such as `build/win32`. Empty if there is none.
    pub(super) fn list(&self, folder: &str, is_team_arena: bool) -> Result<LinkList, Diagnostic> {
        let outer = self.loader.entries(self.top());
        let near = vec![self.code.join(folder), self.code.clone(), self.top().to_owned()];
        let deeper = outer.iter().flat_map(|folder| self.loader.entries(folder)).collect();
        let places = [outer, near, deeper].concat();
        let file = self.script(&places, folder, is_team_arena, &["q3asm"]);
        file.map_or_else(|| Ok(LinkList::default()), |file| LinkList::parse(&file))
    }

    /// The macros that a script such as `game/game.bat` gives to lcc.
    pub(super) fn macros(&self, folder: &str, is_team_arena: bool) -> Options {
        let file = self.script(&[self.code.join(folder)], folder, is_team_arena, &["bat", "sh"]);
        let text = file.as_ref().map(|file| decode(file.text())).unwrap_or_default();
        let words = text.lines().find(|line| runs_lcc(line)).unwrap_or_default().split_whitespace();
        let definitions = words.filter_map(|word| word.trim_end_matches('"').strip_prefix("-D"));
        let is_plain = |text: &&str| {
            !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_=.".contains(c))
        };
        definitions.filter(is_plain).fold(Options::new(), Options::define)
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
        let file = self.loader.load(&self.top().join("Makefile")).ok().flatten();
        file.map(|file| decode(file.text()).into_owned()).unwrap_or_default()
    }

    /// The first file in `places` that is named after `folder`.
    fn script(
        &self,
        places: &[PathBuf],
        folder: &str,
        is_team_arena: bool,
        extensions: &[&str],
    ) -> Option<Arc<SourceFile>> {
        let suffixes = if is_team_arena && folder != "ui" { &["_ta", "_mp"][..] } else { &[""] };
        let names: Vec<_> = suffixes
            .iter()
            .flat_map(|suffix| extensions.iter().map(move |end| format!("{folder}{suffix}.{end}")))
            .collect();
        let mut paths = places.iter().flat_map(|place| names.iter().map(|name| place.join(name)));
        paths.find_map(|path| self.loader.load(&path).ok()?)
    }
}

fn runs_lcc(line: &str) -> bool {
    let lowercase = line.trim_start_matches([' ', '\t', '@']).to_lowercase();
    let is_comment = ["rem ", "rem\t", "::", "#"].iter().any(|mark| lowercase.starts_with(mark));
    !is_comment && lowercase.contains("lcc") && line.contains("-D")
}
