//! `.asm` files.

use std::fs;
use std::path::Path;

use qvmkit_compiler::{Compiler, Disk, MemoryFiles, Options};

use crate::{assert_says, build_from, run};

#[test]
fn each_fixture_gives_q3asms_module_and_map_and_ours_survives_being_text() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/lcc");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "c")).collect();
    assert!(!sources.is_empty());
    for source in sources {
        let mut files = MemoryFiles::over(Disk::at(&folder));
        let build = |files: &MemoryFiles, first: &Path| {
            build_from(files, &[first.to_str().unwrap(), "syscalls.asm"]).unwrap()
        };
        let theirs = build(&files, &source.with_extension("asm"));
        assert_eq!(theirs.to_bytes(), fs::read(source.with_extension("qvm")).unwrap());
        assert_eq!(theirs.map_file(), fs::read_to_string(source.with_extension("map")).unwrap());

        files.insert(
            "ours.asm",
            Compiler::new().compile(&files, &source, &Options::new()).unwrap().text,
        );
        // Only the contract is lost, which comes last.
        let direct = build(&files, &source).debug_file();
        let (symbols, _) = direct.split_once("\nsource ").unwrap();
        assert_eq!(build(&files, Path::new("ours.asm")).debug_file(), format!("{symbols}\nend\n"));
    }
}

#[test]
fn bad_assembly_is_explained() {
    for (text, message) in [
        ("proc f 0 0\nADDI8\nendproc f 0 0", "did you mean `ADDI4`?"),
        ("ADDI4", "outside any `proc`"),
        ("proc f 0 0", "has no `endproc`"),
        ("proc f 70000 0", "expected a size from 0 to 65532"),
        ("data\nbyte 2 1", "a size of 1 or 4"),
        ("equ x", "expected a number after this"),
        ("equ x 0x10", "not a decimal number"),
        ("LABELV x\nLABELV x", "`x` is defined twice"),
        ("proc f 0 0\nADDRGP4 $9\nRETI4\nendproc f 0 0", "undefined symbol `$9`"),
        ("proc f 0 0\nendproc f 0 0\nbss\nskip 200000000\nskip 200000000", "over 256 MiB"),
    ] {
        assert_says(build_from(&MemoryFiles::from_iter([("a.asm", text)]), &["a.asm"]), message);
    }
}

#[test]
fn as_with_q3asm_a_static_serves_another_file() {
    let mut files = MemoryFiles::from_iter([
        ("a.c", "extern int n; int vmMain(void) { return n; }"),
        ("b.c", "static int n = 6;"),
    ]);
    for (source, assembly) in [("a.c", "a.asm"), ("b.c", "b.asm")] {
        let compiled = Compiler::new().compile(&files, source, &Options::new()).unwrap();
        files.insert(assembly, compiled.text);
    }
    assert_eq!(run(&build_from(&files, &["a.asm", "b.asm"]).unwrap()).unwrap(), 6);
}

#[test]
fn a_conversion_to_unsigned_short_drops_the_high_half() {
    let text = "code\nproc vmMain 0 0\nCNSTU4 74565\nCVUU2 4\nCVUI4 2\nRETI4\nendproc vmMain 0 0\n";
    let linked = build_from(&MemoryFiles::from_iter([("a.asm", text)]), &["a.asm"]).unwrap();
    assert_eq!(run(&linked).unwrap(), 0x2345);
}
