//! Runs the `qvm` binary.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The values of `--engine`.
pub const ENGINES: [&str; 3] = ["interp", "jit", "jit-exact"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A file or folder under `testdata/`.
pub fn testdata(name: &str) -> PathBuf {
    root().join("testdata").join(name)
}

/// The README and the manual.
pub fn pages() -> Vec<PathBuf> {
    let root = root();
    [files_in(&root.join("docs"), "md"), vec![root.join("README.md")]].concat()
}

/// Runs `qvm` with arguments that are any mix of strings and paths.
#[macro_export]
macro_rules! qvm {
    ($($arg:expr),* $(,)?) => {
        $crate::Run::of($crate::command()$(.arg(&$arg))*)
    };
}

/// The binary, for a test that needs to set its folder or its pipes.
pub fn command() -> Command {
    Command::new(std::env::var_os("CARGO_BIN_EXE_qvm").expect("cargo runs the test"))
}

/// What a finished command did.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the command starts");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output holds this text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in stdout:\n{}", self.stdout);
        self
    }

    /// Standard error holds this text.
    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).expect("standard output is JSON")
    }
}

/// The files in a folder that have this extension, sorted. There is at least one.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        all.filter(|path| path.extension() == Some(OsStr::new(extension))).collect();
    files.sort();
    assert!(!files.is_empty(), "no .{extension} files in {}", folder.display());
    files
}

/// Writes a file, with the folders that lead to it.
pub fn write(path: impl Into<PathBuf>, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = path.into();
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path
}

pub fn copy_tree(from: &Path, to: &Path) {
    let entries = walkdir::WalkDir::new(from).into_iter().map(Result::unwrap);
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let name = file.path().strip_prefix(from).unwrap();
        write(to.join(name), std::fs::read(file.path()).unwrap());
    }
}

/// Writes a pk3 that holds these files, under exactly these names.
pub fn write_pk3(path: impl Into<PathBuf>, files: &[(&str, &[u8])]) -> PathBuf {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, contents).unwrap();
    }
    write(path, archive.finish().unwrap().into_inner())
}

/// Builds a file of `testdata/native` in `folder`, as a library for `LD_PRELOAD`.
pub fn preloadable(name: &str, folder: &Path) -> PathBuf {
    let (source, library) = (testdata("native").join(name), folder.join(name).with_extension("so"));
    Run::of(Command::new("gcc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]))
        .exits(0);
    library
}
