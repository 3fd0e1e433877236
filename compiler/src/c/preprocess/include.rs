//! `#include`, and where it looks.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::Preprocessor;
use crate::c::Options;
use crate::c::context::Reported;
use crate::c::lex::{Name, Token, TokenKind};
use crate::diagnostic::{Diagnostic, did_you_mean};
use crate::files::{Loader, Lookup, portable_path};
use crate::limits;
use crate::source::{SourceFile, decode};

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("headers/", $name))),)*] };
}

const BUILT_IN: &[(&str, &str)] = headers! {
    "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdbool.h" "stddef.h" "stdint.h"
    "stdnoreturn.h"
};

/// What one `#include` costs, in tokens: it reaches the file system.
const INCLUDE_STEPS: usize = 256;

pub(super) struct Search<'a> {
    loader: &'a Loader<'a>,
    main_folder: PathBuf,
    /// Each `-I`, taken from the working directory and then, as q3lcc does, from the main file.
    given: Vec<PathBuf>,
    /// The folders that earlier includes named. q3lcc searches them, and mods rely on it.
    learned: Vec<PathBuf>,
    /// The files that said `#pragma once`, by file name: one file can have several paths.
    once: HashMap<Option<OsString>, Vec<Arc<SourceFile>>>,
    lookups: BTreeMap<PathBuf, Option<Arc<SourceFile>>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(loader: &'a Loader<'a>, options: &Options, main: &SourceFile) -> Self {
        let main_folder = main.folder().to_owned();
        let given = options.include_folders.iter().flat_map(|f| [f.clone(), main_folder.join(f)]);
        let given = given.collect();
        let (learned, once, lookups) = Default::default();
        Self { loader, main_folder, given, learned, once, lookups }
    }

    pub(super) fn into_lookups(self) -> Vec<Lookup> {
        self.lookups.into_iter().collect()
    }

    pub(super) fn never_again(&mut self, file: &Arc<SourceFile>) {
        let name = file.path().file_name().map(OsString::from);
        self.once.entry(name).or_default().push(Arc::clone(file));
    }

    fn is_spent(&self, file: &SourceFile) -> bool {
        let namesakes = self.once.get(&file.path().file_name().map(OsString::from));
        namesakes
            .into_iter()
            .flatten()
            .any(|other| std::ptr::eq(&**other, file) || other.text() == file.text())
    }

    /// The paths that `name` may stand for. `includer` is the folder to start in for `"name"`.
    fn candidates(&self, name: &Path, includer: Option<&Path>) -> Vec<PathBuf> {
        let near = includer.into_iter().flat_map(|folder| [folder, &self.main_folder]);
        let far = self.given.iter().chain(&self.learned).map(PathBuf::as_path);
        near.chain(far).map(|folder| folder.join(name)).collect()
    }

    fn find(
        &mut self,
        name: &Path,
        includer: Option<&Path>,
    ) -> Result<Option<Arc<SourceFile>>, String> {
        for path in self.candidates(name, includer) {
            let found = self.loader.load(&path)?;
            self.lookups.insert(path, found.clone());
            if let Some(file) = found {
                if name.components().count() > 1 && !self.learned.iter().any(|f| f == file.folder())
                {
                    self.learned.push(file.folder().to_owned());
                }
                return Ok(Some(file));
            }
        }
        let built_in =
            BUILT_IN.iter().find(|(known, _)| name.as_os_str().eq_ignore_ascii_case(known));
        Ok(built_in
            .map(|(name, text)| SourceFile::new(format!("<{name}>"), text.as_bytes()).into()))
    }

    fn not_found(&self, name: &Path, includer: Option<&Path>) -> Diagnostic {
        let paths = self.candidates(name, includer);
        let folders = paths.iter().filter_map(|path| path.parent());
        let nearby = folders.flat_map(|folder| self.loader.list(folder).to_vec());
        let nearby = nearby.filter_map(|name| name.into_string().ok());
        let file_name = name.file_name().unwrap_or_default().to_string_lossy();
        let help = did_you_mean(&file_name, nearby).unwrap_or_else(|| match includer {
            Some(_) => "name its folder with `-I`".into(),
            None => {
                let names: Vec<_> = BUILT_IN.iter().map(|(name, _)| *name).collect();
                format!("a QVM has no C library; the built-in headers are {}", names.join(", "))
            }
        });
        Diagnostic::error(format!("cannot find `{}`", name.display())).help(help)
    }
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, keyword: Token, mut line: Vec<Token>) -> Result<(), Reported> {
        if line.first().is_some_and(|first| first.kind == TokenKind::Identifier) {
            line = self.expand_all(line, keyword.span)?;
        }
        let Some((name, quoted)) = self.header_name(&line) else {
            return Err(self
                .cx
                .error(keyword.span, "expected `\"FILE\"` or `<FILE>` after `#include`"));
        };
        let span = self.cx.sources.join(line[0].span, line[line.len() - 1].span);
        self.spend(INCLUDE_STEPS + self.search.learned.len(), span)?;
        if self.files.len() > limits::INCLUDE_DEPTH {
            let error = Diagnostic::error(format!(
                "includes are nested over {} deep",
                limits::INCLUDE_DEPTH
            ));
            let help = "a header that includes itself needs `#pragma once` or an `#ifndef` guard";
            return Err(self.cx.report(span, error.help(help.to_owned())));
        }
        let current = Arc::clone(&self.file().source);
        let includer = quoted.then(|| current.folder());
        match self.search.find(&name, includer) {
            Ok(Some(file)) if self.search.is_spent(&file) => Ok(()),
            Ok(Some(file)) => self.open(file),
            Ok(None) => Err(self.cx.report(span, self.search.not_found(&name, includer))),
            Err(message) => Err(self.cx.error(span, message)),
        }
    }

    /// The file that a line names, and whether it is in quotes. A backslash is no escape here.
    fn header_name(&self, line: &[Token]) -> Option<(PathBuf, bool)> {
        let quoted = line.first()?.kind == TokenKind::String;
        let end = if quoted { 0 } else { line.iter().position(|token| token.text == Name::GT)? };
        let text = self.spell(&line[..=end]);
        let [b'"' | b'<', name @ .., _] = &text[..] else { return None };
        Some((portable_path(&*decode(name)), quoted))
    }
}
