//! `qvm info` and `qvm disasm`.

use std::fs;
use std::path::Path;

use qvmkit_testkit::{files_in, qvm, testdata, write, write_pk3};
use qvmkit_vm::{Image, Instruction, Opcode, STACK_SIZE, Version};
use serde_json::json;
use tempfile::tempdir;

/// A module with these function bodies, each with a frame of 16 bytes and the usual ending.
fn image(bodies: &[&[(Opcode, i32)]]) -> Image {
    let function = |body: &&[(Opcode, i32)]| {
        [&[(Opcode::Enter, 16)], *body, &[(Opcode::Push, 0), (Opcode::Leave, 16)]].concat()
    };
    let code =
        bodies.iter().flat_map(function).map(|(opcode, operand)| Instruction::new(opcode, operand));
    Image { code: code.collect(), data: vec![0; 4], bss_len: STACK_SIZE, ..Image::default() }
}

fn info(file: &[u8]) -> serde_json::Value {
    let scratch = tempdir().unwrap();
    qvm!("info", write(scratch.path().join("a.qvm"), file), "--json").exits(0).json()["modules"][0]
        .take()
}

#[test]
fn info_describes_a_module_and_reads_pk3s() {
    let kernels = testdata("bench/kernels.qvm");
    let text = qvm!("info", kernels).exits(0).prints("kind     game").prints("with symbols");
    text.prints("retail   no: ")
        .prints("ioquake3 yes")
        .prints("Quake3e  yes")
        .prints("host_millis");

    let scratch = tempdir().unwrap();
    let [game, old] =
        [kernels, testdata("lcc/switches_vq3.qvm")].map(|path| fs::read(path).unwrap());
    let pk3 =
        write_pk3(scratch.path().join("a.pk3"), &[("vm/qagame.qvm", &game), ("vm/ui.qvm", &old)]);
    let modules = &qvm!("info", pk3, "--json").exits(0).json()["modules"];
    assert_eq!(
        modules[0]["traps"][1],
        json!({ "number": 2, "name": "trap_Milliseconds", "call_sites": 2 })
    );
    assert_eq!(
        (&modules[1]["format"], &modules[1]["engines"][0]["loads"]),
        (&json!(1), &json!(true))
    );

    qvm!("disasm", pk3).exits(2).complains("choose one with --kind");
    qvm!("disasm", pk3, "--kind=ui").exits(0).prints("`qvm asm -vq3`");
    qvm!("info", write_pk3(scratch.path().join("b.pk3"), &[])).exits(2).complains("holds no");
}

#[test]
fn the_deepest_chain_passes_over_recursion() {
    use Opcode::*;
    let call = |entry| [(Const, entry), (Call, 0), (Pop, 0)];
    let module = image(&[&[call(18), call(9)].concat(), &[call(9), call(18)].concat(), &[]]);
    let chain = ["vmMain", "function_9", "function_18"];
    assert_eq!(info(&module.to_bytes())["stack"], json!({ "bytes": 48, "chain": chain }));
}

#[test]
fn info_gives_the_reason_why_an_engine_refuses() {
    use Opcode::*;
    let deep = [vec![(Const, 1); 30], vec![(Pop, 0); 30]].concat();
    let cases: [(&[_], _, _); 11] = [
        (&[(Ignore, 0)], 1, "IGNORE at instruction 1"),
        (&[(Const, 0), (Call, 0), (Pop, 0)], 2, "instruction 2 calls vmMain"),
        (&[(Const, 1), (Jump, 0)], 2, "jumps to itself"),
        (&[(Const, 1), (Arg, 16)], 2, "argument outside its frame"),
        (&[(Local, 4), (Const, 1), (Store4, 0)], 2, "local outside its frame"),
        (&[(Const, 1 << 20), (Load4, 0), (Arg, 8)], 2, "address outside memory"),
        (&[(Push, 0), (Leave, 16)], 2, "does not end at its first PUSH"),
        (&[(Const, 1), (Pop, 0)], 2, "discards a value"),
        (&[(Const, 8), (Const, 0x1_0004), (BlockCopy, 4)], 2, "address outside memory"),
        (&[(Local, 8), (Local, 8), (BlockCopy, 1 << 20)], 2, "all of memory"),
        (&deep, 2, "too many operands"),
    ];
    let reason = |file: &[u8], engine: usize| info(file)["engines"][engine]["reason"].to_string();
    for (body, engine, expected) in cases {
        let reason = reason(&image(&[body]).to_bytes(), engine);
        assert!(reason.contains(expected), "{reason}");
    }
    assert!(
        reason(&[image(&[&[]]).to_bytes(), vec![0]].concat(), 2).contains("after its sections")
    );
    assert!(
        reason(&Image { jump_targets: vec![99], ..image(&[&[]]) }.to_bytes(), 1)
            .contains("target 99")
    );
}

#[test]
fn info_knows_what_real_engines_load() {
    let table = fs::read_to_string(testdata("loads/loads.tsv")).unwrap();
    for row in table.lines().skip(1) {
        let [input, answers @ ..] = &Vec::from_iter(row.split('\t'))[..] else { unreachable!() };
        let report = qvm!("info", testdata("loads").join(input), "--json").exits(0).json();
        let loads = [1, 2].map(|engine| report["modules"][0]["engines"][engine]["loads"] == true);
        assert_eq!(loads.map(|loads| if loads { "yes" } else { "no" }), answers, "{input}");
    }
}

