//! A system that refuses the JIT its executable memory.

use qvmkit_testkit::{Run, command, preloadable, qvm};

use crate::support::source;

#[test]
fn the_interpreter_stands_in_or_the_check_fails_but_the_mod_is_not_blamed() {
    let scratch = tempfile::tempdir().unwrap();
    let library = preloadable("no_exec.c", scratch.path());
    qvm!("build", source(), "--out", scratch.path()).exits(0);
    let run = |args: &[&str], grants: &str| {
        let mut qvm = command();
        qvm.env("LD_PRELOAD", &library).env("GRANTS", grants);
        Run::of(qvm.args(args).arg(scratch.path())).complains("cannot get executable memory")
    };
    for verb in ["check", "run"] {
        run(&[verb], "0").exits(0).complains("so the interpreter is used");
        run(&[verb, "--engine", "jit"], "0").exits(2);
        // Each module has had its probe, and is then refused the memory for its code.
        run(&[verb], if verb == "check" { "2" } else { "1" }).exits(2);
    }
}
