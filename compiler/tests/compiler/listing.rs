//! The code that we generate, kept under review.

use qvmkit_compiler::{Compiler, MemoryFiles, Options};

/// The instructions of the first function, on one line.
fn code(source: &str) -> String {
    let files = MemoryFiles::from_iter([("a.c", source)]);
    let text = Compiler::new().compile(&files, "a.c", &Options::new()).unwrap().text;
    let lines = str::from_utf8(&text).unwrap().lines().skip_while(|line| !line.starts_with("proc"));
    let lines = lines.skip(1).take_while(|line| !line.starts_with("endproc"));
    lines.filter(|line| !line.starts_with("line")).collect::<Vec<_>>().join("; ")
}

#[test]
fn constant_offsets_join_the_address() {
    assert_eq!(
        code("struct { int a, b; } s[4]; int f(int i) { return s[i + 1].b; }"),
        "ADDRFP4 0; INDIRI4; CNSTI4 3; LSHI4; ADDRGP4 s+12; ADDI4; INDIRI4; RETI4"
    );
}

#[test]
fn a_frame_address_never_strays_from_its_variable() {
    assert_eq!(code("int *f(void) { int a[2]; return a + 2; }"), "ADDRLP4 8; RETI4");
    assert_eq!(
        code("int *f(void) { int a[2]; return a - 1; }"),
        "ADDRLP4 0; CNSTI4 -4; ADDI4; RETI4"
    );
}

#[test]
fn a_result_goes_through_a_temporary() {
    assert_eq!(
        code("int g(void); int f(void) { return g(); }"),
        "ADDRLP4 0; ADDRGP4 g; CALLI4; ASGNI4; ADDRLP4 0; INDIRI4; RETI4"
    );
    assert_eq!(
        code("int g(void); void f(int x) { x = g(); }"),
        "ADDRLP4 0; ADDRGP4 g; CALLI4; ASGNI4; ADDRFP4 0; ADDRLP4 0; INDIRI4; ASGNI4"
    );
}

#[test]
fn float_comparisons_keep_q3lccs_sense() {
    let branches = |body: &str| {
        let code = code(&format!("void g(void); void f(float a, float b) {{ {body} }}"));
        code.split([';', ' '])
            .filter(|word| matches!(*word, "LTF4" | "GEF4"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(branches("if (a < b) g();"), "GEF4");
    assert_eq!(branches("if (a < b) goto end; g(); end:;"), "GEF4");
    assert_eq!(branches("while (a < b) g();"), "LTF4");
    assert_eq!(branches("while ((int)(a < b)) g();"), "GEF4");
    assert_eq!(branches("if (a < b || !(b < a)) g();"), "LTF4 LTF4");
}
