//! `qvm init`, `qvm play`, and a pk3 with assets.

use std::fs::{self, File};
use std::path::Path;

use qvmkit_testkit::{copy_tree, qvm, testdata, write};
use tempfile::{TempDir, tempdir};

fn example() -> TempDir {
    let top = tempdir().unwrap();
    copy_tree(&testdata("rockets"), top.path());
    top
}

fn names_in(pk3: &Path) -> String {
    let archive = zip::ZipArchive::new(File::open(pk3).unwrap()).unwrap();
    Vec::from_iter(archive.file_names()).join(" ")
}

#[test]
fn init_writes_a_test_that_passes_and_overwrites_nothing() {
    let top = example();
    let manifest = fs::read(top.path().join("qvm.toml")).unwrap();
    qvm!("init", top.path()).exits(0).complains("kept ");
    assert_eq!(fs::read(top.path().join("qvm.toml")).unwrap(), manifest);
    assert!(top.path().join(".github/workflows/qvm.yml").is_file());
    qvm!("test", top.path(), "first").exits(0).prints("1 passed");
    let empty = tempdir().unwrap();
    qvm!("init", empty.path()).exits(2).complains("there is no mod to build here");
    assert_eq!(empty.path().read_dir().unwrap().count(), 0);
}

#[test]
fn inits_manifest_builds_what_its_flags_would() {
    let top = tempdir().unwrap();
    let (top, text) = (top.path(), r#"TEXT="a\\b""#);
    write(top.join("code/game/g_main.c"), "int vmMain(void) { return N + TEXT[1]; }");
    write(top.join("code/game/game.bat"), "lcc -DN=2 g_main.c");
    qvm!("build", top, "-D", text, "-o", top.join("flags"))
        .exits(0)
        .complains("found the mod in code/game/game.bat, with N=2\n");
    qvm!("init", top, "-D", text).exits(0);
    qvm!("build", top).exits(0);
    let module = |folder: &str| fs::read(top.join(folder).join("vm/qagame.qvm")).unwrap();
    assert_eq!(module("flags"), module(""));
}

#[test]
fn a_pk3_holds_the_assets_and_can_do_without_symbols() {
    let top = example();
    let at = |name: &str| top.path().join(name);
    for name in
        ["sound/b.wav", "maps/a.bsp", ".git/config", "maps/Thumbs.db", "vm/ui.qvm", "old.pk3"]
    {
        write(at("assets").join(name), name);
    }
    let pack = |name: &str| qvm!("build", top.path(), "--pk3", at(name), "--no-symbols").exits(0);
    qvm!("build", top.path(), "--pk3", at("mod.pk3")).exits(0);
    assert!(names_in(&at("mod.pk3")).contains("vm/cgame.debug"));
    assert!(!pack("mod.pk3").stderr.contains("warning"));
    assert_eq!(names_in(&at("mod.pk3")), "maps/a.bsp sound/b.wav vm/cgame.qvm vm/qagame.qvm");

    pack("a mod.pk3").complains("a space in its name").complains("mod.pk3 would win over");
    assert_eq!(fs::read(at("a mod.pk3")).unwrap(), fs::read(at("mod.pk3")).unwrap());
    qvm!("build", top.path(), "--assets", at("absent")).exits(2).complains("no folder of assets");
}

#[test]
fn a_trees_assets_are_there_for_its_checks() {
    let top = example();
    write(top.path().join("assets/maps/mine.bsp"), qvmkit_world::arena::bsp());
    qvm!("build", top.path(), "--check", "--map", "mine").exits(0);
    qvm!("check", top.path(), "--map", "mine").exits(2);
}

#[cfg(unix)]
#[test]
fn play_starts_an_engine_on_a_scratch_home_with_the_network_off() {
    let top = example();
    write(top.path().join("assets/a.cfg"), "");
    // `echo` stands in for an engine.
    let run =
        qvm!("play", top.path(), "--engine=echo", "--map=dm1", "--bots=1", "--", "+quit").exits(0);
    let home = Path::new(run.stdout.split(' ').nth(2).unwrap());
    assert!(home.is_absolute() && !home.exists() && run.stderr.contains(run.stdout.trim()));
    run.prints("+set net_enabled 0").prints("+devmap dm1 +addbot sarge 3 +quit");

    let home = top.path().join("home");
    qvm!("play", top.path(), "--engine=echo", "--network", "--home", home)
        .exits(0)
        .prints("net_enabled 1");
    assert!(names_in(&home.join("qvm-play/mod.pk3")).starts_with("a.cfg vm/cgame"));
    qvm!("play", top.path(), "--engine=false").exits(1);
    qvm!("play", top.path(), "--engine=absent").exits(2).complains("there is no program absent");
}
