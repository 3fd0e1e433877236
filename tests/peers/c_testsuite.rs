//! c-testsuite's programs, with the small library in `testdata/c/libc`.

use std::fs;

use qvmkit_testkit::{ENGINES, files_in, qvm, testdata};

/// The programs that are outside the dialect, and what the compiler says of each.
const REFUSED: [(&str, &str); 5] = [
    ("00187", "unknown type `FILE`"),
    ("00189", "unknown type `FILE`"),
    ("00207", "variable-length arrays are not supported"),
    ("00210", "the attribute `packed` is not supported"),
    ("00216", "the value for a range of elements must be constant"),
];

/// These compile and run, but what they are expected to print needs a `double` of 64 bits.
const NEED_WIDE_DOUBLES: [&str; 3] = ["00174", "00178", "00195"];

#[test]
fn every_program_within_the_dialect_passes() {
    let scratch = tempfile::tempdir().unwrap();
    let (module, libc) = (scratch.path().join("m.qvm"), testdata("c/libc"));
    let mut passed = 0;
    for source in files_in(&crate::peer("C_TESTSUITE").join("tests/single-exec"), "c") {
        let name = source.file_stem().unwrap().to_str().unwrap();
        let built = qvm!(
            "cc",
            "--wide-long-long",
            "-I",
            libc,
            "-o",
            module,
            source,
            libc.join("libc.c"),
            testdata("lcc/syscalls.asm")
        );
        if let Some((_, message)) = REFUSED.iter().find(|(refused, _)| *refused == name) {
            built.exits(1).complains(message);
            continue;
        }
        built.exits(0);
        let expected = fs::read_to_string(source.with_extension("c.expected")).unwrap();
        let should_match = !NEED_WIDE_DOUBLES.contains(&name);
        for engine in ENGINES {
            assert_eq!(
                qvmkit_testkit::programs::output_of(&module, engine) == expected,
                should_match,
                "{name} on {engine}"
            );
        }
        passed += usize::from(should_match);
    }
    println!("{passed} programs pass");
}
