//! One source file, taken through the stages.

use std::path::Path;
use std::sync::Arc;

use crate::assembly::{self, Assembly};
use crate::context::Context;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::preprocess::{self, Lookup, Preprocessed};
use crate::source::{Loader, SourceFile};
use crate::{Options, check, generate, parse};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Assembly,
}

impl Language {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "c" | "h" | "i" => Some(Self::C),
            "asm" | "s" => Some(Self::Assembly),
            _ => None,
        }
    }

    /// Whether a file found in a folder is one to compile, and not a header.
    pub(crate) fn is_linkable(path: &Path) -> bool {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("c") || end.eq_ignore_ascii_case("asm"))
    }
}

/// What became of a file.
#[derive(Default)]
pub(super) struct Unit {
    /// `None` after an error.
    pub(super) assembly: Option<Assembly>,
    pub(super) diagnostics: Diagnostics,
    pub(super) source: Option<Arc<SourceFile>>,
    /// Every path that was looked at, if nothing else went into the result.
    inputs: Option<Vec<Lookup>>,
}

impl Unit {
    pub(super) fn compile(loader: &Loader<'_>, path: &Path, options: &Options) -> Self {
        let (source, language) = match open(loader, path) {
            Ok(opened) => opened,
            Err(error) => return Self { diagnostics: error.into(), ..Self::default() },
        };
        let mut unit = match language {
            Language::C => Self::compile_c(loader, &source, options),
            Language::Assembly => match assembly::read(&source) {
                Ok(assembly) => {
                    Self { assembly: Some(assembly), inputs: Some(Vec::new()), ..Self::default() }
                }
                Err(diagnostics) => Self { diagnostics, ..Self::default() },
            },
        };
        unit.inputs
            .iter_mut()
            .for_each(|inputs| inputs.push((path.to_owned(), Some(Arc::clone(&source)))));
        Self { source: Some(source), ..unit }
    }

    fn compile_c(loader: &Loader<'_>, source: &Arc<SourceFile>, options: &Options) -> Self {
        let mut cx = Context::default();
        let Preprocessed { tokens, lookups, read_clock } =
            preprocess::preprocess(&mut cx, loader, options, source);
        let assembly = tokens
            .and_then(|tokens| parse::parse(&mut cx, tokens))
            .and_then(|syntax| check::check(&mut cx, syntax))
            .and_then(|program| generate::generate(&mut cx, &program))
            .ok();
        let inputs = (assembly.is_some() && !read_clock).then_some(lookups);
        Self { assembly, diagnostics: cx.diagnostics, source: None, inputs }
    }

    pub(super) fn is_reusable(&self) -> bool {
        self.inputs.is_some()
    }

    /// Whether compiling it again would give the same.
    pub(super) fn is_current(&self, loader: &Loader<'_>) -> bool {
        let unchanged = |(path, before): &Lookup| loader.load(path).is_ok_and(|now| now == *before);
        self.inputs.as_ref().is_some_and(|inputs| inputs.iter().all(unchanged))
    }
}

pub(super) fn open(
    loader: &Loader<'_>,
    path: &Path,
) -> Result<(Arc<SourceFile>, Language), Diagnostic> {
    let source = loader.require(path)?;
    let unknown =
        || Diagnostic::unreadable(format!("`{}` is not a `.c` or `.asm` file", path.display()));
    Ok((source, Language::of(path).ok_or_else(unknown)?))
}
