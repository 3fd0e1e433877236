//! Runs the stages over whole modules, on all cores, reusing what has not changed.

mod cache;
mod spares;
mod target;
mod unit;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use self::cache::Cache;
pub use self::target::Target;
use self::unit::Unit;
use crate::c::{FrontEnd, Options};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::files::{Files, Loader, portable_path};
use crate::limits;
use crate::link::{self, Linked, Statics};

/// Builds modules.
///
/// It remembers what it has compiled, so a later build compiles only the files whose text, headers
/// or options have changed. It may be shared between threads. Each build runs on threads of its
/// own, at most one for each core.
#[derive(Default)]
pub struct Compiler {
    cache: Cache,
}

/// One C file, taken through only some of the stages.
#[doc(hidden)]
#[derive(Debug)]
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
        run(files, target.file_count(), |front_end| self.module(front_end, target))
    }

    /// Builds several modules from one view of the files, so that none can be staler than another.
    /// The results are in the order of `targets`.
    pub fn build_all<'a>(
        &self,
        files: &dyn Files,
        targets: impl IntoIterator<Item = &'a Target>,
    ) -> Result<Vec<Linked>, Diagnostics> {
        let targets = Vec::from_iter(targets);
        run(files, targets.iter().map(|target| target.file_count()).sum(), |front_end| {
            let results: Vec<_> =
                targets.par_iter().map(|target| self.module(front_end, target)).collect();
            let errors =
                Diagnostics::merge(results.iter().filter_map(|result| result.as_ref().err()));
            results.into_iter().collect::<Result<_, _>>().map_err(|_| errors)
        })
    }

    /// Compiles one C file to assembly, which `qvm asm` and q3asm both accept.
    #[doc(hidden)]
    pub fn compile(
        &self,
        files: &dyn Files,
        path: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Translation, Diagnostics> {
        let path = portable_path(path);
        run(files, 1, |front_end| {
            let unit = self.cache.unit(front_end, &path, options);
            let text = unit.assembly.as_ref().map(|assembly| assembly.to_string().into());
            Translation::new(text, unit.diagnostics.clone())
        })
    }

    /// Runs the preprocessor alone on one C file.
    #[doc(hidden)]
    pub fn preprocess(
        &self,
        files: &dyn Files,
        path: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Translation, Diagnostics> {
        let path = portable_path(path);
        run(files, 1, |front_end| {
            let (source, _) = unit::open(&front_end.loader, &path)?;
            let preprocessed = front_end.preprocess(&source, options);
            Translation::new(preprocessed.output, preprocessed.diagnostics)
        })
    }

    fn module(&self, front_end: &FrontEnd<'_>, target: &Target) -> Result<Linked, Diagnostics> {
        let (mut units, doubts) = self.units(front_end, target);
        let said = Diagnostics::merge(units.iter().map(|unit| &unit.diagnostics).chain([&doubts]));
        units.sort_by_key(|unit| !unit.goes_first());
        let assemblies: Option<Vec<_>> = units.iter().map(|unit| unit.assembly.as_ref()).collect();
        let Some(mut assemblies) = assemblies else { return Err(said) };
        let is_q3asms_job = units.iter().all(|unit| unit.c_source.is_none());
        let statics = if is_q3asms_job { Statics::Lent } else { target.statics };
        let library = spares::library(front_end, &target.options, &units, statics)?;
        assemblies.extend(&library);
        let mut linked = link::link(&assemblies, target.version, statics).map_err(|errors| {
            let name_module = |error: Diagnostic| match &target.name {
                Some(name) => error.context(&format!("cannot link {name}.qvm")),
                None => error,
            };
            Diagnostics::merge([&said, &errors.map_errors(name_module)])
        })?;
        let c_sources = units.iter().filter_map(|unit| unit.c_source.as_ref());
        linked.c_files = c_sources.map(|source| source.path().to_owned()).collect();
        linked.warnings = Diagnostics::merge([&said, &linked.warnings]);
        Ok(linked)
    }

    /// The target's sources, and then the spares that they need, with any doubts about those.
    fn units(&self, front_end: &FrontEnd<'_>, target: &Target) -> (Vec<Arc<Unit>>, Diagnostics) {
        let compile = |paths: &[PathBuf]| -> Vec<_> {
            let one_by_one = paths.par_iter().with_max_len(1);
            one_by_one.map(|path| self.cache.unit(front_end, path, &target.options)).collect()
        };
        let units = compile(&target.sources);
        if target.spares.is_empty() || !spares::are_wanted(&units) {
            return (units, Diagnostics::default());
        }
        let (needed, left_out) = spares::choose(&units, &compile(&target.spares));
        let doubts = spares::rivalries(&needed, &left_out);
        ([units, needed].concat(), doubts)
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiler").finish_non_exhaustive()
    }
}

impl Translation {
    fn new(text: Option<Vec<u8>>, said: Diagnostics) -> Result<Self, Diagnostics> {
        match text {
            Some(text) => Ok(Self { text, warnings: said }),
            None => Err(said),
        }
    }
}

/// Does some work on one view of `files`. The stages recurse over trees, so they run on stacks of
/// a known size, not on the caller's.
fn run<T: Send>(
    files: &dyn Files,
    jobs: usize,
    work: impl FnOnce(&FrontEnd<'_>) -> Result<T, Diagnostics> + Send,
) -> Result<T, Diagnostics> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.clamp(1, cores))
        .stack_size(limits::THREAD_STACK)
        .build()
        .map_err(|error| Diagnostic::unreadable(format!("cannot start the compiler: {error}")))?;
    pool.install(|| work(&FrontEnd::new(Loader::new(files))))
}
