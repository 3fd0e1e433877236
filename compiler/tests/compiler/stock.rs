//! Source trees that have no manifest.

use qvmkit_compiler::{Compiler, LinkList, MemoryFiles, Options, Project};

use crate::{assert_says, results};

fn stock_tree() -> MemoryFiles {
    let main = "int shared(void), trap(void); int vmMain(int n) { return n ? trap() : shared(); }";
    let shared =
        "int shared(void) {\n#ifdef QAGAME\nreturn 1;\n#elif CGAME\nreturn 2;\n#endif\nreturn 3; }";
    MemoryFiles::from_iter([
        ("Code/game/g_main.c", main),
        ("Code/game/g_main.asm", "left by an earlier build"),
        ("Code/game/g_renamed.asm", "equ shared -9 ; its source is gone"),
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

/// A game whose `vmMain` returns `part()`, with some more files.
fn game_with(more: &[(&str, &str)]) -> MemoryFiles {
    let main = ("code/game/g_main.c", "int part(void); int vmMain(void) { return part(); }");
    more.iter().copied().chain([main]).collect()
}

const PART: &str = "int part(void) { return 7; }";

fn built(files: &MemoryFiles) -> String {
    results(files, &Options::new()).unwrap()
}

/// The warnings about the tree and its game.
fn warnings(files: &MemoryFiles) -> String {
    let project = Project::find(files, &Options::new()).unwrap();
    let linked = Compiler::new().build(files, project.target("qagame").unwrap()).unwrap();
    format!("{}{}", project.warnings(), linked.warnings())
}

#[test]
fn the_code_may_lie_deeper_if_only_one_folder_has_any() {
    let main = "int vmMain(void) { return 1; }";
    for path in ["game/a.c", "gamecode/game/a.c", "My Möd/Source/GAME/a.c"] {
        assert_eq!(built(&MemoryFiles::from_iter([(path, main)])), "qagame 1");
    }
    let two = MemoryFiles::from_iter([("one/code/game/a.c", main), ("two/code/game/a.c", main)]);
    assert_says(results(&two, &Options::new()), "there are mods in both");
}

#[test]
fn a_module_borrows_what_is_not_another_modules_own() {
    for path in ["game/bots/think.c", "ui/text.c", "cgame/bg_x.c", "shared/x.c", "qcommon/q_x.c"] {
        let files = game_with(&[(&format!("code/{path}"), PART), ("qvm.toml", "[modules.qagame]")]);
        assert_eq!(built(&files), "qagame 7", "{path}");
    }
    for path in ["code/cgame/cg_x.c", "code/qcommon/common.c", "code/server/x.c"] {
        let files = game_with(&[(path, PART), ("qvm.toml", "[modules.qagame]")]);
        assert_says(results(&files, &Options::new()), "undefined symbol `part`");
    }
}

#[test]
fn a_makefile_tells_which_other_files_of_qcommon_are_not_the_engines() {
    let mut files = game_with(&[("code/qcommon/Hash.c", PART)]);
    files.insert("Makefile", "OBJ = \\\n\t$(B)/baseq3/qcommon/Hash.o \\\n");
    assert_eq!(built(&files), "qagame 7");
    files.insert("Makefile", "$(B)/client/Hash.o: $(MOUNT_DIR)/qcommon/Hash.c\n");
    assert_says(results(&files, &Options::new()), "undefined symbol `part`");
}

#[test]
fn qcommon_is_preferred_to_what_was_left_in_game() {
    let old = ("code/game/q_math.c", "int part(void) { return 0; }");
    assert_eq!(built(&game_with(&[old, ("code/qcommon/q_math.c", PART)])), "qagame 7");
}

#[test]
fn the_headers_of_the_other_folders_need_no_path() {
    let files = game_with(&[
        ("code/game/g_part.c", "#include \"q_shared.h\"\nint part(void) { return N; }"),
        ("code/qcommon/q_shared.h", "#define N 5"),
    ]);
    assert_eq!(built(&files), "qagame 5");
}

#[test]
fn a_backup_is_not_preferred_to_its_original_nor_used_in_silence() {
    for backup in ["g_part - Copy.c", "Copy of g_part.c", "g_part-old.c", "old/g_part.c"] {
        let path = format!("code/game/{backup}");
        let mut files =
            game_with(&[("code/game/g_part.c", PART), (&path, "int part(void) { return 0; }")]);
        assert_eq!(built(&files), "qagame 7");
        assert!(warnings(&files).contains(&format!("g_part.c` is linked, not `{path}`")));
        files.insert("code/game/g_part.c", "int part(void) { return oops; }");
        assert!(warnings(&files).contains("g_part.c`, which has the same names but has errors"));
    }
}

#[test]
fn a_modules_own_script_gives_its_macros() {
    let script = "rem lcc -DN=1\r\nset cc=lcc -DQ3_VM -DN=2 -D%EXTRA% -S %1\r\n";
    let files = game_with(&[
        ("code/game/g_part.c", "int part(void) { return N; }"),
        ("code/game/GAME.BAT", script),
    ]);
    assert_eq!(built(&files), "qagame 2");
    assert_eq!(results(&files, &Options::new().define("N=3")).unwrap(), "qagame 3");
}

#[test]
fn the_scripts_say_which_menus_are_in_use() {
    for (path, script, menus) in [
        ("Makefile", "Q3UIDIR=$(MOUNT_DIR)/ui\n", "ui 4"),
        ("Makefile", "Q3UIDIR=$(MOUNT_DIR)/q3_ui\n", "ui 3"),
        ("Code/game/game.sh", "CC=\"q3lcc -DMISSIONPACK\"\n", "ui 4"),
    ] {
        let mut files = stock_tree();
        files.insert(path, script);
        assert_eq!(built(&files), format!("qagame 1, cgame 2, {menus}"));
    }
}

#[test]
fn another_files_static_serves_if_it_is_the_only_one() {
    let private = "static int part(void) { return 7; } int other(void) { return part(); }";
    let mut files =
        game_with(&[("code/game/a.c", private), ("build/win32/game.q3asm", "g_main a")]);
    assert_eq!(built(&files), "qagame 7");
    assert!(warnings(&files).contains("`part` is `static` in another file"));
    files.insert("code/game/b.c", private.replace("other", "third"));
    files.insert("build/win32/game.q3asm", "g_main a b");
    assert_says(results(&files, &Options::new()), "private to its file");
}

#[test]
fn a_lost_file_of_traps_is_named() {
    let mut files = game_with(&[("code/game/g_part.c", PART), ("code/game/g_syscalls.c", "")]);
    assert!(warnings(&files).contains("g_syscalls.asm` is missing"));
    files.insert("code/game/g_syscalls.asm", "");
    assert_eq!(warnings(&files), "");
}
