//! Finding files, reading them however they were saved, and reusing what has not changed.

use qvmkit_compiler::{Compiler, MemoryFiles, Options, Target};

use crate::{build, build_from, run};

#[test]
fn every_way_of_saving_a_source_gives_the_same_module() {
    let clean = "#define SUM 1 + \\\n 2\n// note\nchar *s = \"é\\\n\";\nint vmMain(void) {\n  return SUM + __LINE__;\n}\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect()
    };
    let saved: [Vec<u8>; 8] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', " \t\n").into(),
        format!("\u{feff}{clean}").into(),
        format!("{clean}\x1a").into(),
        clean.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let expected = build(clean).unwrap();
    assert_eq!(run(&expected).unwrap(), 10);
    for source in saved {
        assert_eq!(build(source).unwrap().debug_file(), expected.debug_file());
    }
}

#[test]
fn latin_1_reaches_the_module_and_the_messages() {
    assert_eq!(
        build(*b"char *vmMain(void) { return \"\xe9\"; }").unwrap().image().lit,
        b"\xe9\0\0\0"
    );
    assert!(build(*b"/* \xe9 */ int int;").unwrap_err().to_string().contains("/* é */"));
}

#[test]
fn includes_are_found_as_windows_and_q3lcc_find_them() {
    let main = r#"
        #include "..\Shared\First.H"
        #include "../shared/first.h"
        #include "learned.h"
        #include <from_top.h>
        #include <from_main.h>
        int vmMain(void) { return A + B + C + D + E + F; }"#;
    let files = MemoryFiles::from_iter([
        ("game/main.c", main),
        (
            "shared/first.h",
            "#pragma once\n#include \"sibling.h\"\n#include \"by_main.h\"\nenum { A = 1 };",
        ),
        ("shared/sibling.h", "enum { B = 2 };"),
        ("game/sibling.h", "#error the includer's folder comes first"),
        ("game/by_main.h", "enum { C = 4 };"),
        ("shared/learned.h", "enum { D = 8 };"),
        ("one/from_top.h", "enum { E = 16 };"),
        ("two/from_main.h", "enum { F = 32 };"),
    ]);
    let options = Options::new().include("one").include(r"..\two");
    let linked =
        Compiler::new().build(&files, &Target::new([r"GAME\main.c"]).with_options(&options));
    assert_eq!(run(&linked.unwrap()).unwrap(), 63);
}

#[test]
fn statics_are_private_but_a_header_may_lend_its_functions() {
    let header =
        "#ifdef DEFINE\nstatic int lent(void) { return 4; }\n#else\nint lent(void);\n#endif";
    let mut files = MemoryFiles::from_iter([
        ("math.h", header),
        (
            "a.c",
            "#define DEFINE\n#include \"math.h\"\nstatic int own = 1; int other(void) { return own; }",
        ),
        (
            "b.c",
            "#include \"math.h\"\nstatic int own = 2; int other(void);\nint vmMain(void) { return own + other() + lent(); }",
        ),
        ("c.c", "#define DEFINE\n#include \"math.h\""),
        ("strong.c", "int lent(void) { return 40; }"),
    ]);
    files.insert("a.asm", Compiler::new().compile(&files, "a.c", &Options::new()).unwrap().text);
    let result = |sources: &[&str]| run(&build_from(&files, sources).unwrap()).unwrap();
    assert_eq!(result(&["a.c", "b.c", "c.c"]), 7);
    assert_eq!(result(&["b.c", "a.asm", "strong.c", "c.c"]), 43);
}

