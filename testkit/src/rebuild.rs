//! Builds a mod with edits to its source, which may differ between the two modules.

use std::path::{Path, PathBuf};

use qvmkit_compiler::{Compiler, Disk, Files, MemoryFiles, Options, Project};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Run, command, write};

/// In `file`, replaces the first `old` that comes after the first `after`.
pub struct Edit {
    pub file: &'static str,
    pub after: &'static str,
    pub old: &'static str,
    /// `@` stands for the old text.
    pub new: &'static str,
}

pub const fn edit(file: &'static str, old: &'static str, new: &'static str) -> Edit {
    Edit { file, after: "", old, new }
}

impl Edit {
    pub const fn after(self, after: &'static str) -> Self {
        Self { after, ..self }
    }

    fn apply(&self, files: &mut MemoryFiles) {
        let Self { file, after, old, new } = self;
        let mut text = files.read(Path::new(file)).unwrap();
        let find = |from: usize, words: &str| {
            let found = (from..text.len()).find(|&at| text[at..].starts_with(words.as_bytes()));
            found.unwrap_or_else(|| panic!("{file} has no {words:?}"))
        };
        let start = find(find(0, after), old);
        text.splice(start..start + old.len(), new.replace('@', old).into_bytes());
        files.insert(file, text);
    }
}

/// The edits that make one change to a mod.
pub type Change = &'static [Edit];

/// A source tree. It recompiles only the files that an edit touches.
pub struct Tree {
    root: PathBuf,
    compiler: Compiler,
    own_warnings: &'static [&'static str],
}

/// A mod folder. Its modules have no symbols unless they are asked for.
pub struct Built {
    folder: TempDir,
    /// Each module's path, its map and its debug file.
    symbols: Vec<(PathBuf, String, String)>,
    own_warnings: &'static [&'static str],
}

impl Tree {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), compiler: Compiler::new(), own_warnings: &[] }
    }

    /// The ids of the warnings that it gets unchanged, which [`Built::gets`] leaves out.
    pub fn with_own_warnings(self, own_warnings: &'static [&'static str]) -> Self {
        Self { own_warnings, ..self }
    }

    pub fn both(&self, changes: &[Change]) -> Built {
        self.build(changes, changes)
    }

    pub fn build(&self, game: &[Change], cgame: &[Change]) -> Built {
        let (folder, mut symbols) = (TempDir::new().unwrap(), Vec::new());
        for (name, changes) in [("qagame", game), ("cgame", cgame)] {
            let mut files = MemoryFiles::over(Disk::at(&self.root));
            changes.iter().copied().flatten().for_each(|edit| edit.apply(&mut files));
            let project = Project::find(&files, &Options::new().timestamp(0)).unwrap();
            let linked = self.compiler.build(&files, project.target(name).unwrap());
            let linked = linked.unwrap_or_else(|errors| panic!("{errors}"));
            let path = write(folder.path().join(format!("vm/{name}.qvm")), linked.to_bytes());
            symbols.push((path, linked.map_file().to_owned(), linked.debug_file()));
        }
        Built { folder, symbols, own_warnings: self.own_warnings }
    }
}

impl Built {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn with_symbols(self) -> Self {
        for (path, map, _) in &self.symbols {
            write(path.with_extension("map"), map);
        }
        self
    }

    pub fn with_debug_files(self) -> Self {
        for (path, _, debug) in &self.symbols {
            write(path.with_extension("debug"), debug);
        }
        self
    }

    pub fn check(&self, args: &[&str]) -> Run {
        Run::of(command().arg("check").arg(self.path()).args(args))
    }

    /// The JSON report, which must have this verdict and exactly these findings, each written as
    /// `severity kind`.
    #[track_caller]
    pub fn gets(&self, verdict: &str, findings: &[&str]) -> Value {
        self.gets_with(&[], verdict, findings)
    }

    #[track_caller]
    pub fn gets_with(&self, args: &[&str], verdict: &str, findings: &[&str]) -> Value {
        let status = ["agree", "disagree", "inconclusive"].iter().position(|v| *v == verdict);
        let run = self.check(&[args, &["--json"]].concat());
        let mut report = run.exits(status.unwrap() as i32).json();
        report["findings"].as_array_mut().unwrap().retain(|finding| {
            finding["severity"] != "warning" || !self.own_warnings.contains(&text(&finding["id"]))
        });
        let label =
            |finding: &Value| format!("{} {}", text(&finding["severity"]), text(&finding["kind"]));
        let found: Vec<String> = report["findings"].as_array().unwrap().iter().map(label).collect();
        assert_eq!(found, findings, "{:#?}", summaries(&report));
        assert_eq!(report["verdict"], verdict);
        report
    }
}

fn summaries(report: &Value) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| format!("{} {} {}", finding["id"], finding["summary"], finding["details"]))
        .collect()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn says(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "no {words:?} in {value:#}");
}
