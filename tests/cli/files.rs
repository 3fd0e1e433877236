//! Game folders, pk3s and maps, as people have them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use qvmkit_testkit::{Run, qvm, testdata, write, write_pk3};
use tempfile::tempdir;

/// Prints the file that the cvar `file` names, or `missing`. Then it tries to overwrite it.
const CAT: &str = r#"
void trap_Print(), trap_Cvar_VariableStringBuffer(), trap_FS_Read(), trap_FS_Write();
int trap_FS_FOpenFile();
char name[256], text[256];
int vmMain(int command) {
    int file;
    if (command) return 0;
    trap_Cvar_VariableStringBuffer("file", name, sizeof name);
    if (trap_FS_FOpenFile(name, &file, 0) < 0) trap_Print("missing");
    trap_FS_Read(text, sizeof text - 1, file);
    trap_Print(text);
    trap_FS_FOpenFile(name, &file, 1);
    trap_FS_Write("spoilt", 6, file);
    return 0;
}
"#;

fn build_cat(folder: &Path) -> PathBuf {
    let (source, module) = (write(folder.join("cat.c"), CAT), folder.join("cat.qvm"));
    qvm!("cc", "-o", module, source, testdata("host/traps.asm")).exits(0);
    module
}

fn cat(module: &Path, data: &Path, name: &str) -> Run {
    qvm!("run", module, "--data", data, "--set", format!("file={name}"))
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(testdata(name)).unwrap()
}

#[test]
fn files_are_found_in_the_engines_order_under_any_spelling() {
    let scratch = tempdir().unwrap();
    let (module, install) = (build_cat(scratch.path()), scratch.path().join("Mon jeu é"));
    let game = install.join("baseq3");
    write(game.join("Docs/Loose.TXT"), "loose");
    write_pk3(game.join("a.pk3"), &[("docs/loose.txt", b"packed"), ("docs/patch.txt", b"a")]);
    write_pk3(game.join("Z.PK3"), &[("DOCS\\Patch.txt", b"z")]);
    write_pk3(install.join("mod/pak0.pk3"), &[("docs/patch.txt", b"mod")]);
    for data in [&game, &install] {
        assert_eq!(cat(&module, data, "docs/loose.txt").exits(0).stdout, "loose");
        assert_eq!(cat(&module, data, "\\docs//PATCH.txt").exits(0).stdout, "z");
    }
    let both = qvm!(
        "run",
        module,
        "--data",
        game,
        "--data",
        install.join("mod"),
        "--set=file=docs/patch.txt"
    );
    assert_eq!(both.exits(0).stdout, "mod");
    assert_eq!(fs::read(game.join("Docs/Loose.TXT")).unwrap(), b"loose");

    write_pk3(install.join("baseoa/pak0.pk3"), &[]);
    cat(&module, &install, "x")
        .exits(2)
        .complains("holds several games; name one of its folders: baseoa, baseq3");
}

#[test]
fn nothing_outside_the_game_folders_can_be_read() {
    let scratch = tempdir().unwrap();
    let (module, game) = (build_cat(scratch.path()), scratch.path().join("game"));
    let secret = write(scratch.path().join("secret.txt"), "secret");
    write_pk3(game.join("a.pk3"), &[("../secret.txt", b"packed")]);
    #[cfg(unix)]
    for (target, link) in [(&*secret, "link.txt"), (scratch.path(), "up")] {
        std::os::unix::fs::symlink(target, game.join(link)).unwrap();
    }
    for name in
        ["../secret.txt", "..\\secret.txt", secret.to_str().unwrap(), "link.txt", "up/secret.txt"]
    {
        assert_eq!(cat(&module, &game, name).exits(0).stdout, "missing", "{name}");
    }
}

