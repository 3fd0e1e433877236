//! The targets that a `qvm.toml` describes.

mod format;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use globset::GlobBuilder;
use qvmkit_vm::Version;
use toml::Spanned;

use self::format::{BACKSLASH_HELP, Document, Module};
use super::stock::{self, Tree};
use super::{Project, USUAL_MODULES, new_target};
use crate::c::Options;
use crate::diagnostic::{Diagnostic, Diagnostics, did_you_mean};
use crate::driver::Target;
use crate::files::{Language, Loader, folded, normalize, portable_path};
use crate::source::SourceFile;

type Read<T> = Result<T, Diagnostic>;

/// `extra` comes after the manifest's own settings.
pub(super) fn project(loader: &Loader<'_>, file: &SourceFile, extra: &Options) -> Read<Project> {
    let document = Document::new(file);
    let manifest = document.parse()?;
    let mut reader = Reader { loader, document, warnings: Diagnostics::default() };
    let out = manifest.out.map(|out| reader.path(&out)).transpose()?.unwrap_or_default();
    let shared = reader.options(&manifest.defines, &manifest.include)?;
    let mut modules = Vec::new();
    if manifest.modules.is_empty() {
        modules = stock::modules(loader, &shared.clone().then(extra), &mut reader.warnings)?;
    }
    for (key, module) in &manifest.modules {
        let name = reader.name(key, &modules)?;
        let own = reader.options(&module.defines, &module.include)?;
        let target = reader.target(&name, module, &shared.clone().then(&own).then(extra))?;
        modules.push((name.into_inner(), target));
    }
    if manifest.retail {
        modules.iter_mut().for_each(|(_, target)| target.version = Version::V1);
    }

    Ok(Project { modules, out, warnings: reader.warnings })
}

struct Reader<'a> {
    loader: &'a Loader<'a>,
    document: Document,
    warnings: Diagnostics,
}

impl Reader<'_> {
    fn options(&self, defines: &[String], include: &[Spanned<String>]) -> Read<Options> {
        let options = defines.iter().map(String::as_str).fold(Options::new(), Options::define);
        include.iter().try_fold(options, |options, folder| Ok(options.include(self.path(folder)?)))
    }

    /// TOML takes the `\t` of `"game\traps.asm"` for a tab.
    fn path(&self, text: &Spanned<String>) -> Read<PathBuf> {
        if text.get_ref().contains(char::is_control) {
            let error = self.document.error(text.span(), "this path holds a control character");
            return Err(error.help(BACKSLASH_HELP));
        }
        Ok(portable_path(text.get_ref()))
    }

    /// The name of a module's file. Engines ask for the usual ones in lower case.
    fn name(&self, key: &Spanned<String>, earlier: &[(String, Target)]) -> Read<Spanned<String>> {
        let (name, lowercase) = (key.get_ref(), folded(key.get_ref()));
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        let fault = if name.is_empty() || !name.chars().all(is_allowed) {
            "a module's name has only letters, digits, `_` and `-`"
        } else if earlier.iter().any(|(other, _)| folded(other) == lowercase) {
            "another module has this name, letter case aside"
        } else {
            let is_usual = USUAL_MODULES.iter().any(|(usual, _)| *usual == lowercase);
            return Ok(Spanned::new(key.span(), if is_usual { lowercase } else { name.clone() }));
        };
        Err(self.document.error(key.span(), fault))
    }

    fn target(
        &mut self,
        name: &Spanned<String>,
        module: &Module,
        options: &Options,
    ) -> Read<Target> {
        let mut target = match &module.sources {
            Some(patterns) => new_target(name.get_ref(), self.expand_all(patterns)?, options),
            None => self.stock_target(name, options)?,
        };
        let excluded = self.expand_all(&module.exclude)?;
        target.sources.retain(|path| !excluded.contains(path));
        target.spares.retain(|path| !excluded.contains(path));
        Ok(target)
    }

    fn stock_target(&mut self, key: &Spanned<String>, options: &Options) -> Read<Target> {
        let name = key.get_ref();
        if let Some(tree) = Tree::find(self.loader)?
            && let Some(target) = tree.target(name, options, &mut self.warnings)?
        {
            return Ok(target);
        }
        let error = self.document.error(key.span(), format!("the module `{name}` needs `sources`"));
        Err(error.maybe_help(did_you_mean(name, USUAL_MODULES.map(|(usual, _)| usual))))
    }

    /// The files that some patterns name, in order, each once.
    fn expand_all(&self, patterns: &[Spanned<String>]) -> Read<Vec<PathBuf>> {
        let (mut paths, mut seen) = (Vec::new(), HashSet::default());
        for pattern in patterns {
            let path = self.path(pattern)?;
            let found = matches(self.loader, &path);
            if found.is_empty() {
                let error =
                    self.document.error(pattern.span(), format!("no file matches `{pattern}`"));
                return Err(error.maybe_help(self.loader.suggest(&path)));
            }
            paths.extend(found.into_iter().filter(|path| seen.insert(path.clone())));
        }
        Ok(paths)
    }
}

/// The files that a path names. In it, `*` stands for any part of a name and `**` for any folders.
fn matches(loader: &Loader<'_>, pattern: &Path) -> Vec<PathBuf> {
    /// Links could lead on for ever.
    const DEEPEST: usize = 12;
    let is_fixed = |part: &&OsStr| !part.as_encoded_bytes().contains(&b'*');
    let fixed: PathBuf = pattern.iter().take_while(is_fixed).collect();
    let wild: Vec<_> = pattern.iter().skip_while(is_fixed).map(folded).collect();
    let Some(root) = loader.find(&fixed).map(|root| normalize(&root)) else { return Vec::new() };
    if wild.is_empty() {
        return vec![root];
    }

    // Other signs, such as `[`, are part of a name.
    let glob = Vec::from_iter(wild.join("/").split('*').map(globset::escape)).join("*");
    let glob = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(false).build();
    let Ok(glob) = glob.map(|glob| glob.compile_matcher()) else { return Vec::new() };
    let depth = if wild.iter().any(|part| part == "**") { DEEPEST } else { wild.len() };
    let (mut found, mut level) = (Vec::new(), vec![root.clone()]);
    for _ in 0..depth {
        level = level.iter().flat_map(|folder| loader.entries(folder)).collect();
        found.extend(level.iter().filter(|path| Language::is_linkable(path)).cloned());
    }
    found.retain(|path| path.strip_prefix(&root).is_ok_and(|rest| glob.is_match(folded(rest))));
    found
}
