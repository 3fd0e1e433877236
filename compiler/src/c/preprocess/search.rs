//! Where `#include` looks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use qvmkit_text::Slashed;

use crate::c::Options;
use crate::diagnostic::{Diagnostic, did_you_mean};
use crate::files::{Loader, Lookup, folded_name};
use crate::source::SourceFile;

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("headers/", $name))),)*] };
}

/// The name and the text of each built-in header.
pub const HEADERS: &[(&str, &str)] = headers! {
    "assert.h" "ctype.h" "float.h" "inttypes.h" "iso646.h" "limits.h" "math.h" "memory.h"
    "stdalign.h" "stdarg.h" "stdbool.h" "stddef.h" "stdint.h" "stdio.h" "stdlib.h" "stdnoreturn.h"
    "string.h"
};

pub(super) struct Search<'a> {
    loader: &'a Loader<'a>,
    main_folder: PathBuf,
    /// Each `-I`, taken from the working directory and then, as q3lcc does, from the main file.
    given: Vec<PathBuf>,
    /// The folders that earlier includes named. q3lcc searches them, and mods rely on it.
    learned: Vec<PathBuf>,
    /// The files that said `#pragma once`, by file name: one file can have several paths.
    once: HashMap<String, Vec<Arc<SourceFile>>>,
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

    /// What one search costs, in tokens: it reaches the file system.
    pub(super) fn cost(&self) -> usize {
        256 + self.learned.len()
    }

    pub(super) fn into_lookups(self) -> Vec<Lookup> {
        self.lookups.into_iter().collect()
    }

    pub(super) fn never_again(&mut self, file: &Arc<SourceFile>) {
        self.once.entry(folded_name(file.path())).or_default().push(Arc::clone(file));
    }

    pub(super) fn is_spent(&self, file: &SourceFile) -> bool {
        let namesakes = self.once.get(&folded_name(file.path()));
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

    pub(super) fn find(
        &mut self,
        name: &Path,
        includer: Option<&Path>,
    ) -> Result<Option<Arc<SourceFile>>, String> {
        for path in self.candidates(name, includer) {
            let found = self.loader.load(&path)?;
            self.lookups.insert(path, found.clone());
            if let Some(file) = found {
                let is_new = !self.learned.iter().any(|folder| folder == file.folder());
                if is_new && name.components().count() > 1 {
                    self.learned.push(file.folder().to_owned());
                }
                return Ok(Some(file));
            }
        }
        let built_in =
            HEADERS.iter().find(|(known, _)| name.as_os_str().eq_ignore_ascii_case(known));
        let file =
            built_in.map(|(name, text)| SourceFile::new(format!("<{name}>"), text.as_bytes()));
        Ok(file.map(Arc::new))
    }

    pub(super) fn not_found(&self, name: &Path, includer: Option<&Path>) -> Diagnostic {
        let paths = self.candidates(name, includer);
        let folders = paths.iter().filter_map(|path| path.parent());
        let nearby = folders.flat_map(|folder| self.loader.list(folder).to_vec());
        let nearby = nearby.filter_map(|name| name.into_string().ok());
        let file_name = name.file_name().unwrap_or_default().to_string_lossy();
        let help = did_you_mean(&file_name, nearby).unwrap_or_else(|| match includer {
            Some(_) => "name its folder with `-I`".into(),
            None => {
                let names: Vec<_> = HEADERS.iter().map(|(name, _)| *name).collect();
                format!("the built-in headers are {}", names.join(", "))
            }
        });
        Diagnostic::error(format!("cannot find `{}`", name.slashed())).help(help)
    }
}