#[test]
fn a_damaged_pk3_is_named() {
    let scratch = tempdir().unwrap();
    let module = build_cat(scratch.path());
    let pk3 = write_pk3(scratch.path().join("game/a.pk3"), &[("a.txt", &[b'a'; 500])]);
    let (game, whole) = (pk3.parent().unwrap(), fs::read(&pk3).unwrap());
    // Many ends of an archive, each of which could send a reader through the whole file.
    let ends = [&b"PK\x05\x06\0\0\0\0\xff\x7f\xff\x7f\x64"[..], &[0; 9]].concat().repeat(100_000);
    for broken in [&b""[..], b"not a zip", &whole[..whole.len() - 9], &ends] {
        write(&pk3, broken);
        let damage = "a.pk3 is cut off, corrupt or not a pk3";
        cat(&module, game, "a.txt").exits(0).prints("missing").complains(damage);
        cat(&module, &pk3, "a.txt").exits(2).complains(damage);
        qvm!("check", game).exits(2).complains("has no vm/qagame.qvm").complains(damage);
    }

    // The directory's entry holds the unpacked length at byte 24.
    let entry = whole.windows(4).position(|magic| magic == b"PK\x01\x02").unwrap();
    for (length, message) in [(9, "not as long"), (1 << 30, "is too large")] {
        let mut bytes = whole.clone();
        bytes[entry + 24..][..4].copy_from_slice(&u32::to_le_bytes(length));
        write(&pk3, bytes);
        cat(&module, game, "a.txt").exits(2).complains(message).complains("a.pk3");
    }
    cat(&module, &game.join("nowhere"), "a.txt").exits(2).complains("nowhere");
}

#[cfg(target_os = "linux")]
#[test]
fn a_pk3_may_have_any_name_and_any_number_of_neighbours() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = tempdir().unwrap();
    let (module, game) = (build_cat(scratch.path()), scratch.path().join("game"));
    let pack = |name: &[u8], text: &[u8]| {
        write_pk3(game.join(std::ffi::OsStr::from_bytes(name)), &[("a.txt", text)])
    };
    (0..100).for_each(|number| _ = pack(format!("pak{number}.pk3").as_bytes(), b"early"));
    pack(b"zz\xe9.pk3", b"Latin-1");
    write(game.join("\x1b[2J.pk3"), "");
    let run = || {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", r#"ulimit -n 32 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_qvm"), "run"]);
        shell.arg(&module).args(["--color=always", "--set=file=a.txt", "--data"]);
        Run::of(shell.arg(&game)).exits(0)
    };
    assert_eq!(run().complains(r"\u{1b}[2J.pk3").stdout, "Latin-1");
    // Engines sort by signed bytes.
    pack(b"zza.pk3", b"ASCII");
    assert_eq!(run().stdout, "ASCII");
}

#[test]
fn a_module_that_rereads_a_large_file_is_stopped_in_time() {
    const GREEDY: &str = r#"
        int trap_FS_FOpenFile(); void trap_FS_Read(), trap_FS_FCloseFile(), trap_Print();
        int vmMain(int file) {
            for (char byte;; trap_Print(".")) {
                trap_FS_FOpenFile("large", &file, 0);
                trap_FS_Read(&byte, 1, file);
                trap_FS_FCloseFile(file);
            }
        }"#;
    let scratch = tempdir().unwrap();
    let (source, module) =
        (write(scratch.path().join("a.c"), GREEDY), scratch.path().join("a.qvm"));
    qvm!("cc", "-o", module, source, testdata("host/traps.asm")).exits(0);
    let pk3 = write_pk3(scratch.path().join("a.pk3"), &[("large", &vec![0; 100 << 20])]);
    let run = qvm!("run", module, "--data", pk3, "--time-limit", "0.001").exits(1);
    assert!(run.complains("seems hung").stdout.len() < 10);
}

#[test]
fn maps_are_found_or_explained() {
    let scratch = tempdir().unwrap();
    let (module, bsp) = (testdata("lcc/flow.qvm"), fixture("bench/empty.bsp"));
    let pk3 = write_pk3(
        scratch.path().join("maps.pk3"),
        &[("Maps/Yard.BSP", &bsp), ("maps/cut.bsp", &bsp[..99])],
    );
    let on = |map: &str| qvm!("run", module, "--data", pk3, "--map", map);
    for name in [
        "yard",
        "YARD.bsp",
        "maps/yard",
        "yard ",
        "maps\\yard.bsp",
        "arena",
        testdata("bench/empty.bsp").to_str().unwrap(),
    ] {
        on(name).exits(0);
    }
    on("yrad").exits(2).complains("there is no map `yrad`; did you mean `yard`?");
    on("baseq3/maps/yard.bsp").exits(2).complains("did you mean `yard`?");
    on("q3dm17").exits(2).complains("the game folders have 2, such as cut, yard");
    on(pk3.to_str().unwrap()).exits(2).complains("maps.pk3 is not a map: give it as game data");
    on("cut").exits(2).complains("maps/cut.bsp in").complains("cut off");
    qvm!("run", module, "--map", "arean").exits(2).complains("did you mean `arena`?");
    qvm!("run", module, "--map", "yard").exits(2).complains("no game folder with maps");
}

