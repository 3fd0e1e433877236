//! The HTML report, laid out by Chromium.

use std::fs;
use std::path::Path;
use std::process::Command;

use qvmkit_testkit::{Run, write};
use serde_json::{Value, json};

use crate::check::changes::{ACCEL, NO_HALF, tree};
use crate::support::installed;

/// The report allows no scripts, so this page frames it and measures it from outside.
const INSPECTOR: &str = r#"<!DOCTYPE html>
<iframe src="report.html" width="1100" height="800" onload="
    const page = this.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
    const isDrawn = (line) => {
        const box = line.getBoundingClientRect(), plot = line.closest('svg').getBoundingClientRect();
        return box.width > 50 && box.left >= plot.left && box.right <= plot.right
            && box.top >= plot.top && box.bottom <= plot.bottom;
    };
    document.body.textContent = JSON.stringify({
        verdict: page.getElementById('verdict').innerText,
        drawn: all('polyline').filter(isDrawn).length,
        colours: new Set(all('polyline').map((line) => getComputedStyle(line).stroke)).size,
        overflows: page.documentElement.scrollWidth > 1100,
        fetched: this.contentWindow.performance.getEntriesByType('resource').length,
        origin: all('header code')[0].innerText.includes('<b>'),
    });
"></iframe>"#;

#[test]
fn the_page_draws_its_plots_and_needs_nothing_else() {
    let scratch = tempfile::tempdir().unwrap();
    let (built, game) = (tree().build(&[ACCEL], &[ACCEL, NO_HALF]), scratch.path().join("<b>"));
    for module in ["vm/qagame.qvm", "vm/cgame.qvm"] {
        write(game.join(module), fs::read(built.path().join(module)).unwrap());
    }
    qvmkit_testkit::qvm!("check", game, "--html", scratch.path().join("report.html")).exits(1);

    let mut browser = Command::new("timeout");
    browser.arg("120").arg(installed(Path::new("/usr/bin/chromium"), "chromium"));
    // CI runs as root, which Chromium's own sandbox refuses.
    browser.args(["--headless", "--no-sandbox", "--disable-background-networking"]);
    browser.args(["--allow-file-access-from-files", "--dump-dom"]);
    browser.arg(format!("--user-data-dir={}", scratch.path().join("profile").display()));
    let dom = Run::of(browser.arg(write(scratch.path().join("inspector.html"), INSPECTOR)))
        .exits(0)
        .stdout;

    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>")).unwrap().0;
    let expected = json!({
        "verdict": "disagree", "drawn": 5, "colours": 3, "overflows": false, "fetched": 0, "origin": true,
    });
    assert_eq!(serde_json::from_str::<Value>(body).ok(), Some(expected), "{body}");
}
