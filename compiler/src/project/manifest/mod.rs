//! The targets that a `qvm.toml` describes.

mod format;

use std::path::PathBuf;

use foldhash::HashSet;
use qvmkit_vm::Version;
use toml::Spanned;

use self::format::{BACKSLASH_HELP, Document, Module};
use super::stock::Stock;
use super::wildcard::{self, MOST_FOLDERS};
use super::{Project, USUAL_MODULES, new_target};
use crate::c::Options;
use crate::diagnostic::{Diagnostic, Diagnostics, did_you_mean};
use crate::driver::Target;
use crate::files::{Loader, folded, portable_path};
use crate::source::SourceFile;

type Read<T> = Result<T, Diagnostic>;

/// `extra` and `variant` come after the manifest's own settings.
pub(super) fn project(
    loader: &Loader<'_>,
    file: &SourceFile,
    extra: &Options,
    variant: Option<&str>,
) -> Read<Project> {
    let document = Document::new(file);
    let manifest = document.parse()?;
    let is_stock = |module: &Module| module.sources.is_none();
    let needs_stock = manifest.modules.is_empty() || manifest.modules.values().any(is_stock);
    let variant = variant.or(manifest.variant.as_deref());
    let stock =
        (needs_stock || variant.is_some()).then(|| Stock::find(loader, variant)).transpose()?;
    let mut reader = Reader { loader, document, stock, warnings: Diagnostics::default() };
    let out = manifest.out.map(|out| reader.path(&out)).transpose()?.unwrap_or_default();
    let assets = manifest.assets.map(|all| all.iter().map(|it| reader.path(it)).collect());
    let shared = reader.options(&manifest.defines, &manifest.include)?;
    let shared = if manifest.wide_long_long { shared.wide_long_long() } else { shared };
    let (mut modules, all) = (Vec::new(), shared.clone().then(extra));
    if let Some(stock) = reader.stock.as_ref().filter(|_| manifest.modules.is_empty()) {
        modules = stock.modules(&all, &mut reader.warnings)?;
    }
    for (key, module) in &manifest.modules {
        let name = reader.name(key, &modules)?;
        let own = reader.options(&module.defines, &module.include)?;
        let target = reader.target(&name, module, &shared.clone().then(&own).then(extra))?;
        modules.push((name.into_inner(), target));
    }
    if let Some(is_retail) = manifest.retail {
        let version = if is_retail { Version::V1 } else { Version::V2 };
        modules.iter_mut().for_each(|(_, target)| target.version = version);
    }
    let survey = reader.stock.and_then(|stock| stock.survey(&all));
    Ok(Project { modules, out, assets: assets.transpose()?, survey, warnings: reader.warnings })
}

struct Reader<'a> {
    loader: &'a Loader<'a>,
    document: Document,
    stock: Option<Stock<'a>>,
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
        if let Some(stock) = &self.stock
            && let Some(target) = stock.target(name, options, &mut self.warnings)?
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
            let found = wildcard::matches(self.loader, &path).ok_or_else(|| {
                let message = format!("`{pattern}` leads into over {MOST_FOLDERS} folders");
                self.document.error(pattern.span(), message).help("look for links that lead back")
            })?;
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
