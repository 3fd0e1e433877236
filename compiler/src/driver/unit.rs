//! One source file, taken as far as assembly.

use std::path::Path;
use std::sync::Arc;

use qvmkit_text::Slashed;

use crate::assembly::{self, Assembly};
use crate::c::{FrontEnd, Options, Translated};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::files::{Language, Loader, Lookup};
use crate::link::ENTRY;
use crate::source::SourceFile;

/// What became of a file.
#[derive(Default)]
pub(super) struct Unit {
    /// `None` after an error.
    pub(super) assembly: Option<Assembly>,
    pub(super) diagnostics: Diagnostics,
    /// The file, if it is C and could be read.
    pub(super) c_source: Option<Arc<SourceFile>>,
    /// Every path that was looked at, if nothing else went into the result.
    inputs: Option<Vec<Lookup>>,
}

impl Unit {
    pub(super) fn compile(front_end: &FrontEnd<'_>, path: &Path, options: &Options) -> Self {
        let (source, language) = match open(&front_end.loader, path) {
            Ok(opened) => opened,
            Err(error) => return Self::failed(error.into()),
        };
        let itself = (path.to_owned(), Some(Arc::clone(&source)));
        match language {
            Language::C => {
                let Translated { output, diagnostics, lookups } =
                    front_end.compile(&source, options);
                let inputs = lookups.map(|lookups| [vec![itself], lookups].concat());
                Self { assembly: output, diagnostics, c_source: Some(source), inputs }
            }
            Language::Assembly => assembly::read(&source).map_or_else(Self::failed, |assembly| {
                Self { assembly: Some(assembly), inputs: Some(vec![itself]), ..Self::default() }
            }),
        }
    }

    fn failed(diagnostics: Diagnostics) -> Self {
        Self { diagnostics, ..Self::default() }
    }

    pub(super) fn is_reusable(&self) -> bool {
        self.assembly.is_some() && self.inputs.is_some()
    }

    /// Whether compiling it again would give the same.
    pub(super) fn is_current(&self, loader: &Loader<'_>) -> bool {
        let unchanged = |(path, before): &Lookup| loader.load(path).is_ok_and(|now| now == *before);
        self.inputs.as_ref().is_some_and(|inputs| inputs.iter().all(unchanged))
    }

    /// Whether it is C that defines the entry point. Assembly keeps its place, as with q3asm.
    pub(super) fn goes_first(&self) -> bool {
        let first = self.assembly.as_ref().and_then(Assembly::first_function);
        self.c_source.is_some() && first.is_some_and(|first| first.public_name() == Some(ENTRY))
    }
}

pub(super) fn open(
    loader: &Loader<'_>,
    path: &Path,
) -> Result<(Arc<SourceFile>, Language), Diagnostic> {
    let source = loader.require(path)?;
    let unknown =
        || Diagnostic::unreadable(format!("`{}` is not a `.c` or `.asm` file", path.slashed()));
    Ok((source, Language::of(path).ok_or_else(unknown)?))
}
