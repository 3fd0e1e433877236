//! `qvm cc`, `qvm asm` and `qvm build`.

use std::fs;
use std::path::Path;
use std::process::Command;

use qvmkit_testkit::{ENGINES, Run, command, files_in, qvm, testdata, write};

/// Runs `program` in `folder`, with arguments that are separated by blanks.
fn run_in(folder: &Path, mut program: Command, arguments: &str) -> Run {
    Run::of(program.current_dir(folder).args(arguments.split(' ')))
}

fn qvm_in(folder: &Path, arguments: &str) -> Run {
    run_in(folder, command(), arguments)
}

const HELLO: &str = "void trap_Print(const char *);
int vmMain(int command) { if (!command) trap_Print(TEXT); return 0; }";

#[test]
fn the_fixtures_and_language_tests_print_what_they_should_on_every_engine() {
    let scratch = tempfile::tempdir().unwrap();
    let module = scratch.path().join("m.qvm");
    for source in [files_in(&testdata("lcc"), "c"), files_in(&testdata("c"), "c")].concat() {
        qvm!("cc", "-o", module, source, testdata("lcc/syscalls.asm")).exits(0);
        let expected = fs::read_to_string(source.with_extension("out")).unwrap_or("done\n".into());
        for engine in ENGINES {
            let printed = qvm!("run", "--engine", engine, module).exits(0).stdout;
            assert_eq!(printed, expected, "{} on {engine}", source.display());
        }
    }
}

#[test]
fn the_probe_and_the_kernels_print_what_their_q3lcc_builds_print() {
    let scratch = tempfile::tempdir().unwrap();
    let module = scratch.path().join("m.qvm");
    let printed = |module: &Path| {
        let text = qvm!("run", module, "--set", "bench_scale=1").exits(0).stdout;
        // A kernel's line ends in its time.
        let untimed = |line: &str| match line.starts_with("bench") {
            true => line.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end().to_owned(),
            false => line.to_owned(),
        };
        text.lines().map(untimed).collect::<Vec<_>>()
    };
    for source in ["probe/probe.c", "bench/kernels.c"].map(testdata) {
        qvm!("cc", "-o", module, source, source.with_file_name("syscalls.asm")).exits(0);
        let expected = printed(&source.with_extension("qvm"));
        assert!(expected.len() > 10);
        assert_eq!(printed(&module), expected);
    }
}

#[test]
fn scripts_for_q3lcc_and_q3asm_work_with_only_the_tools_changed() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path();
    let tool = |name: &str| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(name)
            .with_extension(std::env::consts::EXE_EXTENSION);
        _ = fs::remove_file(&path);
        fs::hard_link(env!("CARGO_BIN_EXE_qvm"), &path).unwrap();
        Command::new(path)
    };
    write(top.join("game/g_main.c"), format!("#include \"text.h\"\n{HELLO}"));
    write(top.join("shared/text.h"), "#if Q3_VM && SIDE == 2\n#define TEXT \"hi\"\n#endif");
    write(top.join("g_syscalls.asm"), "code\r\nequ trap_Print -1\r\n");
    write(top.join("game.q3asm"), "-o \"..\\out dir\\vm\\qagame\"\r\ng_main\r\n..\\g_syscalls\r\n");
    let build = write(top.join("build/keep"), "").parent().unwrap().to_owned();

    let flags =
        r"-DQ3_VM -DSIDE=1 -USIDE -D SIDE=2 -S -Wf-target=bytecode -Wf-g -O2 -A -I..\shared";
    run_in(&build, tool("lcc"), &format!(r"{flags} ..\game\g_main.c")).exits(0);
    run_in(&build, tool("q3asm"), "-o overridden -vq3 -b 1024 -m -f ../game").exits(0);
    let module = top.join("out dir/vm/qagame.qvm");
    assert_eq!(qvm!("run", module).exits(0).stdout, "hi");
    assert_eq!(fs::read(&module).unwrap()[0], 0x44, "the older format");
    assert!(module.with_extension("map").exists());

    // id's scripts compile a file that says not to, and give q3asm no flag.
    write(top.join("game/g_syscalls.c"), "#error not for a QVM\nint unused;");
    run_in(&build, tool("lcc"), "-S ../game/g_syscalls.c").exits(0).complains("warning: #error");
    run_in(&build, tool("q3lcc"), "-S ../game/g_syscalls.c").exits(1);
    let usual = "-DSIDE=2 -I../shared -target bytecode -pipe -MMD -MF a.d -pedantic -fno-builtin";
    for (name, flags, format) in
        [("lcc", usual, 0x44), ("q3lcc", flags, 0x44), ("q3lcc", usual, 0x45)]
    {
        run_in(&build, tool(name), &format!("{flags} ../game/g_main.c")).exits(0);
        run_in(&build, tool("q3asm"), "-f ../game").exits(0);
        assert_eq!(fs::read(&module).unwrap()[0], format, "{name} {flags}");
    }

    run_in(top, tool("q3lcc"), "-DSIDE=2 -I shared -o again.asm game/g_main.c").exits(0);
    qvm_in(top, "asm -o first -o last.bin again.asm g_syscalls").exits(0);
    assert!(top.join("last.qvm").exists() && !top.join("last.map").exists());
}

