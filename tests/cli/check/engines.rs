//! Modules for other engines are refused, and those that only allow for one are not.

use qvmkit_testkit::rebuild::{Change, edit};
use qvmkit_testkit::{qvm, write};

use super::changes::tree;

const EXTRA_TRAP: Change = &[
    edit("cgame/traps.asm", "equ sin ", "equ trap_Extra -91\n@"),
    edit("cgame/cgame.h", "void trap_GetGameState", "void trap_Extra(void); @"),
];

#[test]
fn a_call_of_a_trap_that_quake_3_lacks_is_refused_on_any_map() {
    const CALLED: Change =
        &[edit("cgame/main.c", "update_snapshot(time);", "@ if (time > 3000) trap_Extra();")];
    let built = tree().both(&[EXTRA_TRAP, CALLED]);
    write(built.path().join("maps/hall.bsp"), qvmkit_world::arena::bsp());
    for flags in [&[][..], &["--json", "--map", "hall", "--map", "arena"]] {
        let run = built.check(flags).exits(2);
        assert_eq!(run.stdout, "");
        run.complains("cgame.qvm: this is a module for another engine: it calls trap 90");
    }
}

#[test]
fn extensions_that_are_used_only_where_they_exist_are_no_obstacle() {
    const GUARDED: Change = &[edit(
        "game/level.c",
        "level.time = time;",
        "@
        #define EXTENSION(number) ((void (*)(void))~number)();
        if (trap_Cvar_VariableIntegerValue(\"sv_extensions\")) {
            EXTENSION(700) EXTENSION(701) EXTENSION(702) EXTENSION(703) EXTENSION(704) EXTENSION(705)
        }",
    )];
    let built = tree().both(&[GUARDED]);
    built.gets("agree", &[]);
    built
        .check(&["--set", "sv_extensions=1"])
        .exits(2)
        .complains("qagame.qvm")
        .complains("trap 700");
}

#[test]
fn a_wild_pointer_is_still_the_mods_fault() {
    const WILD: Change =
        &[edit("cgame/main.c", "load_map();", "@ ((void (*)(void))(first - 5000))();")];
    tree().both(&[WILD]).gets("disagree", &["error module-error"]);
}

#[test]
fn other_limits_and_early_releases_are_refused() {
    const MORE: Change = &[edit("shared/engine.h", "ENTITY_NONE = 1023", "ENTITY_NONE = 4095")];
    const FEWER: Change = &[edit("shared/engine.h", "ENTITY_NONE = 1023", "ENTITY_NONE = 511")];
    const STRINGS: Change = &[
        edit("cgame/cgame.h", "offsets[1024]", "offsets[1400]"),
        edit("cgame/main.c", "for (char *server_info", "int index = 0; @"),
        edit("cgame/main.c", "offsets[0]", "offsets[index]"),
    ];
    const EARLY: Change = &[
        edit("cgame/cgame.h", "LoopingSounds(int all)", "LoopingSounds(void)"),
        edit("cgame/cgame.h", ", int compressed", ""),
        edit("cgame/draw.c", "LoopingSounds(false)", "LoopingSounds()"),
        edit("cgame/draw.c", ".wav\", false", ".wav\""),
    ];
    for (built, file, cause) in [
        (tree().both(&[MORE]), "qagame.qvm", "4096 entities"),
        (tree().build(&[], &[FEWER]).with_symbols(), "cgame.qvm", "512 entities"),
        (tree().both(&[STRINGS]), "cgame.qvm", "1400 configstrings"),
        (tree().both(&[EARLY]), "cgame.qvm", "Quake 3 1.17"),
    ] {
        built
            .check(&[])
            .exits(2)
            .complains(&format!("{file}: this is a module for another engine"))
            .complains(cause);
        qvm!("info", built.path()).exits(0);
    }
}

#[test]
fn another_number_of_clients_runs_on_quake_3_and_is_checked() {
    const CROWD: Change = &[edit("shared/engine.h", "MAX_CLIENTS = 64", "MAX_CLIENTS = 128")];
    tree().both(&[CROWD]).gets("agree", &[]);
}
