//! Input that is too deep or too large is refused, and input just inside the limits compiles.

use qvmkit_compiler::MemoryFiles;

use crate::{assert_says, build, build_from, run};

/// The text before, the part that opens a level, the core, and the part that closes a level.
const NESTINGS: [[&str; 4]; 15] = [
    ["int vmMain(int x) { return ", "(", "x", ")"],
    ["int vmMain(int x) { return ", "!", "x", ""],
    ["int vmMain(int x) { return ", "(char)", "x", ""],
    ["int vmMain(int x) { return ", "", "x", "*x"],
    ["int vmMain(int x) { return ", "", "x", "&&x"],
    ["int vmMain(int x) { return ", "x=", "x", ""],
    ["int vmMain(int x) { return ", "x?1:", "x", ""],
    ["int vmMain(int x) { return ", "sizeof ", "x", ""],
    ["int f(int x) { return x; } int vmMain(int x) { return ", "f(", "x", ")"],
    ["struct s { struct s *p; } s = {&s}; int vmMain(void) { return !(&s)", "", "", "->p"],
    ["int vmMain(int x) { ", "{", "x++;", "}"],
    ["int vmMain(int x) { ", "while (x) ", "x++", ""],
    ["int vmMain(void) { int ", "(", "x", ")"],
    ["int vmMain(void) { int x = ", "{", "1", "}"],
    ["int vmMain(void) { ", "struct { ", "int x;", "} m;"],
];

fn nested([before, open, core, close]: [&str; 4], depth: usize) -> String {
    format!("{before}{}{core}{}; return 0; }}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_just_inside_the_limit_compiles_and_runs() {
    for shape in NESTINGS {
        // A call is two levels: the operator and the argument.
        let depth = if shape[1] == "f(" { 975 } else { 1950 };
        run(&build(nested(shape, depth)).unwrap()).unwrap();
    }
    let product = ["int vmMain(int x) { x = 1; return ", "x^(", "x", ")"];
    assert_eq!(run(&build(nested(product, 950)).unwrap()).unwrap(), 1);
}

#[test]
fn deeper_nesting_is_refused() {
    for shape in NESTINGS {
        assert_says(build(nested(shape, 50_000)), "nested over 2000 levels deep");
    }
    let chains = ["int x = ", "sizeof(char[", "1", &format!("]){}", "+1".repeat(1000))];
    assert_says(build(nested(chains, 100)), "nested over 2000 levels deep");
    assert_says(
        build(format!("#if {}1\n#endif", "(-".repeat(50_000))),
        "nested over 2000 levels deep",
    );
    assert_says(build(format!("int {}x;", "*".repeat(50_000))), "over 2000 parts");
}

#[test]
fn flat_repetition_has_no_limit_of_its_own() {
    let each = |part: fn(usize) -> String| (1..20_000).map(part).collect::<String>();
    for body in [
        format!("if (x) x = 0; {} else x = 7;", each(|n| format!("else if (x == {n}) x = 1;"))),
        format!("switch (x) {{ {} case 0: x = 7; }}", each(|n| format!("case {}:", n * n))),
        format!("x = ({} 7);", each(|_| "x++,".into())),
        format!("{} l20000: x = 7;", each(|n| format!("l{n}: goto l{};", n + 1))),
    ] {
        assert_eq!(
            run(&build(format!("int vmMain(int x) {{ {body} return x; }}")).unwrap()).unwrap(),
            7
        );
    }
}

#[test]
fn growth_by_doubling_is_refused() {
    let levels =
        |line: fn(usize, usize) -> String| (1..60).map(|n| line(n, n - 1)).collect::<String>();
    let tokens = levels(|n, m| format!("#define M{n} M{m} M{m}\n"));
    assert_says(build(format!("#define M0\n{tokens}M59")), "expand to over");
    let pastes = levels(|n, m| format!("#define P{n}(x) P{m}(x##x)\n"));
    assert_says(build(format!("{pastes}P59(a)")), "expand to over");
    let types = levels(|n, m| format!("typedef void (*T{n})(T{m}, T{m});"));
    assert_says(build(format!("typedef int T0; {types}")), "over 2000 parts");
    let records = levels(|n, m| format!("struct s{n} {{ struct s{m} a, b; }};"));
    assert_says(build(format!("struct s0 {{ int a; }}; {records}")), "larger than 256 MiB");
    let headers = (0..60)
        .map(|n| (format!("{n}.h"), format!("#include \"{0}.h\"\n#include \"{0}.h\"\n", n + 1)));
    let files: MemoryFiles = headers.chain([("60.h".into(), String::new())]).collect();
    assert_says(build_from(&files, &["0.h"]), "expand to over");
}

#[test]
fn other_limits_are_named() {
    assert_says(build("#include \"a.c\""), "includes are nested over 200 deep");
    assert_says(
        build(format!("#define F(x) x\n{}1{}", "F(".repeat(300), ")".repeat(300))),
        "nested over 256 deep",
    );
    assert_says(
        build("int a[200][1 << 18] = {[0 ... 199] = {[0 ... 262143] = 0}};"),
        "initialises over",
    );
    assert_says(
        build("char a[200 << 20], b[200 << 20]; void vmMain(void) {}"),
        "over 256 MiB of memory",
    );
    assert_says(
        build(format!("void f(); void g(void) {{ f({}0); }}", "0,".repeat(62))),
        "at most 62 arguments",
    );
    assert_eq!(assert_says(build("int 1;".repeat(1000)), "too many errors").iter().count(), 51);
}