#[test]
fn info_warns_of_a_float_result_that_quake3e_would_lose() {
    use Opcode::*;
    let warnings = |trap: i32, between: &[(Opcode, i32)]| {
        let body = [&[(Const, !trap), (Call, 0)], between, &[(Negf, 0), (Arg, 8)]].concat();
        info(&image(&[&body]).to_bytes())["warnings"].as_array().unwrap().len()
    };
    let [sin, sqrt] = [103, 106];
    assert_eq!(warnings(sin, &[]), 1);
    assert_eq!(warnings(sqrt, &[]), 0);
    assert_eq!(warnings(sin, &[(Cvif, 0)]), 0);
    assert_eq!(warnings(sin, &[(Const, -1), (Call, 0), (Pop, 0)]), 0);
}

#[test]
fn a_listing_shows_names_strings_and_cases() {
    let module = testdata("lcc/switches.qvm");
    let main =
        qvm!("disasm", module, "vmMain").exits(0).prints("CONST trap_Print").prints("\"begin\\n\"");
    assert_eq!(qvm!("disasm", module, "3").exits(0).stdout, main.stdout);
    qvm!("disasm", module).exits(0).prints("; case 1: $");
    qvm!("disasm", module, "vmMian").exits(2).complains("did you mean `vmMain`?");
    qvm!("disasm", module, "999999").exits(2).complains("no instruction 999999");
    qvm!("disasm", module, "vmMain", "--clif").exits(0).prints("block0");
    qvm!("disasm", module, "vmMain", "--native").exits(0).prints("ret");
}

#[test]
fn a_listing_shows_source_lines_until_the_source_changes() {
    let scratch = tempdir().unwrap();
    let source = write(scratch.path().join("a.c"), "int vmMain(int a) {\n\treturn a * 3;\n}\n");
    let module = scratch.path().join("a.qvm");
    qvm!("cc", "-o", module, source).exits(0);
    qvm!("disasm", module).exits(0).prints("a.c:2  return a * 3;\n");
    assert_listing_assembles_back(&module);

    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    fs::File::options().write(true).open(source).unwrap().set_modified(later).unwrap();
    qvm!("disasm", module).exits(0).prints("a.c:2\n");

    write(&module, image(&[&[]]).to_bytes());
    qvm!("disasm", module).exits(0).complains("a.qvm: its .debug file is ignored");
}

#[track_caller]
fn assert_listing_assembles_back(module: &Path) {
    let (scratch, file) = (tempdir().unwrap(), fs::read(module).unwrap());
    let listing = write(scratch.path().join("listing.asm"), qvm!("disasm", module).exits(0).stdout);
    let copy = scratch.path().join("copy.qvm");
    match Image::parse(&file).unwrap().version {
        Version::V1 => qvm!("asm", "-vq3", "-o", copy, listing).exits(0),
        Version::V2 => qvm!("asm", "-o", copy, listing).exits(0),
    };
    assert!(fs::read(copy).unwrap() == file, "{} came back changed", module.display());
}

#[test]
fn the_listings_of_q3lccs_modules_assemble_back() {
    let others = [testdata("bench/kernels.qvm"), testdata("probe/probe.qvm")];
    files_in(&testdata("lcc"), "qvm")
        .iter()
        .chain(&others)
        .for_each(|module| assert_listing_assembles_back(module));
}

/// Any instructions that keep the operand stack in order, and any data.
fn random_image(rng: &mut fastrand::Rng) -> Image {
    use Opcode::*;
    let mut body = Vec::new();
    for &opcode in Opcode::ALL.iter().filter(|opcode| ![Enter, Leave].contains(opcode)) {
        let start = body.len() as i32 + 1;
        let value = |rng: &mut fastrand::Rng| match opcode {
            Jump => start,
            Call => rng.i32(-700..=0),
            _ => rng.i32(..) >> rng.u32(..32),
        };
        body.extend((0..opcode.pops()).map(|_| (Const, value(rng))));
        let operand = match (opcode, opcode.operand()) {
            (BlockCopy | Arg, _) => rng.i32(0..256),
            (_, qvmkit_vm::OperandKind::Target) => start,
            (_, qvmkit_vm::OperandKind::Word) => value(rng),
            _ => 0,
        };
        body.push((opcode, operand));
        body.extend((0..opcode.pushes()).map(|_| (Pop, 0)));
    }
    let mut words = || (0..4 * rng.usize(..60)).map(|_| rng.u8(..)).collect::<Vec<_>>();
    let (data, lit) = ([vec![0; 4], words()].concat(), words());
    let jump_targets = (0..rng.usize(..20)).map(|_| rng.u32(..)).collect();
    Image {
        data,
        lit,
        bss_len: STACK_SIZE + 4 * rng.u32(..999),
        jump_targets,
        ..image(&[&body, &[]])
    }
}

#[test]
fn the_listings_of_random_modules_assemble_back() {
    let scratch = tempdir().unwrap();
    for seed in 0..40 {
        let file = random_image(&mut fastrand::Rng::with_seed(seed)).to_bytes();
        assert_listing_assembles_back(&write(scratch.path().join(format!("seed{seed}.qvm")), file));
    }
}