#[test]
fn bad_code_is_status_1_and_bad_input_is_status_2() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path();
    write(top.join("bad.c"), "int vmMain(void) { return oops; }");
    write(top.join("good.c"), "int vmMain(void) { return 0; }");
    write(top.join("notes.txt"), "");
    let old = write(top.join("m.qvm"), "old");
    qvm_in(top, "cc -o m.qvm bad.c").exits(1).complains("bad.c:1:27");
    qvm_in(top, "cc -o m.qvm god.c").exits(2).complains("did you mean `good.c`?");
    qvm_in(top, "cc -o m.qvm notes.txt").exits(2).complains("not a `.c` or `.asm` file");
    qvm_in(top, "cc -S -o good.c good.c").exits(2).complains("will not be overwritten");
    qvm_in(top, "asm -o m missing").exits(2).complains("missing.asm");
    qvm_in(top, "build").exits(2).complains("no mod to build");
    qvm_in(top, "build absent").exits(2).complains("absent");
    fs::create_dir(top.join("m.map")).unwrap();
    qvm_in(top, "cc -o m.qvm good.c").exits(2).complains("cannot write m.map");
    assert_eq!(fs::read(old).unwrap(), b"old");
    assert_eq!(top.read_dir().unwrap().count(), 5, "no draft is left behind");
}

#[test]
fn source_date_epoch_fixes_the_date() {
    let scratch = tempfile::tempdir().unwrap();
    let source = write(scratch.path().join("a.c"), "__DATE__ __TIME__");
    let at =
        |time| Run::of(command().env("SOURCE_DATE_EPOCH", time).args(["cc", "-E"]).arg(&source));
    at("1000000000").exits(0).prints("\"Sep  9 2001\" \"01:46:40\"");
    at("yesterday").exits(2).complains("SOURCE_DATE_EPOCH");
}

#[test]
fn backtraces_use_the_best_symbols_that_fit() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path();
    let source =
        "int divide(int n) {\n  return 1 / n;\n}\nint vmMain(int n) {\n  return divide(n);\n}";
    write(top.join("a.c"), source);
    write(top.join("b.c"), source.replace("divide(n)", "divide(n * n)"));
    qvm_in(top, "cc -o a.qvm a.c").exits(0);
    qvm_in(top, "cc -o b.qvm b.c").exits(0);
    for engine in ENGINES {
        qvm_in(top, &format!("run a.qvm --engine {engine}"))
            .exits(1)
            .complains("divide at a.c:2")
            .complains("vmMain at a.c:5");
    }
    fs::rename(top.join("b.debug"), top.join("a.debug")).unwrap();
    qvm_in(top, "run a.qvm")
        .exits(1)
        .complains("divide (instruction")
        .complains(".debug file is ignored: it is from another build");
    fs::rename(top.join("b.map"), top.join("a.map")).unwrap();
    let stderr = qvm_in(top, "run a.qvm").exits(1).complains(".map file is ignored").stderr;
    assert!(!stderr.contains("divide"), "{stderr}");
}

#[test]
fn build_makes_the_same_pk3_anywhere_and_checks_it() {
    let scratch = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "sécond dir"].map(|name| scratch.path().join(name));
    qvm!("build", testdata("rockets"), "--out", first, "--pk3", "--check").exits(0).prints("agree");
    qvm_in(
        &testdata("rockets"),
        &format!("build --pk3 {0}/mod.pk3 -o {0}", first.join("x").display()),
    )
    .exits(0);
    assert_eq!(
        fs::read(first.join("z-rockets.pk3")).unwrap(),
        fs::read(first.join("x/mod.pk3")).unwrap()
    );

    qvm!("build", testdata("rockets"), "-D", "WITHOUT_TR_ACCEL", "-o", second).exits(0);
    qvm!("check", "--game", first.join("vm/qagame.qvm"), "--cgame", second.join("vm/cgame.qvm"))
        .exits(1)
        .prints("shared/movement.c:");
    qvm!("build", testdata("rockets"), "-D", "WITHOUT_TR_ACCEL", "-o", first)
        .exits(0)
        .complains("z-rockets.pk3");
}

#[test]
fn one_bad_module_stops_all_from_being_written() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path();
    write(top.join("code/game/g_main.c"), "int vmMain(void) { return 0; }");
    write(top.join("code/cgame/cg_main.c"), "int vmMain(void) { return oops; }");
    let old = write(top.join("vm/qagame.qvm"), "old");
    qvm!("build", top).exits(1).complains("code/cgame/cg_main.c:1:27");
    assert_eq!(fs::read(old).unwrap(), b"old");
}

#[test]
fn lccs_flags_that_change_the_code_are_obeyed_or_refused() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path();
    write(top.join("hidden/value.h"), "#ifndef V\n#define V 1\n#endif");
    let source = r#"
        #include <limits.h>
        #include <value.h>
        void trap_Print(const char *);
        char text[] = "????", high = '\310';
        int vmMain(int command) {
            text[0] = '0' + V;
            text[1] = high > 0 && "\310"[0] > 0 ? 'u' : 's';
            text[2] = '\310' > 0 ? 'u' : 's';
            text[3] = CHAR_MIN == 0 ? 'u' : 's';
            if (!command) trap_Print(text);
            return 0;
        }"#;
    write(top.join("a.c"), source);
    write(top.join("t.asm"), "code\nequ trap_Print -1");
    let cc = |flags: &str| qvm_in(top, &format!("cc -o a.qvm a.c t.asm -Wp-Ihidden {flags}"));
    for (flags, expected) in [
        ("-Wp-DV=7 -Wall", "7sss"),
        ("-DV=7 -Wp-UV -Wf-wants_dag=0", "1sss"),
        ("-Wf-unsigned_char=1", "1uuu"),
        ("-Wf-unsigned_char=1 -Wf-unsigned_char=0", "1sss"),
    ] {
        cc(flags).exits(0);
        assert_eq!(qvm_in(top, "run a.qvm").exits(0).stdout, expected, "{flags}");
    }
    for flag in ["-Wf-left_to_right=0", "-Wf-doublemetric=8,4,1", "-Wf-target=x86/linux", "-Wp-M"] {
        cc(flag).exits(2).complains(&format!("{flag} is not supported"));
    }
}
