//! The ui module.

use std::fs;

use qvmkit_check::report::Checked;
use qvmkit_testkit::rebuild::{Built, says};
use qvmkit_testkit::{copy_tree, qvm, testdata, write};

use super::changes::tree;

const DIVIDES: &str = "ON_FRAME=if (menu == IN_GAME_MENU) frames /= handle";

/// The example mod, with the ui of `testdata/host/menu.c` and this macro for it.
fn with_ui(definition: &str) -> Built {
    let built = tree().both(&[]);
    qvm!("cc", "-o", built.path().join("vm/ui.qvm"), "-D", definition, testdata("host/menu.c"))
        .exits(0);
    built
}

#[test]
fn sound_menus_are_each_opened_once_however_many_maps_there_are() {
    let built = with_ui("SOUND");
    write(built.path().join("maps/hall.bsp"), qvmkit_world::arena::bsp());
    let run = built.check(&["--map=hall", "--map=arena", "--trace=ui:SetValue"]).exits(0);
    assert!(!run.stdout.contains("note:"), "{}", run.stdout);
    assert_eq!(
        (run.stdout + &run.stderr).matches("ui: trap_Cvar_SetValue(\"ui_scale\", 1.5)").count(),
        2
    );
}

#[test]
fn a_ui_that_stops_fails_the_check() {
    for (definition, words) in [
        (DIVIDES, "ui stopped at the in-game menu: integer division by zero"),
        ("ON_INIT=trap_Error(\"too many items\")", "at the main menu: \\\"too many items"),
        ("ON_SHUTDOWN=for (;;) {}", "seems hung"),
        ("VERSION=-1", "version -1"),
        // That file is not what it stops for.
        (
            "ON_INIT=trap_FS_FOpenFile(\"a.txt\", &handle, 0); trap_Cvar_SetValue(\"a\", 1); trap_Error(\"bad\")",
            "bad",
        ),
    ] {
        let report =
            with_ui(definition).gets_with(&["--time-limit=1"], "disagree", &["error module-error"]);
        says(&report["findings"][0]["summary"], words);
        assert_eq!(report["findings"][0]["evidence"]["module"], "ui");
        assert_eq!(report["matches"][0]["verdict"], "agree");
    }
}

#[test]
fn its_finding_reads_back_and_counts_against_its_own_build_alone() {
    let (broken, sound) = (with_ui(DIVIDES), with_ui("SOUND"));
    let json = broken.check(&["--json"]).exits(1).stdout;
    let saved = write(broken.path().join("saved.json"), &json);
    assert_eq!(qvmkit_printer::json(&Checked::open(&saved).unwrap()), json);
    qvm!("check", broken.path(), "--baseline", saved)
        .exits(0)
        .prints("known error[module-error]: ui");
    qvm!("check", sound.path(), "--against", broken.path())
        .prints("disagree: in 1 of 4 pairings")
        .prints("old game and old cgame: disagree");
}

#[test]
fn a_ui_that_lacks_its_files_is_not_blamed() {
    for definition in [
        "ON_INIT=if (trap_FS_FOpenFile(\"ui/main.menu\", &handle, 0) < 0) trap_Error(\"no menus\")",
        "ON_INIT=if (!trap_FS_FOpenFile(\"ui/main.menu\", 0, 0)) { trap_Cvar_SetValue(\"a\", 1); trap_Error(\"no ui/main.menu\"); }",
    ] {
        let built = with_ui(definition);
        let notes = &built.gets("agree", &[])["coverage"]["notes"];
        says(notes, "ui/main.menu");
        says(notes, "--data");
        write(built.path().join("ui/main.menu"), "{}");
        assert_eq!(built.gets("agree", &[])["coverage"]["notes"], serde_json::json!([]));
    }
}

#[test]
fn a_ui_that_draws_nothing_is_said_to_be_untested() {
    says(&with_ui("ON_FRAME=return").gets("agree", &[])["coverage"]["notes"], "ui drew nothing");
}

#[test]
fn a_ui_for_another_engine_is_refused_and_one_that_does_not_load_is_noted() {
    for (definition, cause) in
        [("VERSION=3", "version 3"), ("ON_FRAME=TRAP(90, void, void)()", "trap 90")]
    {
        with_ui(definition)
            .check(&[])
            .exits(2)
            .complains("ui.qvm: this is a module for another engine")
            .complains(cause);
    }
    let built = tree().both(&[]);
    write(built.path().join("vm/ui.qvm"), "NTVE");
    says(&built.gets("agree", &[])["coverage"]["notes"], "The menus were not tested: cannot load");
}

#[test]
fn a_build_checks_the_ui_that_it_has_made() {
    let source = tempfile::tempdir().unwrap();
    copy_tree(&testdata("rockets"), source.path());
    let menu = fs::read_to_string(testdata("host/menu.c")).unwrap();
    write(source.path().join("ui/menu.c"), format!("#define ON_INIT trap_Error(\"oops\")\n{menu}"));
    let manifest = fs::read_to_string(source.path().join("qvm.toml")).unwrap();
    write(source.path().join("qvm.toml"), manifest + "[modules.ui]\nsources = [\"ui/menu.c\"]\n");
    qvm!("build", source.path(), "--check").exits(1).prints("ui stopped");
    qvm!("build", source.path(), "--check", "--pk3", "--verbose")
        .exits(1)
        .prints("ui stopped")
        .prints("Compared in");
}
