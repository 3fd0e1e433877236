//! `qvm.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use qvmkit_vm::Version;
use serde::Deserialize;
use toml::Spanned;

use super::stock::{self, Tree};
use super::{Project, usual_options};
use crate::diagnostic::{Diagnostic, Diagnostics, did_you_mean};
use crate::files::Language;
use crate::files::{Loader, normalize, portable_path};
use crate::source::{Site, SourceFile};
use crate::{Options, Target};

pub(super) const FILE_NAME: &str = "qvm.toml";
const VERSION: i64 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Manifest {
    #[serde(rename = "version")]
    _version: Option<i64>,
    #[serde(default)]
    defines: Vec<String>,
    #[serde(default)]
    include: Vec<String>,
    out: Option<String>,
    #[serde(default)]
    retail: bool,
    #[serde(default)]
    modules: BTreeMap<Spanned<String>, ModuleTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ModuleTable {
    sources: Option<Vec<Spanned<String>>>,
    #[serde(default)]
    exclude: Vec<Spanned<String>>,
    #[serde(default)]
    defines: Vec<String>,
    #[serde(default)]
    include: Vec<String>,
}

pub(super) fn project(
    loader: &Loader<'_>,
    file: &Arc<SourceFile>,
    extra: &Options,
) -> Result<Project, Diagnostic> {
    let reader = Reader { loader, file };
    let manifest = reader.parse()?;
    let shared = options(&manifest.defines, &manifest.include);
    let mut warnings = Diagnostics::default();
    let mut modules = Vec::new();
    if manifest.modules.is_empty() {
        modules = stock::modules(loader, &shared.clone().then(extra), &mut warnings)?;
    }
    for (name, table) in &manifest.modules {
        let options = shared.clone().then(&options(&table.defines, &table.include)).then(extra);
        modules
            .push((name.get_ref().clone(), reader.target(name, table, &options, &mut warnings)?));
    }
    if manifest.retail {
        modules.iter_mut().for_each(|(_, target)| target.version = Version::V1);
    }
    Ok(Project { modules, out: manifest.out.map(portable_path).unwrap_or_default(), warnings })
}

fn options(defines: &[String], include: &[String]) -> Options {
    include.iter().fold(
        defines.iter().map(String::as_str).fold(Options::new(), Options::define),
        Options::include,
    )
}

struct Reader<'a> {
    loader: &'a Loader<'a>,
    file: &'a Arc<SourceFile>,
}

impl Reader<'_> {
    fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::unreadable(message).at(Site::new(self.file, range))
    }

    fn parse(&self) -> Result<Manifest, Diagnostic> {
        let text = str::from_utf8(self.file.text()).map_err(|error| {
            self.error(error.valid_up_to()..error.valid_up_to() + 1, "this is not UTF-8 text")
        })?;
        // The version comes first, since the keys of another may mean anything.
        match toml::from_str::<Versioned>(text).map_err(|error| self.explain(&error))?.version {
            Some(version) if *version.get_ref() != VERSION => {
                let message = format!(
                    "this is version {version} of the format; this qvm reads version {VERSION}"
                );
                Err(self.error(version.span(), message))
            }
            _ => toml::from_str(text).map_err(|error| self.explain(&error)),
        }
    }

    /// serde says "unknown field `x`, expected one of `a`, `b`".
    fn explain(&self, error: &toml::de::Error) -> Diagnostic {
        let (message, range) = (error.message(), error.span().unwrap_or_default());
        let mut quoted = message.split('`').skip(1).step_by(2);
        match quoted.next().filter(|_| message.starts_with("unknown field")) {
            Some(key) => {
                let all =
                    format!("the keys here are {}", Vec::from_iter(quoted.clone()).join(", "));
                self.error(range, format!("unknown key `{key}`"))
                    .help(did_you_mean(key, quoted).unwrap_or(all))
            }
            None => self.error(range, message),
        }
    }

    fn target(
        &self,
        name: &Spanned<String>,
        table: &ModuleTable,
        options: &Options,
        warnings: &mut Diagnostics,
    ) -> Result<Target, Diagnostic> {
        let text = name.get_ref();
        if text.is_empty()
            || !text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
        {
            return Err(
                self.error(name.span(), "a module's name has only letters, digits, `_` and `-`")
            );
        }
        let mut target = match &table.sources {
            Some(patterns) => Target::new(self.expand_all(patterns)?)
                .with_options(&usual_options(text).then(options)),
            None => match Tree::find(self.loader)
                .map(|tree| tree.target(text, options, warnings))
                .transpose()?
                .flatten()
            {
                Some(target) => target,
                None => {
                    let help = did_you_mean(text, super::USUAL_MODULES.map(|(name, _)| name));
                    return Err(self
                        .error(name.span(), format!("the module `{text}` needs `sources`"))
                        .help(help));
                }
            },
        };
        let excluded = self.expand_all(&table.exclude)?;
        target.sources.retain(|path| !excluded.contains(path));
        target.spares.retain(|path| !excluded.contains(path));
        Ok(target)
    }

    /// The files that some patterns name, in order, each once.
    fn expand_all(&self, patterns: &[Spanned<String>]) -> Result<Vec<PathBuf>, Diagnostic> {
        let (mut paths, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for pattern in patterns {
            paths
                .extend(self.expand(pattern)?.into_iter().filter(|path| seen.insert(path.clone())));
        }
        Ok(paths)
    }

    /// The files that match a path with at most one `*`, which is in its last part.
    fn expand(&self, pattern: &Spanned<String>) -> Result<Vec<PathBuf>, Diagnostic> {
        let path = portable_path(pattern.get_ref());
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let folder = self.loader.find(path.parent().unwrap_or(Path::new("")));
        let names = folder.as_ref().map(|folder| self.loader.list(folder)).unwrap_or_default();
        let names = names.iter().filter_map(|name| name.to_str());
        let found: Vec<_> = match (name.split_once('*'), &folder) {
            (Some((before, after)), Some(folder)) => {
                let fits = |name: &&str| {
                    name.to_lowercase()
                        .strip_prefix(before)
                        .is_some_and(|rest| rest.ends_with(after))
                };
                let paths = names
                    .clone()
                    .filter(|name| !name.starts_with('.'))
                    .filter(fits)
                    .map(|name| folder.join(name));
                paths.filter(|path| Language::is_linkable(path)).collect()
            }
            _ => self.loader.find(&path).into_iter().collect(),
        };
        if found.is_empty() {
            return Err(self
                .error(pattern.span(), format!("no file matches `{pattern}`"))
                .help(did_you_mean(&name, names)));
        }
        Ok(found.iter().map(|path| normalize(path)).collect())
    }
}
