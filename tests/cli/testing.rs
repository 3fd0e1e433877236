//! `qvm test`, and what scenarios expect.

use std::fs;

use qvmkit_testkit::rebuild::{says, text};
use qvmkit_testkit::{Run, command, copy_tree, qvm, testdata, write};
use serde_json::Value;
use tempfile::TempDir;

use crate::check::changes::{ACCEL, NO_HALF, tree};

/// The example mod, with its own tests or with these.
fn example(tests: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    copy_tree(&testdata("rockets"), folder.path());
    if !tests.is_empty() {
        fs::remove_dir_all(folder.path().join("tests")).unwrap();
    }
    for (name, scenario) in tests {
        write(folder.path().join(format!("tests/{name}.toml")), format!("version = 1\n{scenario}"));
    }
    folder
}

/// The player fires a rocket, is told off, and is pushed up, while another one runs.
fn scene(expectations: &[&str]) -> String {
    format!(
        r#"players.Big_Bob = {{}}
        [[scene]]
        name = "busy"
        at = "range"
        steps = [
            {{ ms = 100, buttons = ["attack"] }},
            {{ ms = 900, command = "god", push = [0, 0, 400] }},
            {{ ms = 500 }},
        ]
        players.Big_Bob = {{ offset = [0, 200, 0], steps = [{{ ms = 2000, forward = 127 }}] }}
        expect = {expectations:#?}"#
    )
}

fn unmet(test: &Value) -> Vec<&Value> {
    let findings = test["report"]["findings"].as_array().unwrap().iter();
    findings
        .filter(|found| found["kind"] == "expectation")
        .map(|found| &found["evidence"])
        .collect()
}

#[test]
fn the_example_passes_and_a_filter_chooses() {
    let folder = example(&[]);
    qvm!("test", folder.path()).exits(0).prints("test jump ... ok\n").prints(" 4 passed; 0 failed");
    let inside = Run::of(command().current_dir(&folder).args(["test", "rocket-"]));
    inside.exits(0).prints("running 2 tests").prints("2 filtered out");
    qvm!("test", folder.path(), "nothing").exits(2).complains("has `nothing` in its name");
    fs::remove_dir_all(folder.path().join("tests")).unwrap();
    qvm!("test", folder.path()).exits(2).complains("there are no tests");
}

#[test]
fn each_form_of_expectation_can_pass_and_can_fail() {
    let forms = [
        ("weapon == WP_ROCKET", "ps.weapon != 5", "it was 5"),
        ("not pm_flags & 1 << 0 | 2", "not stats[2] & (1 << WP_ROCKET)", "it was 32"),
        ("always gravity == GRAVITY", "always height < 1", "it was 6."),
        ("ever velocity[2] < -300", "ever count(Rocket) >= 0x2", "it stayed within 0..1"),
        ("never distance > 0", "never velocity >= 380", "it was 38"),
        ("max(height) in 95..105", "min(height) > 0", "it was -0."),
        ("change(ammo[5]) == -1", "rise(ammo[5]) > 0", "it was 0"),
        ("big_bob.distance > 550", "Big_Bob.velocity < 300", "it was 320"),
        ("count(rocket) == 1", "always count(rocket) == 0", "it was 1"),
        ("rocket.s.pos.trDuration == 500", "never grenade.height > 0", "there was no grenade"),
        ("rocket.currentOrigin[2] in 49..51", "target.height < 1", "that player was not in"),
        ("prints 'CHEATS ^1are'", "never prints 'off'", "there was `Cheats are off.`"),
        ("sends 'print \"Cheats'", "sends 'cp'", "there was only `print \"Cheats are off.\"`"),
        ("not plays 'boom'", "plays 'boom'", "there was nothing of the kind"),
    ];
    let (right, wrong) = (scene(&forms.map(|form| form.0)), scene(&forms.map(|form| form.1)));
    let folder = example(&[("right", &right), ("wrong", &wrong)]);
    let results = qvm!("test", folder.path(), "--json").exits(1).json();
    let [right, wrong] = [0, 1].map(|index| &results["tests"][index]);
    assert_eq!((unmet(right), &right["status"]), (Vec::new(), &"passed".into()));
    assert_eq!(right["report"]["coverage"]["expectations"], forms.len());
    assert_eq!(unmet(wrong).len(), forms.len());
    for ((line, (_, expected, actual)), unmet) in (13..).zip(forms).zip(unmet(wrong)) {
        assert_eq!((&unmet["line"], text(&unmet["expected"])), (&line.into(), expected));
        assert!(text(&unmet["actual"]).starts_with(actual), "{unmet}");
    }
}

#[test]
fn a_step_is_judged_by_itself_and_one_that_is_never_played_fails() {
    let steps = r#"server-cvars.sv_cheats = 1
        [[scene]]
        name = "steps"
        steps = [
            { ms = 300, expect = ["ammo[WP_PLASMA] == 0", "never prints 'Try'"] },
            { ms = 300, expect = ["ammo[WP_PLASMA] == 0"] },
            { command = "give all", expect = ["ammo[WP_PLASMA] == 999"] },
            { command = "dance", expect = ["prints 'Try'"] },
        ]
        [[scene]]
        name = "no such weapon"
        weapons = [13]
        steps = [{ expect = ["gravity > 0"] }]"#;
    let results = qvm!("test", example(&[("steps", steps)]).path(), "--json").exits(1).json();
    let [unmet] = unmet(&results["tests"][0])[..] else { panic!("{results:#}") };
    assert_eq!(
        (&unmet["line"], text(&unmet["actual"])),
        (&14.into(), "the match never came to it")
    );
}

#[test]
fn a_failure_shows_its_line_and_the_console_in_every_report() {
    let folder = example(&[("deep/<low>", &scene(&["max(height) > 250"]))]);
    let [junit, html] = ["junit.xml", "page.html"].map(|name| folder.path().join(name));
    let run = qvm!("test", folder.path(), "--junit", junit, "--html", html).exits(1);
    let [junit, html] = [junit, html].map(|path| fs::read_to_string(path).unwrap());
    assert!(junit.contains(r#"name="deep/&lt;low&gt;""#) && junit.contains(r#"failures="1""#));
    for report in [run.prints("test deep/<low> ... FAILED").stdout, junit, html] {
        let parts = ["line 13: expected `max(height) ", "typed  god", "cgame  Cheats are off."];
        assert!(parts.iter().all(|part| report.contains(part)), "{report}");
    }
}

#[test]
fn an_expectation_that_makes_no_sense_is_named_and_the_other_tests_still_run() {
    let deep = format!("height > {}1{}", "(".repeat(10_000), ")".repeat(10_000));
    let mistakes = [
        ("stats[STAT_HELTH] > 0", "did you mean `STAT_HEALTH`?"),
        ("weapontime > 0", "a player has no `weapontime`; did you mean `weaponTime`?"),
        ("stats[16] > 0", "a player has no `stats[16]`"),
        ("count(rokcet) == 0", "neither a player nor a class of entity; did you mean `rocket`?"),
        ("highest(height) > 1", "unknown function `highest`"),
        ("height = 1", "expected one of == "),
        ("height > 1 units", "expected the end at `units`"),
        ("height in 2..1", "put the lesser first"),
        ("prints hello", "expected a text in quotes"),
        (&deep, "nests too deeply"),
    ];
    let tests = Vec::from_iter(mistakes.iter().map(|(mistake, _)| scene(&[mistake])));
    let names = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "good"];
    let good = scene(&["height < 1"]);
    let tests = Vec::from_iter(names.into_iter().zip(tests.iter().chain([&good]).map(|s| &**s)));
    let results = qvm!("test", example(&tests).path(), "--json").exits(2).json();
    for (index, (_, error)) in mistakes.iter().enumerate() {
        says(&results["tests"][index]["error"], &format!("{index}.toml: line 13: "));
        says(&results["tests"][index]["error"], error);
    }
    assert_eq!([&results["passed"], &results["inconclusive"]], [1, mistakes.len()]);
}

#[test]
fn a_test_whose_expectations_are_met_fails_if_the_modules_disagree() {
    let (folder, stale) = (example(&[]), tree().build(&[ACCEL], &[NO_HALF]).with_debug_files());
    let run = qvm!("test", folder.path(), "accelerates", "--modules", stale.path()).exits(1);
    assert!(!run.prints("error[position]").stdout.contains("[expectation]"));
}

#[test]
fn coverage_counts_the_tests_that_came_to_each_line() {
    let folder = example(&[]);
    Run::of(command().current_dir(&folder).args(["test", "--coverage", "lcov.info"])).exits(0);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let (lcov, source) = (read("lcov.info"), read("game/missile.c"));
    let record = lcov.split("end_of_record").find(|part| part.contains("SF:game/missile.c\n"));
    let count = |code: &str| {
        let line = 1 + source.lines().position(|line| line.contains(code)).unwrap();
        record?.lines().find_map(|entry| entry.strip_prefix(&format!("DA:{line},")))
    };
    let lines = ["new_entity(", "hurt_players_near(", "path->time =", "// Weapons."];
    assert_eq!(lines.map(count), [Some("2"), Some("1"), Some("0"), None]);
    assert!(record.unwrap().contains("FNDA:2,fire_weapon\n"));
}
