//! Manifests, link lists and stock source trees.

use qvmkit_compiler::{Compiler, Diagnostics, LinkList, MemoryFiles, Options, Project};
use qvmkit_vm::Version;

use crate::{assert_says, run};

/// Each module's name and what its `vmMain` returns.
fn results(files: &MemoryFiles, options: &Options) -> Result<String, Diagnostics> {
    let project = Project::find(files, options)?;
    let modules = Compiler::new().build_all(files, project.targets().map(|(_, target)| target))?;
    let results = project
        .targets()
        .zip(modules)
        .map(|((name, _), linked)| format!("{name} {}", run(&linked).unwrap()));
    Ok(results.collect::<Vec<_>>().join(", "))
}

fn stock_tree() -> MemoryFiles {
    let main = "int shared(void), trap(void); int vmMain(int n) { return n ? trap() : shared(); }";
    let shared =
        "int shared(void) {\n#ifdef QAGAME\nreturn 1;\n#elif CGAME\nreturn 2;\n#endif\nreturn 3; }";
    MemoryFiles::from_iter([
        ("Code/game/g_main.c", main),
        ("Code/game/g_main.asm", "left by an earlier build"),
        ("Code/game/g_rankings.c", "#include \"absent.h\"\nvoid unused(void) { shared(); }"),
        ("Code/game/g_syscalls.c", "#error for native builds"),
        ("Code/game/g_syscalls.asm", "equ trap -1"),
        ("Code/game/bg_misc.c", shared),
        ("Code/cgame/CG_MAIN.C", main),
        ("Code/cgame/bg_misc.asm", "equ shared -9 ; left by an earlier build"),
        ("Code/cgame/cg_syscalls.asm", "equ trap -2"),
        ("Code/q3_ui/ui_main.c", main),
        ("Code/ui/ui_main.c", "int vmMain(void) { return 4; }"),
        ("Code/ui/ui_syscalls.asm", "equ trap -3"),
    ])
}

#[test]
fn a_stock_tree_needs_no_lists() {
    assert_eq!(results(&stock_tree(), &Options::new()).unwrap(), "qagame 1, cgame 2, ui 3");
    assert_eq!(
        results(&stock_tree(), &Options::new().define("MISSIONPACK")).unwrap(),
        "qagame 1, cgame 2, ui 4"
    );
}

#[test]
fn a_needed_file_with_errors_is_reported_and_an_unneeded_one_is_not() {
    let mut files = stock_tree();
    files.insert("Code/game/bg_misc.c", "int shared(void) { return oops; }");
    assert_eq!(
        assert_says(results(&files, &Options::new()), "`oops` is not declared").iter().count(),
        1
    );
}

#[test]
fn a_list_decides_between_files_and_may_be_out_of_date() {
    let mut files = stock_tree();
    files.insert("Code/game/g_other.c", "int shared(void) { return 9; }");
    files.insert(
        "scripts/game.q3asm",
        "-o \"\\quake 3\\vm\\qagame\"\r\n..\\g_syscalls // traps\r\nG_Other\r\ng_gone\r\n",
    );
    assert_eq!(results(&files, &Options::new()).unwrap(), "qagame 9, cgame 2, ui 3");
    let warnings = Project::find(&files, &Options::new()).unwrap().warnings().to_string();
    assert!(warnings.contains("there is no source for `g_gone`"), "{warnings}");

    let list = LinkList::read(&files, "scripts/game").unwrap();
    assert_eq!(list.output().unwrap().to_str(), Some("/quake 3/vm/qagame"));
    assert_eq!(
        Vec::from_iter(list.inputs().filter_map(|path| path.to_str())),
        ["../g_syscalls", "G_Other", "g_gone"]
    );
}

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
    ] {
        let files = with_manifest(saved);
        assert_eq!(results(&files, &Options::new()).unwrap(), "qagame 121");
        let project = Project::find(&files, &Options::new()).unwrap();
        let linked = Compiler::new().build(&files, project.target("qagame").unwrap()).unwrap();
        assert_eq!((linked.image().version, project.out().to_str()), (Version::V1, Some("dist")));
    }
}

#[test]
fn a_bad_manifest_is_bad_input() {
    for (manifest, message) in [
        ("version = 2\nfuture = 1", "this is version 2 of the format"),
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