#[test]
fn a_mod_is_a_folder_its_vm_folder_or_a_pk3() {
    let scratch = tempdir().unwrap();
    let (root, module) = (scratch.path().join("Mes jeux à moi"), fixture("lcc/flow.qvm"));
    write(root.join("loud/vm/readme.txt"), "On some disks, this is another folder.");
    write(root.join("loud/VM/QAGAME.QVM"), &module);
    write(root.join("flat/game.qvm"), &module);
    write_pk3(root.join("packed/MOD.PK3"), &[("VM\\QaGame.qvm", &module)]);
    for path in ["loud", "loud/VM", "loud/VM/QAGAME.QVM", "flat", "packed", "packed/MOD.PK3"] {
        let run = qvm!("run", root.join(path)).exits(0);
        assert_eq!(
            (run.stdout.into_bytes(), run.stderr.as_str()),
            (fixture("lcc/flow.out"), ""),
            "{path}"
        );
    }
}

#[test]
fn a_missing_module_is_explained() {
    let scratch = tempdir().unwrap();
    qvm!("run", scratch.path()).exits(2).complains("has no vm/qagame.qvm\n");
    write(scratch.path().join("qagamex86.DLL"), "MZ");
    qvm!("run", scratch.path()).exits(2).complains("qagamex86.dll is native code");
    let zipped_folder = [("MyMod/vm/qagame.qvm", &fixture("lcc/flow.qvm")[..])];
    let pk3 = write_pk3(scratch.path().join("mymod.pk3"), &zipped_folder);
    qvm!("run", pk3).exits(2).complains("engines do not look for mymod/vm/qagame.qvm");
}

#[test]
fn an_install_folder_stands_for_the_one_mod_in_it() {
    let scratch = tempdir().unwrap();
    let (install, module) = (scratch.path().join("Quake III Arena"), fixture("lcc/flow.qvm"));
    write_pk3(install.join("baseq3/pak0.pk3"), &[("default.cfg", b"")]);
    write(install.join("mymod/vm/qagame.qvm"), &module);
    assert_eq!(qvm!("run", install).exits(0).stdout.into_bytes(), fixture("lcc/flow.out"));

    write_pk3(install.join("baseq3/pak8.pk3"), &[("vm/qagame.qvm", &module)]);
    qvm!("run", install).exits(2).complains("name one of its folders: baseq3, mymod");
}

#[test]
fn a_hidden_module_is_mentioned() {
    let scratch = tempdir().unwrap();
    let (game, old, new) = (scratch.path(), fixture("lcc/flow.qvm"), fixture("lcc/calls.qvm"));
    let stale = write_pk3(game.join("z-release.pk3"), &[("VM\\qagame.qvm", &old)]);
    let last_week = SystemTime::now() - Duration::from_secs(7 * 24 * 3600);
    File::options().write(true).open(stale).unwrap().set_modified(last_week).unwrap();

    let fresh = write_pk3(game.join("dev.pk3"), &[("vm/qagame.qvm", &new)]);
    qvm!("run", game).exits(0).complains("z-release.pk3 hides the newer vm/qagame.qvm in");
    fs::remove_file(fresh).unwrap();

    write(game.join("vm/qagame.qvm"), &new);
    let run = qvm!("run", game).exits(0).complains("warning: VM\\qagame.qvm in");
    run.complains("hides it from Quake3e and from pure clients");
    write(game.join("vm/qagame.qvm"), &old);
    assert_eq!(qvm!("run", game).exits(0).stderr, "");
}