#[test]
fn a_second_build_sees_every_kind_of_change() {
    let mut files = MemoryFiles::from_iter([
        ("a.c", "#include \"n.h\"\nint vmMain(void) { return N + M; }"),
        ("far/n.h", "#define N 1"),
    ]);
    let compiler = Compiler::new();
    let result = |files: &MemoryFiles, define| {
        let options = Options::new().include("far").define(define);
        run(&compiler.build(files, &Target::new(["a.c"]).with_options(&options)).unwrap()).unwrap()
    };
    assert_eq!(result(&files, "M=0"), 1);
    assert_eq!(result(&files, "M=10"), 11);
    files.insert("far/n.h", "#define N 2");
    assert_eq!(result(&files, "M=0"), 2);
    files.insert("n.h", "#define N 3");
    assert_eq!(result(&files, "M=0"), 3);
    files.insert("a.c", "int vmMain(void) { return 4; }");
    assert_eq!(result(&files, "M=0"), 4);
}

#[test]
fn preprocessed_text_keeps_tokens_apart_and_lines_in_place() {
    let files = MemoryFiles::from_iter([("a.c", "#define NEG -\n-NEG 1\n\n__DATE__ __TIME__")]);
    let text = Compiler::new()
        .preprocess(&files, "a.c", &Options::new().timestamp(86_400 + 61))
        .unwrap()
        .text;
    assert_eq!(
        String::from_utf8(text).unwrap(),
        "#line 2 \"a.c\"\n- - 1\n\n\"Jan  2 1970\" \"00:01:01\"\n"
    );
}

#[test]
fn the_symbols_tell_literals_from_arrays() {
    let source = "char *vmMain(int n) { static char array[] = \"ab\"; return n ? \"cd\" : array; }";
    let module = build(source).unwrap().load().unwrap();
    let is_literal = |byte| {
        let offset = module.image().lit.iter().position(|&other| other == byte).unwrap();
        module
            .symbols()
            .unwrap()
            .is_literal(qvmkit_vm::Address((module.image().data.len() + offset) as u32))
    };
    assert_eq!([b'a', b'b', b'c', b'd'].map(is_literal), [false, false, true, true].map(Some));
}

#[test]
fn letter_case_is_forgiven_beyond_ascii() {
    let files = MemoryFiles::from_iter([
        ("a.c", &b"#include \"\xc9T\xc9 1/n.h\"\nint vmMain(void) { return N; }"[..]),
        ("été 1/n.h", b"#define N 4"),
    ]);
    assert_eq!(run(&build_from(&files, &["a.c"]).unwrap()).unwrap(), 4);
}

#[test]
fn one_definition_cannot_swallow_the_next() {
    let files = MemoryFiles::from_iter([("a.c", "int vmMain(void) { return N; }")]);
    let options = Options::new().define(r"FOLDER=C:\mods\").define("N = 2");
    let linked = Compiler::new().build(&files, &Target::new(["a.c"]).with_options(&options));
    assert_eq!(run(&linked.unwrap()).unwrap(), 2);
}

#[test]
fn a_name_that_starts_with_a_dollar_is_shared_like_any_other() {
    let files = MemoryFiles::from_iter([
        ("a.c", "extern int $1; int vmMain(int n) { return n ? 0 : $1; }"),
        ("b.c", "int $1 = 8;"),
    ]);
    assert_eq!(run(&build_from(&files, &["a.c", "b.c"]).unwrap()).unwrap(), 8);
}

#[test]
fn a_disk_that_ignores_letter_case_gives_the_same_module() {
    struct Caseless(MemoryFiles);
    impl qvmkit_compiler::Files for Caseless {
        fn read(&self, path: &std::path::Path) -> std::io::Result<Vec<u8>> {
            self.0.read(path.as_os_str().to_ascii_lowercase().as_ref())
        }
        fn list(&self, folder: &std::path::Path) -> Vec<std::ffi::OsString> {
            self.0.list(folder)
        }
    }
    let header = "char *vmMain(void) { return __FILE__; }";
    let files = MemoryFiles::from_iter([("a.c", "#include \"Sub/B.H\""), ("sub/b.h", header)]);
    let bytes =
        |files: &dyn qvmkit_compiler::Files| build_from(files, &["a.c"]).unwrap().to_bytes();
    assert_eq!(bytes(&files), bytes(&Caseless(files.clone())));
}
