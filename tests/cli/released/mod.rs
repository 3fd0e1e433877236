//! What earlier releases promised: see `testdata/released`.

mod library;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use qvmkit_testkit::rebuild::{Change, edit};
use qvmkit_testkit::{Run, command, qvm, testdata};
use serde_json::Value;

use crate::check::changes::*;

fn stored(name: &str) -> PathBuf {
    testdata("released/0.1.0").join(name)
}

fn of_all_releases(list: &str) -> String {
    let paths = [stored(list), testdata("released/later").join(list)];
    paths.map(|path| fs::read_to_string(path).unwrap()).concat()
}

#[test]
fn a_stored_scenario_plays() {
    let scenario = stored("scenario.toml");
    let flags = ["--scenario", scenario.to_str().unwrap()];
    let coverage = &tree().both(&[]).gets_with(&flags, "agree", &[])["coverage"];
    assert_eq!(coverage["weapons"]["5"]["missile"], "rocket");
    assert!(coverage["moves"]["jumping"].as_u64() > Some(0), "{coverage}");
}

#[test]
fn a_stored_manifest_builds() {
    let tree = tempfile::tempdir().unwrap();
    qvmkit_testkit::copy_tree(&stored("mod"), tree.path());
    qvm!("build", tree.path()).exits(0);
    let module = tree.path().join("build/vm/qagame.qvm");
    qvm!("run", module).exits(0).prints("stored manifest\n");
    qvm!("info", module).exits(0).prints("version 1,");
}

#[test]
fn a_stored_debug_file_gives_names_lines_and_literals() {
    let module = stored("stored.qvm");
    let run = qvm!("run", module, "--strict").exits(1);
    run.complains("average at stored.c:5").complains("write to the string literal");
    qvm!("disasm", module).exits(0).prints("players").prints("CONST trap_Print");
}

#[test]
fn a_stored_debug_file_has_no_contract() {
    let module = qvmkit_vm::Module::open(stored("stored.qvm")).unwrap();
    assert_eq!(module.ignored_symbols(), []);
    assert_eq!(module.symbols().unwrap().contract(), None);
}

/// Each word before `--help` is parsed, and then nothing is run.
#[test]
fn every_released_command_line_is_accepted() {
    let parse = |line: &str| Run::of(command().args(line.split(' ')).arg("--help"));
    for line in of_all_releases("commands.txt").lines() {
        let run = parse(line);
        assert_eq!(run.status, Some(0), "qvm {line}: {}", run.stderr);
    }
    parse("check --no-such-flag").exits(2);
    parse("check --engine no-such-engine").exits(2);
}

#[test]
fn every_released_json_key_is_written_with_its_type() {
    const FLAG: Change = &[edit(
        "shared/movement.c",
        "if (command->up <= 0) {",
        "player->move_flags = player->move_flags & ~0x400 | (command->up > 0) << 10; @",
    )];
    const DRIFT: Change = &[edit("shared/movement.h", "TR_ACCEL = 6", "TR_ACCEL = 261")];
    let pairs: [(&[Change], &[Change]); 9] = [
        (&[NO_CHEATS], &[]),
        (&[ACCEL], &[PLAIN]),
        (&[GROWN], &[GROWN]),
        (&[ACCEL], &[NO_HALF]),
        (&[TYPE_258], &[TYPE_258]),
        (&[DRIFT], &[DRIFT]),
        (&[FLAG], &[]),
        (&[PLAIN, HOMING], &[PLAIN, HOMING]),
        (&[SNAPPED], &[SNAPPED]),
    ];
    let mut keys = BTreeSet::new();
    for (game, cgame) in pairs {
        let report = tree().build(game, cgame).with_symbols().check(&["--json"]).json();
        add_keys("check", &report, &mut keys);
    }
    let (old, new) = (tree().both(&[PLAIN]), tree().both(&[ACCEL]));
    let (example, demo) = (tempfile::tempdir().unwrap(), new.path().join("match.dm_68"));
    qvmkit_testkit::copy_tree(&testdata("rockets"), example.path());
    let others = [
        ("check", qvm!("check", new.path(), "--explore=1", "--record", demo, "--json")),
        ("replay", qvm!("replay", demo, new.path(), "--against", old.path(), "--json")),
        ("test", qvm!("test", example.path(), "--json")),
        ("against", qvm!("check", new.path(), "--against", old.path(), "--json")),
        ("info", qvm!("info", testdata("bench/kernels.qvm"), "--json")),
        ("conformance", qvm!("conformance", "opcode/load1", "--json")),
        ("kernels", qvm!("bench", "--runs=1", "--scale=1", "--kernel=traps", "--json")),
        ("bench", qvm!("bench", new.path(), "--runs=1", "--engine=interp", "--json")),
    ];
    others.iter().for_each(|(name, run)| add_keys(name, &run.json(), &mut keys));
    let released = of_all_releases("json-keys.txt");
    // Elsewhere than on Linux, it is `null`.
    let is_due = |key: &&str| cfg!(target_os = "linux") || !key.contains("peak_memory");
    let missing: Vec<_> = released.lines().filter(is_due).filter(|k| !keys.contains(*k)).collect();
    assert_eq!(missing, [""; 0]);
}

/// Adds the path and type of each value under `path`.
fn add_keys(path: &str, value: &Value, keys: &mut BTreeSet<String>) {
    /// The keys of these objects are data.
    const MAPS: [&str; 7] =
        [".weapons", ".entities", ".trajectories", ".moves", ".skipped", ".effects", ".serverinfo"];
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| add_keys(&format!("{path}[]"), item, keys));
            "array"
        }
        Value::Object(members) => {
            let is_map = MAPS.iter().any(|map| path.ends_with(map));
            for (key, member) in members {
                add_keys(&format!("{path}.{}", if is_map { "*" } else { key }), member, keys);
            }
            "object"
        }
    };
    keys.insert(format!("{path} {kind}"));
}
