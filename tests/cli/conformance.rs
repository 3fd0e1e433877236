//! `qvm conformance`.

use std::fs;

use qvmkit_jit::Jit;
use qvmkit_testkit::{ENGINES, qvm};

#[test]
fn our_engines_pass() {
    let report = qvm!("conformance", "--json").exits(0).json();
    assert_eq!(report["version"], 1);
    let cases = report["cases"].as_array().unwrap();
    assert!(cases.len() > 150);
    for case in cases {
        for (index, engine) in ENGINES.iter().enumerate() {
            let result = &case["results"][index];
            assert_eq!(result["engine"], *engine);
            assert_eq!(result["verdict"], "pass", "{case}");
        }
    }
}

/// The cases are small enough to be compiled whole, but a real mod's run passes between the tiers.
#[test]
fn the_jit_passes_when_it_starts_in_the_interpreter() {
    for case in qvmkit_conformance::suite() {
        for jit in [Jit::exact(), Jit::new()] {
            let outcome = case.run(&jit.impatient());
            assert!(outcome.is_pass(), "{}: {outcome}", case.name());
        }
    }
}

#[test]
fn filters_pick_cases_and_engines() {
    let run = qvm!("conformance", "opcode/SEX", "reentry/nested", "--engine", "jit").exits(0);
    let expected = "\
case            standing  jit
opcode/sex16    required  pass
opcode/sex8     required  pass
reentry/nested  required  pass
";
    run.prints(expected).prints("3 passed, 0 failed");
    qvm!("conformance", "--list", "negf-of-zero").exits(0).prints("differs   NEGF of +0 is -0.");
}

#[test]
fn a_filter_that_matches_nothing_is_not_a_pass() {
    qvm!("conformance", "opcode/add", "opcode/fma").exits(2).complains("`opcode/fma`");
}

#[test]
fn junit_has_a_suite_for_each_engine() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("junit.xml");
    qvm!("conformance", "trap/sqrt", "--junit", path).exits(0);
    let xml = fs::read_to_string(path).unwrap();
    for engine in ENGINES {
        assert!(
            xml.contains(&format!(r#"<testcase name="trap/sqrt" classname="{engine}""#)),
            "{xml}"
        );
    }
}

#[test]
fn exported_modules_check_themselves() {
    let folder = tempfile::tempdir().unwrap();
    qvm!("conformance", "--export", folder.path(), "opcode/lsh", "divi-by-zero").exits(0);
    let module = |case: &str| folder.path().join(case).join("vm/qagame.qvm");
    let passing = qvm!("run", module("opcode-lsh"), "--frames", "1").exits(0);
    let expected = "conformance: begin opcode/lsh, format 1, echo 89abcdef\n\
                    conformance: pass opcode/lsh\n";
    assert_eq!(passing.stdout, expected);
    qvm!("run", module("integer-divi-by-zero"), "--frames", "1").exits(1);

    let list = fs::read(folder.path().join("cases.json")).unwrap();
    let list: serde_json::Value = serde_json::from_slice(&list).unwrap();
    assert_eq!(list["cases"][0]["expects_error"], true);
    assert_eq!(list["cases"][1]["expects_error"], false);
}

#[test]
fn a_peer_that_is_no_engine_is_named() {
    qvm!("conformance", "--peer", "no/such/engine").exits(2).complains("no/such/engine");
    let not_an_engine = env!("CARGO_BIN_EXE_qvm");
    qvm!("conformance", "--peer", not_an_engine)
        .exits(2)
        .complains("is not an ioquake3 or Quake3e");
}
