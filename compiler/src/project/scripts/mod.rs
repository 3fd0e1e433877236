//! What a tree's own build would do. Its scripts are read, and nothing that they name is run.

mod cmake;
mod hints;
mod make;
mod shell;

use std::path::{Path, PathBuf};

use qvmkit_text::decode;

pub(super) use self::hints::explain;
pub(super) use self::shell::{Command, commands};
use crate::c::Options;
use crate::files::Loader;

/// One set of modules that a Makefile or a CMake project can build, such as `missionpack`.
pub(super) struct Variant {
    pub(super) name: String,
    pub(super) script: PathBuf,
    pub(super) recipes: Vec<Recipe>,
}

/// How one module is built.
#[derive(Clone)]
pub(super) struct Recipe {
    /// Such as `qagame`.
    pub(super) module: String,
    /// Empty if one is missing, as the script must then be out of date.
    pub(super) sources: Vec<PathBuf>,
    pub(super) options: Options,
    pub(super) is_retail: bool,
}

impl Variant {
    pub(super) fn recipe(&self, module: &str) -> Option<&Recipe> {
        self.recipes.iter().find(|recipe| recipe.module == module)
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        self.recipes.iter().any(|recipe| recipe.options.defines(name))
    }

    pub(super) fn is_whole(&self) -> bool {
        self.recipes.iter().all(|recipe| !recipe.sources.is_empty())
    }
}

/// The variants of the first script that builds the sources in `code`. The default comes first.
pub(super) fn variants(loader: &Loader<'_>, code: &Path) -> Vec<Variant> {
    let is_ours = |variant: &Variant| {
        let mut mains = variant.recipes.iter().filter_map(|recipe| recipe.sources.first());
        mains.all(|main| main.starts_with(code))
    };
    let mut found = folders(loader).flat_map(|folder| {
        let is_top = folder == Path::new("") || Some(&*folder) == code.parent();
        let cmake = is_top.then(|| cmake::variants(loader, &folder));
        std::iter::once(make::variants(loader, &folder)).chain(cmake)
    });
    let is_usable = |variants: &Vec<Variant>| variants.first().is_some_and(is_ours);
    let Some(first) = found.find(is_usable) else { return Vec::new() };
    if first[0].is_whole() {
        return first;
    }
    found.find(|variants| is_usable(variants) && variants[0].is_whole()).unwrap_or(first)
}

/// The top of the tree, and all that is one or two levels down.
pub(super) fn folders(loader: &Loader<'_>) -> impl Iterator<Item = PathBuf> {
    let deeper = |level: &Vec<PathBuf>| {
        let entries = level.iter().flat_map(|folder| loader.entries(folder));
        Some(entries.filter(|path| !loader.list(path).is_empty()).collect())
    };
    std::iter::successors(Some(vec![PathBuf::new()]), deeper).take(3).flatten()
}

/// Files a recipe under the name of the folder that its module's `vm` lies in.
fn add(variants: &mut Vec<Variant>, script: &Path, output_folder: &Path, recipe: Recipe) {
    let name = output_folder.iter().rev().map(|part| part.to_string_lossy());
    let mut name = name.filter(|part| part != "vm" && part.contains(char::is_alphanumeric));
    let name = name.next().map_or("default".into(), String::from);
    match variants.iter_mut().find(|variant| variant.name == name) {
        Some(variant) if variant.recipe(&recipe.module).is_some() => {}
        Some(variant) => variant.recipes.push(recipe),
        None => variants.push(Variant { name, script: script.into(), recipes: vec![recipe] }),
    }
}

/// The true paths of `sources`, or none if one is missing.
fn existing(loader: &Loader<'_>, sources: &[PathBuf]) -> Vec<PathBuf> {
    sources.iter().map(|path| loader.find(path)).collect::<Option<_>>().unwrap_or_default()
}

/// A script as it looks. Text from a web page has blanks that look like spaces, or like nothing,
/// but that would join two flags into one.
pub(super) fn text_of(loader: &Loader<'_>, path: &Path) -> Option<String> {
    const ZERO_WIDTH: [char; 3] = ['\u{200b}', '\u{2060}', '\u{feff}'];
    let text = decode(loader.load(path).ok()??.text()).replace(ZERO_WIDTH, "");
    Some(text.replace(|c: char| c.is_whitespace() && !c.is_ascii(), " "))
}

/// What is left of the work that one script may ask for. A script can loop, or double a text at
/// every step.
struct Budget {
    bytes: usize,
    depth: usize,
}

impl Budget {
    const FULL: Self = Self { bytes: 64 << 20, depth: 100 };

    /// Whether there is room for one more step, which handles so many bytes.
    fn spend(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_sub(bytes + 16);
        !self.is_spent()
    }

    /// The same, for a step that others lie within. It must be left if it is entered.
    fn enter(&mut self, bytes: usize) -> bool {
        let has_room = self.spend(bytes) && self.depth > 0;
        self.depth -= usize::from(has_room);
        has_room
    }

    fn leave(&mut self) {
        self.depth += 1;
    }

    fn is_spent(&self) -> bool {
        self.bytes == 0
    }
}
