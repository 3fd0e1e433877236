//! A module that misbehaves is stopped, on every engine, with a backtrace and status 1.

use qvmkit_testkit::{ENGINES, qvm, write};

/// Runs `culprit`, called through a function that a JIT is likely to inline. It gets the argument
/// 0, but cannot know that.
fn assert_stopped(culprit: (&str, &str), reason: &str) {
    let scratch = tempfile::tempdir().unwrap();
    let main = "int culprit(int zero);
                static int middle(int zero) { return culprit(zero) + 1; }
                int vmMain(int command) { return middle(command) + 1; }";
    let main = write(scratch.path().join("main.c"), main);
    let culprit = write(scratch.path().join(culprit.0), culprit.1);
    let module = scratch.path().join("qagame.qvm");
    qvm!("cc", "-o", module, main, culprit).exits(0);

    for engine in ENGINES {
        let run = qvm!("run", module, "--engine", engine, "--time-limit", "0.5");
        let run = run.exits(1).complains(reason).complains("0: culprit");
        match reason {
            "stack overflow" => run.complains("1: culprit"),
            _ => run.complains("1: middle").complains("2: vmMain"),
        };
    }
}

fn assert_c_stopped(body: &str, reason: &str) {
    assert_stopped(("culprit.c", &format!("int culprit(int zero) {{ {body} }}")), reason);
}

#[test]
fn an_endless_loop() {
    assert_c_stopped("for (;;);", "seems hung");
    assert_c_stopped("static int n; a: n++; b: if (n & 1) goto a; n += 3; goto b;", "seems hung");
    assert_c_stopped("while (!zero) ((int (*)(void))-3)(); return 0;", "hung");
}

#[test]
fn endless_recursion() {
    assert_c_stopped("return culprit(zero) + 1;", "stack overflow");
    assert_c_stopped("char big[30000]; big[zero] = 1; return culprit(big[1]);", "stack overflow");
    assert_c_stopped("static int (*self)(int) = culprit; return self(zero);", "stack overflow");
}

#[test]
fn division_by_zero() {
    for division in ["1 / zero", "1 % zero", "1u / zero", "1u % zero"] {
        assert_c_stopped(&format!("return {division};"), "integer division by zero");
    }
}

#[test]
fn a_wild_call() {
    let call = |target: &str| format!("return ((int (*)(void))({target}))();");
    assert_c_stopped(&call("zero + 0x7fffffff"), "does not start a function");
    assert_c_stopped(&call("(int)culprit + zero + 1"), "does not start a function");
    assert_c_stopped(&call("zero - 5000"), "4999");
}

#[test]
fn a_wild_jump() {
    for target in ["CNSTP4 1", "CNSTP4 4000000000", "ADDRFP4 0\nINDIRP4"] {
        let source = format!("code\nproc culprit 0 0\n{target}\nJUMPV\nendproc culprit 0 0\n");
        assert_stopped(("culprit.asm", &source), "not a label of this function");
    }
}
