//! Runs the stages over whole modules, on all cores, reusing what has not changed.

mod library;
mod target;
mod unit;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

pub use self::target::Target;
pub(crate) use self::unit::Language;
use self::unit::Unit;
use crate::context::Context;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::link::{self, ENTRY, Linked};
use crate::source::{Files, Loader, portable_path};
use crate::{Options, limits, preprocess};

/// How many results are kept for one file, so that going back and forth between edits is quick.
const KEPT_VERSIONS: usize = 4;

/// Builds modules. It remembers what it has compiled, so a later build compiles only the files
/// whose text, headers or options have changed. It may be shared between threads.
#[derive(Default)]
pub struct Compiler {
    units: Mutex<Units>,
}

/// The results for each file and its options, most recently used first.
type Units = HashMap<(PathBuf, Options), Vec<Arc<Unit>>>;

/// One C file, taken through only some of the stages.
#[derive(Debug)]
#[non_exhaustive]
pub struct Translation {
    /// The result. Bytes in string literals are as the source had them.
    pub text: Vec<u8>,
    /// The warnings about the file.
    pub warnings: Diagnostics,
}

impl Compiler {
    /// A compiler that has compiled nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles and links one module.
    pub fn build(&self, files: &dyn Files, target: &Target) -> Result<Linked, Diagnostics> {
        let loader = Loader::new(files);
        on_compiler_threads(target.sources.len() + target.spares.len(), || {
            self.module(&loader, target)
        })?
    }

    /// Builds several modules from one view of the files, so that none can be staler than another.
    pub fn build_all<'a>(
        &self,
        files: &dyn Files,
        targets: impl IntoIterator<Item = &'a Target>,
    ) -> Result<Vec<Linked>, Diagnostics> {
        let (loader, targets) = (Loader::new(files), Vec::from_iter(targets));
        let jobs = targets.iter().map(|target| target.sources.len() + target.spares.len()).sum();
        let results: Vec<_> = on_compiler_threads(jobs, || {
            targets.par_iter().map(|target| self.module(&loader, target)).collect()
        })?;
        if results.iter().any(Result::is_err) {
            return Err(Diagnostics::merge(
                results.iter().filter_map(|result| result.as_ref().err()),
            ));
        }
        results.into_iter().collect()
    }

    /// Compiles one C file to assembly, which `qvm asm` and q3asm both accept.
    pub fn compile(
        &self,
        files: &dyn Files,
        path: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Translation, Diagnostics> {
        let path = portable_path(path);
        let unit = on_compiler_threads(1, || self.unit(&Loader::new(files), &path, options))?;
        match &unit.assembly {
            Some(assembly) => Ok(Translation {
                text: assembly.to_string().into(),
                warnings: unit.diagnostics.clone(),
            }),
            None => Err(unit.diagnostics.clone()),
        }
    }

    /// Runs the preprocessor alone on one C file.
    pub fn preprocess(
        &self,
        files: &dyn Files,
        path: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Translation, Diagnostics> {
        let loader = Loader::new(files);
        let (source, _) = unit::open(&loader, &portable_path(path))?;
        on_compiler_threads(1, || {
            let mut cx = Context::default();
            match preprocess::preprocess(&mut cx, &loader, options, &source).tokens {
                Ok(tokens) if !cx.diagnostics.has_errors() => Ok(Translation {
                    text: preprocess::print(&cx, &tokens),
                    warnings: cx.diagnostics,
                }),
                _ => Err(cx.diagnostics),
            }
        })?
    }

    fn module(&self, loader: &Loader<'_>, target: &Target) -> Result<Linked, Diagnostics> {
        let compile = |paths: &[PathBuf]| -> Vec<_> {
            paths
                .par_iter()
                .with_max_len(1)
                .map(|path| self.unit(loader, path, &target.options))
                .collect()
        };
        let mut units = compile(&target.sources);
        let is_sound = units.iter().all(|unit| unit.assembly.is_some());
        if is_sound && !target.spares.is_empty() && !library::is_complete(&units) {
            units.extend(library::needed(&units, &compile(&target.spares)));
        }
        let said = Diagnostics::merge(units.iter().map(|unit| &unit.diagnostics));
        units.sort_by_key(|unit| !is_c_entry(unit));
        let Some(assemblies) =
            units.iter().map(|unit| unit.assembly.as_ref()).collect::<Option<Vec<_>>>()
        else {
            return Err(said);
        };
        let mut linked = link::link(&assemblies, target.version)
            .map_err(|errors| Diagnostics::merge([&said, &errors]))?;
        linked.warnings = Diagnostics::merge([&said, &linked.warnings]);
        Ok(linked)
    }

    fn unit(&self, loader: &Loader<'_>, path: &Path, options: &Options) -> Arc<Unit> {
        let key = (path.to_owned(), options.clone());
        let earlier = self.units().get(&key).cloned().unwrap_or_default();
        let current = earlier.into_iter().find(|unit| unit.is_current(loader));
        let unit = current.unwrap_or_else(|| Unit::compile(loader, path, options).into());
        if unit.is_reusable() {
            let mut units = self.units();
            let kept = units.entry(key).or_default();
            kept.retain(|other| !Arc::ptr_eq(other, &unit));
            kept.insert(0, Arc::clone(&unit));
            kept.truncate(KEPT_VERSIONS);
        }
        unit
    }

    fn units(&self) -> MutexGuard<'_, Units> {
        self.units.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Compiler").finish_non_exhaustive()
    }
}

fn is_c_entry(unit: &Unit) -> bool {
    let first = unit.assembly.as_ref().and_then(|assembly| assembly.first_function());
    first.is_some_and(|first| first.public_name() == Some(ENTRY))
        && unit
            .source
            .as_ref()
            .is_some_and(|source| Language::of(source.path()) == Some(Language::C))
}

/// The stages recurse over trees, so they run on stacks of a known size, not on the caller's.
fn on_compiler_threads<T: Send>(
    jobs: usize,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Diagnostic> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.clamp(1, cores))
        .stack_size(limits::THREAD_STACK)
        .build();
    let pool = pool
        .map_err(|error| Diagnostic::unreadable(format!("cannot start the compiler: {error}")))?;
    Ok(pool.install(work))
}
