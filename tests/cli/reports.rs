//! `--junit`, `--html` and `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use qvmkit_testkit::rebuild::{Built, Change, edit};
use qvmkit_testkit::{command, copy_tree, testdata, write};
use tempfile::tempdir;

use crate::check::changes::{ACCEL, NO_HALF, PLAIN, tree};

/// Checks a mod, and returns its JUnit and HTML reports.
fn reports(built: &Built, args: &[&str], status: i32) -> [String; 2] {
    let files = ["xml", "html"].map(|end| built.path().join("reports/new").with_extension(end));
    let [junit, html] = files.each_ref().map(|file| file.to_str().unwrap());
    built.check(&[args, &["--junit", junit, "--html", html]].concat()).exits(status);
    files.map(|file| fs::read_to_string(file).unwrap())
}

#[test]
fn an_agreement_passes_and_shows_its_coverage() {
    let [junit, html] = reports(&tree().both(&[ACCEL]), &[], 0);
    assert!(
        junit.contains(r#"failures="0""#) && junit.contains(r#"name="match on arena""#),
        "{junit}"
    );
    assert!(
        html.contains(r#"<span id="verdict">agree</span>"#) && html.contains("rocket (weapon 5)")
    );
    for picture in ["From the side", "From above", "Speed", r#"id="cgame-plan""#, "typed  give all"]
    {
        assert!(html.contains(picture), "{picture}");
    }
}

#[test]
fn a_wrong_position_fails_and_is_plotted() {
    let [junit, html] = reports(&tree().build(&[], &[NO_HALF]), &[], 1);
    assert!(junit.contains(r#"type="position">"#) && junit.contains("First at"), "{junit}");
    for line in ["server", "cgame", "error"] {
        assert!(html.contains(&format!(r#"<g class="line {line}"><polyline points=""#)), "{line}");
    }
}

#[test]
fn each_pairing_of_two_builds_has_a_suite() {
    let old = tree().both(&[PLAIN]);
    let [junit, html] =
        reports(&tree().both(&[ACCEL]), &["--against", old.path().to_str().unwrap()], 1);
    assert_eq!(junit.matches("<testsuite ").count(), 4);
    assert!(html.contains("so old clients must update") && html.contains(r#"class="line old""#));
}

#[test]
fn a_modules_words_stay_text() {
    const SHOUT: Change = &[edit(
        "cgame/main.c",
        "load_map();",
        r#"trap_Error("<script>]]>\001\033[2J\357\277\277");"#,
    )];
    for report in reports(&tree().both(&[SHOUT]), &[], 1) {
        assert!(report.contains(r"&lt;script&gt;]]&gt;\u{1}\u{1b}[2J\u{ffff}"), "{report}");
        assert!(!report.contains("<script") && !report.contains(['\x01', '\x1b']));
    }
}

#[test]
fn a_flood_of_markup_stays_text_and_leaves_the_page_small() {
    const FLOOD: Change = &[edit(
        "cgame/main.c",
        "update_snapshot(time);",
        r#"for (int i = 0; i < 9; i++) trap_Print("</script><script>\"\"\"\"\001\001\n"); @"#,
    )];
    let [_, html] = reports(&tree().both(&[FLOOD]), &[], 0);
    assert!(html.contains("&lt;/script&gt;") && html.contains(" more lines"));
    assert!(html.matches("<script").count() == 2 && html.len() < 2_000_000, "{}", html.len());
}

/// A command that runs until it is dropped, and all that it prints.
struct Watcher(Child, Receiver<String>);

impl Watcher {
    fn start(command: &mut Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child =
            command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn();
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self(child.unwrap(), lines)
    }

    /// The next round must print this text.
    #[track_caller]
    fn round_prints(&self, text: &str) {
        let lines = std::iter::from_fn(|| self.1.recv_timeout(Duration::from_secs(120)).ok());
        let round: Vec<String> = lines.take_while(|line| !line.starts_with("Watching")).collect();
        assert!(round.iter().any(|line| line.starts_with(text)), "no {text:?} in {round:#?}");
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn a_changed_module_is_checked_again() {
    let (built, stale) = (tree().both(&[ACCEL]), tree().both(&[PLAIN]));
    let watcher = Watcher::start(command().args(["check", "--watch"]).arg(built.path()));
    watcher.round_prints("agree: ");
    let cgame = write(built.path().join("vm/cgame.qvm"), "half written");
    watcher.round_prints("error: cannot load");
    fs::rename(stale.path().join("vm/cgame.qvm"), cgame).unwrap();
    watcher.round_prints("disagree: ");
}

#[test]
fn a_saved_source_is_built_and_checked_again() {
    let scratch = tempdir().unwrap();
    copy_tree(&testdata("rockets"), scratch.path());
    let watcher =
        Watcher::start(command().args(["build", "--check", "--watch"]).arg(scratch.path()));
    watcher.round_prints("agree: ");

    let source = scratch.path().join("cgame/main.c");
    let text = fs::read_to_string(&source).unwrap();
    write(&source, text.replace("load_map();", "load_map()"));
    watcher.round_prints("error");
    write(&source, text.replace("load_map();", "trap_Error(\"gone\");"));
    watcher.round_prints("disagree: ");
}

#[test]
fn an_included_file_is_watched_wherever_it_lies_and_before_it_exists() {
    let scratch = tempdir().unwrap();
    let (top, table) = (scratch.path().join("mod"), scratch.path().join("elsewhere/table.txt"));
    write(top.join("code/game/g_main.c"), "#include \"../../../elsewhere/table.txt\"");
    let watcher = Watcher::start(command().args(["build", "--watch"]).arg(top));
    watcher.round_prints("error");
    write(&table, "int vmMain(void) { return 0; }");
    watcher.round_prints("built");
    write(&table, "broken again;;; {");
    watcher.round_prints("error");
}

#[test]
fn a_saved_test_is_run_again() {
    let scratch = tempdir().unwrap();
    copy_tree(&testdata("rockets"), scratch.path());
    let watcher = Watcher::start(command().args(["test", "--watch"]).arg(scratch.path()));
    watcher.round_prints("test jump ... ok");
    let test = scratch.path().join("tests/jump.toml");
    write(&test, fs::read_to_string(&test).unwrap().replace("max(", "min("));
    watcher.round_prints("test jump ... FAILED");
}
