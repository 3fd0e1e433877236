//! `qvm.toml`.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use qvmkit_compiler::{Compiler, Files, MemoryFiles, Options, Project};
use qvmkit_vm::Version;

use crate::{assert_says, results};

fn with_manifest(manifest: impl Into<Vec<u8>>) -> MemoryFiles {
    let mut files = MemoryFiles::from_iter([
        ("src/a.c", "#include <n.h>\nint part(void) { return N + EXTRA + QAGAME; }"),
        ("src/main.c", "int part(void); int vmMain(void) { return part(); }"),
        ("src/old.c", "#error left out"),
        ("inc/n.h", "#define N 100"),
    ]);
    files.insert("qvm.toml", manifest);
    files
}

#[test]
fn a_manifest_names_the_modules_however_it_was_saved() {
    let manifest = "version = 1\ninclude = ['inc']\nretail = true\nout = 'dist'\n\
        [modules.qagame]\nsources = ['SRC\\*.c']\nexclude = ['src/old.c']\ndefines = ['EXTRA=20']\n";
    let windows = format!("\u{feff}{}", manifest.replace('\n', " \r\n"));
    for saved in [
        manifest.into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        [b"# caf\xe9\n", manifest.as_bytes()].concat(),
        manifest.replace("qagame", "QAGame").into(),
    ] {
        let files = with_manifest(saved);
        assert_eq!(results(&files, &Options::new()).unwrap(), "qagame 121");
        let project = Project::find(&files, &Options::new()).unwrap();
        let linked = Compiler::new().build(&files, project.target("qagame").unwrap()).unwrap();
        assert_eq!((linked.image().version, project.out().to_str()), (Version::V1, Some("dist")));
    }
}

#[test]
fn a_pattern_reaches_into_folders() {
    for pattern in ["[new]/**/*.c", "[NEW]/*/m*n.c', '**/part.c"] {
        let files = MemoryFiles::from_iter([
            ("qvm.toml", format!("[modules.qagame]\nsources = ['{pattern}']").as_str()),
            ("[new]/a/main.c", "int part(void); int vmMain(void) { return part(); }"),
            ("[new]/a/b/part.c", "int part(void) { return 7; }"),
            ("other.c", "#error left out"),
        ]);
        assert_eq!(results(&files, &Options::new()).unwrap(), "qagame 7", "{pattern}");
    }
}

#[test]
fn a_pattern_that_links_lead_round_and_round_is_refused() {
    /// Every folder holds four links to itself.
    struct Maze;
    impl Files for Maze {
        fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
            Ok("modules.qagame.sources = ['**/*.c']".into())
        }

        fn list(&self, _: &Path) -> Vec<OsString> {
            ["a", "b", "c", "d"].map(OsString::from).into()
        }
    }
    assert_says(Project::find(&Maze, &Options::new()), "`**/*.c` leads into over 20000 folders");
}

#[test]
fn a_bad_manifest_is_bad_input() {
    for (manifest, message) in [
        ("version = 2\nfuture = 1", "this is version 2 of the format"),
        ("version = 2", "install a newer qvm"),
        ("out = \"build\\new\"", "write paths with `/`"),
        ("include = [\"code\\game\"]", "write paths with `/`"),
        ("include = [\"code\\ui\"]", "write paths with `/`"),
        ("[modules]\nqagame = 1", "a table such as"),
        ("[modules.qagame]\nsources = ['scr/*.c']", "did you mean `src`?"),
        ("[modules.qagame]\nsources = ['**/*.asm']", "no file matches `**/*.asm`"),
        ("[modules.UI]\nsources = []\n[modules.ui]", "another module has this name"),
        ("version =\u{a0}1", "not a plain space"),
        ("defnes = []", "did you mean `defines`?"),
        ("[modules.qagame]\nsource = []", "did you mean `sources`?"),
        ("defines = 'A'", "qvm.toml:1:11"),
        ("[modules.qagame]\nsources = ['src/mian.c']", "did you mean `main.c`?"),
        ("[modules.'../x']", "only letters"),
        ("[modules.cgame]", "needs `sources`"),
        ("version = ", "qvm.toml:1"),
        ("", "there is no mod to build here"),
    ] {
        assert!(
            assert_says(Project::find(&with_manifest(manifest), &Options::new()), message)
                .is_bad_input()
        );
    }
}
