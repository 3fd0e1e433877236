//! What identifies a finding, and which findings count.

use qvmkit_check::report::Checked;
use qvmkit_testkit::rebuild::{Change, edit};
use qvmkit_testkit::{testdata, write};
use serde_json::Value;

use super::changes::*;

const LOW_CROUCH: Change = &[edit(
    "game/player.c",
    "move_player(player, &command);",
    "@ if (command.up < 0 && player->ground_entity != ENTITY_NONE) player->origin.x += 1;",
)];
const SLIPPING: Change = &[edit(
    "game/player.c",
    "move_player(player, &command);",
    "@ if (command.buttons & 8) player->origin.y += 1;",
)];

fn all(report: &Value, key: &str) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding[key].to_string().replace('"', "")).collect()
}

#[test]
fn an_id_depends_on_the_fault_alone() {
    let built = tree().build(&[HIGH_JUMP], &[NO_HALF]);
    let ids = ["position/missile/trajectory-6", "prediction/jumping"];
    let report = built.check(&["--json"]).exits(1).json();
    assert_eq!(
        (all(&report, "id"), all(&report, "cause")),
        (ids.map(String::from).into(), vec!["stale".to_owned(); 2])
    );

    let other = tree().build(&[HIGH_JUMP, NO_CHEATS], &[NO_HALF]).with_symbols();
    assert_eq!(
        all(&other.check(&["--json", "--lag", "200", "--set", "sv_fps=40"]).json(), "id"),
        ids
    );
}

#[test]
fn only_a_stale_build_is_told_to_rebuild() {
    const OFF: Change =
        &[edit("cgame/draw.c", "&entity->angles, time", "&entity->angles, time - 5")];
    const STOPS: Change = &[edit("cgame/main.c", "load_map();", "trap_Error(\"no\");")];
    for (change, cause) in
        [(OFF, "unknown"), (STOPS, "fault"), (LOW_CROUCH, "server-only"), (TYPE_258, "wire")]
    {
        let run = tree().both(&[change]).check(&["--json"]).exits(1);
        assert_eq!(all(&run.json(), "cause"), [cause]);
        assert!(!run.stdout.to_lowercase().contains("rebuild"), "{}", run.stdout);
    }
}

#[test]
fn a_known_fault_does_not_count_and_hides_no_new_one() {
    let old = tree().both(&[LOW_CROUCH]);
    let baseline = write(old.path().join("known.json"), old.check(&["--json"]).exits(1).stdout);
    let junit = old.path().join("junit.xml");
    let flags = ["--baseline", baseline.to_str().unwrap(), "--junit", junit.to_str().unwrap()];
    old.check(&flags).exits(0).prints("known error[prediction]").prints("but 1 known error");
    let junit = std::fs::read_to_string(&junit).unwrap();
    assert!(
        junit.contains(r#"<testcase name="prediction/crouching""#)
            && junit.contains(r#"failures="0""#)
    );

    let report = tree().both(&[LOW_CROUCH, SLIPPING]).gets_with(
        &flags,
        "disagree",
        &["error prediction"; 2],
    );
    assert_eq!(all(&report, "known"), ["false", "true"]);
}

#[test]
fn warnings_can_be_denied() {
    let built = tree().build(&[PLAIN, RECOIL], &[PLAIN]);
    built.gets_with(&["--deny", "warnings"], "disagree", &["error prediction"]);
    tree().both(&[SNAPPED]).gets_with(&["--deny", "warnings"], "agree", &["advice aim"]);
}

#[test]
fn a_saved_report_reads_back_whole() {
    const NOWHERE: Change = &[edit(
        "cgame/draw.c",
        "trap_S_UpdateEntityPosition(entity",
        "drawn.origin.x = sqrt(-1); @",
    )];
    let (old, new) = (tree().build(&[PLAIN, HOMING], &[PLAIN, NOWHERE]), tree().both(&[TYPE_258]));
    for run in
        [old.check(&["--json"]), new.check(&["--json", "--against", old.path().to_str().unwrap()])]
    {
        let saved = Checked::open(write(old.path().join("saved.json"), &run.stdout)).unwrap();
        assert!(!saved.findings().is_empty());
        assert_eq!(qvmkit_printer::json(&saved), run.stdout);
    }
}

#[test]
fn a_report_of_the_first_release_is_a_baseline() {
    let stored = testdata("released/0.1.0/report.json");
    let flags = ["--baseline", stored.to_str().unwrap()];
    tree().build(&[HIGH_JUMP], &[NO_HALF]).gets_with(
        &flags,
        "agree",
        &["error position", "error prediction"],
    );
}

#[test]
fn a_baseline_that_is_no_report_is_named() {
    let built = tree().both(&[ACCEL]);
    for (text, cause) in
        [("", "EOF"), ("{\"version\": 2}", "version 2"), ("{\"version\": 1}", "missing field")]
    {
        let path = write(built.path().join("bad.json"), text);
        built
            .check(&["--baseline", path.to_str().unwrap()])
            .exits(2)
            .complains("bad.json")
            .complains(cause);
    }
}
