//! What the compiler says of bad programs.

use std::fs;
use std::path::Path;

use qvmkit_compiler::MemoryFiles;

use crate::{assert_says, build, build_from, run};

/// Each file in `errors/` marks the lines that get a diagnostic with `// error: TEXT` or
/// `// warning: TEXT`. No other line may get one.
#[test]
fn diagnostics_land_on_the_marked_lines() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compiler/errors");
    let (mut marks, mut faults) = (0, Vec::new());
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let source = fs::read_to_string(&path).unwrap();
        let said = build(&*source).map_or_else(|errors| errors, |linked| linked.warnings().clone());
        for (number, line) in (1..).zip(source.lines()) {
            let here =
                said.iter().filter(|said| said.location().is_some_and(|(_, at)| at == number));
            let here: Vec<_> = here
                .map(|said| (if said.is_error() { "error" } else { "warning" }, said.message()))
                .collect();
            let mark = line.split_once("// ").and_then(|(_, mark)| mark.split_once(": "));
            marks += usize::from(mark.is_some());
            match (mark, &here[..]) {
                (None, []) => {}
                (Some((level, text)), [said]) if said.0 == level && said.1.contains(text) => {}
                _ => faults.push(format!("{}:{number}: {here:?}", path.display())),
            }
        }
    }
    assert!(marks > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_error_shows_its_line_its_macro_and_a_suggestion() {
    let source = "struct shot { int speed; };\n#define SPEED(s) ((s)->sped)\nint f(struct shot *s) { return SPEED(s); }\n";
    let expected = "\
error: `struct shot` has no member `sped`
 --> a.c:3:32
  |
3 | int f(struct shot *s) { return SPEED(s); }
  |                                ^^^^^^^^
  |
  = help: did you mean `speed`?
note: in the expansion of the macro `SPEED`
 --> a.c:2:24
  |
2 | #define SPEED(s) ((s)->sped)
  |                        ^^^^
";
    assert_eq!(build(source).unwrap_err().to_string().trim_end(), expected.trim_end());
}

#[test]
fn errors_that_end_a_file_say_why() {
    for (source, message) in [
        ("/* open", "unterminated comment"),
        ("#if 1\n", "this conditional has no `#endif`"),
        ("#error it  is over", "#error it is over"),
        ("#include <pthread.h>", "the built-in headers are"),
        ("#include \"b.cc\"", "cannot find `b.cc`"),
        ("#define F(x) x\nF(1", "has no `)`"),
        ("void f(void) {\n  if (1) {\n}", "this `{` is never closed"),
        ("\x7fELF\x02\0", "this is not C source"),
        ("", "the module has no functions"),
        ("int vmMain(void) { char big[70000]; return big[0]; }", "a frame has at most 65532"),
    ] {
        assert!(!assert_says(build(source), message).is_bad_input());
    }
}

#[test]
fn link_errors_point_into_the_sources() {
    let link = |b: &str| {
        let a = "int helper(void);\nint shared;\nint vmMain(void) { return helper(); }";
        build_from(&MemoryFiles::from_iter([("a.c", a), ("b.c", b)]), &["a.c", "b.c"])
    };
    assert_says(link("int helpr(void) { return 1; }"), "undefined symbol `helper`\n --> a.c:3:27");
    assert_says(link("int helpr(void) { return 1; }"), "did you mean `helpr`?");
    assert_says(link("static int helper(void) { return 1; }"), "private to its file");
    assert_says(
        link("int helper(void) { return 1; } int shared;"),
        "`shared` is defined twice\n --> b.c:1:36",
    );
}

#[test]
fn a_fault_is_traced_to_its_lines() {
    let files = MemoryFiles::from_iter([
        ("lib/divide.h", "static int divide(int a, int b) {\n    a++;\n    return a / b;\n}"),
        (
            "main.c",
            "#include \"lib/divide.h\"\nint vmMain(int zero) {\n    return 1 +\n        divide(1,\n zero);\n}",
        ),
    ]);
    let fault = run(&build_from(&files, &["main.c"]).unwrap()).unwrap_err();
    assert_eq!(
        fault.backtrace().to_string(),
        "   0: divide at lib/divide.h:3\n   1: vmMain at main.c:4\n"
    );
}

#[test]
fn a_files_name_cannot_steer_the_terminal() {
    let files = MemoryFiles::from_iter([("a\x1b[2J.c", "int x = y;")]);
    let errors = assert_says(build_from(&files, &["a\x1b[2J.c"]), "[2J.c:1:9");
    assert!(!errors.to_string().contains('\x1b'));
}
