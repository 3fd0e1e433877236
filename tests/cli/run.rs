//! `qvm run`.

use std::path::PathBuf;

use qvmkit_testkit::{ENGINES, files_in, qvm, testdata, write};
use tempfile::{TempDir, tempdir};

/// A module whose `vmMain` calls `work(command, argument)`, which has this body.
fn module(body: &str) -> (TempDir, PathBuf) {
    let source = format!(
        "void trap_Print(), trap_Error(), trap_Argv(), trap_SendConsoleCommand(), work();
        int trap_FS_FOpenFile(), trap_Cvar_VariableStringBuffer(); float sqrt(float);
        int vmMain(int command, int a) {{ work(command, a); return 0; }}
        void work(int command, int a) {{ char text[8]; {body} }}"
    );
    let scratch = tempdir().unwrap();
    let (source, module) =
        (write(scratch.path().join("test.c"), source), scratch.path().join("test.qvm"));
    qvm!("cc", "-o", module, source, testdata("host/traps.asm")).exits(0);
    (scratch, module)
}

#[test]
fn every_fixture_prints_what_real_engines_print() {
    for module in files_in(&testdata("lcc"), "qvm") {
        let expected = std::fs::read_to_string(module.with_extension("out")).unwrap();
        for engine in ENGINES {
            let run = qvm!("run", module, "--engine", engine).exits(0);
            assert_eq!(run.stdout, expected, "{} on {engine}", module.display());
            assert_eq!(run.stderr, "");
        }
    }
}

#[test]
fn the_kernels_compute_what_native_code_does() {
    let expected = "trajectory 1f527f50 slide 144e7fed think c88d213c parse 22bf97f0 \
        format e46b8c69 sort 8a55d798 recurse 2607f32b crc c6c26f52 snapshot 6d6e039d \
        traps ae045bf6 done";
    let kernels = testdata("bench/kernels.qvm");
    for engine in ENGINES {
        let run = qvm!("run", kernels, "--engine", engine, "--set=bench_scale=1", "--time-limit=0");
        let printed = run.exits(0).stdout;
        let sums = printed.lines().flat_map(|line| line.split_whitespace().skip(1).take(2));
        assert_eq!(sums.collect::<Vec<_>>().join(" "), expected, "on {engine}");
    }
}

#[test]
fn frames_follow_the_boot_until_the_game_ends_the_match() {
    let (_scratch, module) = module(
        r#"trap_Print(command == 8 ? "f" : command ? "-" : "+");
        if (a == 550) trap_SendConsoleCommand(2, "map next\n");"#,
    );
    assert_eq!(qvm!("run", module).exits(0).stdout, "+ffff-");
    assert_eq!(qvm!("run", module, "--frames", "2").exits(0).stdout, "+ffffff-");
    let run =
        qvm!("run", module, "--frames", "99").exits(0).complains("asked for the map \"next\"");
    assert_eq!(run.stdout, "+fffffff-");
}

#[test]
fn a_misbehaving_module_is_stopped_with_a_backtrace() {
    let cases = [
        (
            "trap_Error(\"out of cheese\\n\");",
            "stopped: the module called trap_Error: out of cheese\n",
        ),
        ("trap_Argv(0, text, 1 << 30);", "trap_Argv: `buffer` runs past the end"),
        ("for (;;) trap_Argv(0, text, 8);", "--time-limit"),
    ];
    for (body, message) in cases {
        let (_scratch, module) = module(body);
        for engine in ENGINES {
            let run = qvm!("run", module, "--engine", engine, "--time-limit", "0.2").exits(1);
            assert_eq!(
                run.complains(message).complains("0: work").complains("1: vmMain").stdout,
                ""
            );
        }
    }
}

#[test]
fn a_trace_decodes_arguments_and_results() {
    let (_scratch, module) = module(
        r#"if (command) return;
        trap_SendConsoleCommand(0, "echo \"a b\"\n"); trap_Argv(1, text, 8);
        trap_FS_FOpenFile("log", &a, 1); sqrt(a + 1.25f);"#,
    );
    let expected = r#"game: trap_SendConsoleCommand(0, "echo \"a b\"\n")
game: trap_Argv(1, => "a b")
game: trap_FS_FOpenFile("log", => 1, 1) = 0
game: sqrt(2.25) = 1.5
"#;
    for engine in ENGINES {
        assert_eq!(qvm!("run", "--engine", engine, "--trace", module).exits(0).stderr, expected);
    }
    let filtered = qvm!("run", module, "--trace", "trap_,-console,-fs_").exits(0);
    assert_eq!(filtered.stderr, "game: trap_Argv(1, => \"a b\")\n");
    qvm!("run", module, "--trace=agrv").exits(2).complains("did you mean `Argv`?");
}

#[test]
fn a_mod_is_told_the_name_of_its_folder() {
    let (scratch, module) = module(
        r#"if (!command) { trap_Cvar_VariableStringBuffer("fs_game", text, 8); trap_Print(text); }"#,
    );
    write(scratch.path().join("q3/osp/vm/qagame.qvm"), std::fs::read(module).unwrap());
    for path in ["q3", "q3/osp", "q3/osp/vm"] {
        assert_eq!(qvm!("run", scratch.path().join(path)).exits(0).stdout, "osp", "{path}");
    }
    assert_eq!(
        qvm!("run", scratch.path().join("q3/osp"), "--set=fs_game=other").exits(0).stdout,
        "other"
    );
}

#[test]
fn bad_usage_is_explained() {
    let module = testdata("lcc/flow.qvm");
    qvm!("run", module, "--set", "sv_fps").exits(2).complains("CVAR=VALUE");
    qvm!("run", module, "--set", "bot_enable=1").exits(2).complains("bots are not supported");
    qvm!("run", module, "--time-limit=-1").exits(2).complains("number of seconds");
    qvm!("run", "absent.qvm").exits(2).complains("cannot read absent.qvm");
    qvm!("run", testdata("bench/empty.bsp")).exits(2).complains("a BSP map, not a QVM module");
}
