//! The report on a terminal.

use qvmkit_testkit::rebuild::{Change, edit};
use qvmkit_testkit::write;

use super::changes::*;

/// What comes before the first empty line, as one line.
fn lead(text: &str) -> String {
    Vec::from_iter(text.split("\n\n").next().unwrap().split_whitespace()).join(" ")
}

#[test]
fn a_healthy_mod_gets_a_few_lines_and_the_counts_on_request() {
    let built = tree().both(&[ACCEL]);
    let game = built.path().join("vm").join("qagame.qvm");
    let run = built.check(&[]).exits(0).prints(game.to_str().unwrap()).prints("--verbose");
    assert!(run.stdout.starts_with("agree: ") && run.stdout.lines().count() <= 7, "{}", run.stdout);
    assert!(!run.stdout.contains('\x1b'));
    built.check(&["--verbose"]).exits(0).prints("rocket (weapon 5): ").prints("not tested");
    built.check(&["--color", "always"]).prints("\x1b[32magree");
}

#[test]
fn a_warning_gets_one_line_and_a_workaround_stays_in_sight() {
    let built = tree().build(&[PLAIN, RECOIL], &[PLAIN]);
    let run = built.check(&[]).exits(0).prints("\nwarning[prediction]: ");
    assert!(!run.stdout.contains("help:"), "{}", run.stdout);
    built.check(&["-v"]).prints("  help: ").prints("  id: prediction/");

    let run = tree().both(&[NO_CHEATS]).check(&[]).exits(0);
    assert!(lead(&run.stdout).contains("note: The cheat commands gave nothing"), "{}", run.stdout);
}

#[test]
fn a_disagreement_leads_with_what_to_do_and_says_it_once() {
    let run =
        tree().build(&[ACCEL], &[PLAIN]).check(&[]).exits(1).prints("\nerror[module-error]: ");
    assert!(
        lead(&run.stdout).starts_with("disagree: 1 error help: cgame.qvm needs rebuilding"),
        "{}",
        run.stdout
    );
    assert_eq!(run.stdout.matches("help:").count(), 1);
}

#[test]
fn an_inconclusive_verdict_leads_with_its_reason() {
    const BLIND: Change = &[edit("cgame/main.c", "if (snapshot) {", "if (false) {")];
    let lead = lead(&tree().both(&[BLIND]).check(&[]).exits(2).stdout);
    assert!(
        lead.starts_with("inconclusive: ") && lead.contains("cgame did not predict the player"),
        "{lead}"
    );
}

#[test]
fn that_reason_is_not_lost_among_maps_that_agree() {
    const PICKY: Change = &[edit(
        "cgame/main.c",
        "trap_CM_LoadMap(path);",
        "@ if (text_equal(value, \"hall\")) trap_Error(\"no maps/hall.sky\");",
    )];
    let built = tree().both(&[PICKY]);
    write(built.path().join("maps/hall.bsp"), qvmkit_world::arena::bsp());
    let run = built.check(&["--map=arena", "--map=hall"]).exits(2).prints("no maps/hall.sky");
    let lead = lead(&run.stdout);
    assert!(
        lead.contains("Too little was tested on hall: ") && lead.contains("`--data`"),
        "{lead}"
    );
}
