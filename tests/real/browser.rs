//! The HTML report, laid out by Chromium.

use std::fs;
use std::path::Path;
use std::process::Command;

use qvmkit_testkit::{Run, write};
use serde_json::{Value, json};

use crate::check::changes::{ACCEL, NO_HALF, tree};
use crate::support::installed;

/// The report allows only its own script, so this page frames it, and works it from outside.
const INSPECTOR: &str = r#"<!DOCTYPE html>
<iframe src="report.html" width="WIDTH" height="800" onload="
    const page = this.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
    const one = (id) => page.getElementById(id);
    const isDrawn = (line) => {
        const box = line.getBoundingClientRect(), plot = line.closest('svg').getBoundingClientRect();
        return box.width > 50 && box.left >= plot.left && box.right <= plot.right
            && box.top >= plot.top && box.bottom <= plot.bottom;
    };
    const plan = (side) => one(side + '-plan').toDataURL();
    const slide = (to) => { one('time').value = to; one('time').dispatchEvent(new Event('input')); };
    slide(0);
    const [start, unprinted] = [plan('server'), all('.later').length];
    const [jump] = all('button.jump.error');
    jump.click();
    const late = parseFloat(one('clock').value) * 1000 - jump.dataset.time;
    document.body.textContent = JSON.stringify({
        verdict: one('verdict').innerText,
        drawn: all('article polyline').filter(isDrawn).length,
        colours: new Set(all('polyline').map((line) => getComputedStyle(line).stroke)).size,
        flights: all('#missiles details[open] polyline').some(isDrawn),
        jumped: Math.abs(late) < 250 && plan('server') != start && all('.later').length < unprinted,
        scene: one('scene').selectedOptions[0].text,
        overflows: page.documentElement.scrollWidth > WIDTH,
        fetched: this.contentWindow.performance.getEntriesByType('resource').length,
        origin: all('header code')[0].innerText.includes('<b>'),
    });
"></iframe>"#;

#[test]
fn the_page_shows_the_match_at_any_width_and_needs_nothing_else() {
    let scratch = tempfile::tempdir().unwrap();
    let (built, game) = (tree().build(&[ACCEL], &[ACCEL, NO_HALF]), scratch.path().join("<b>"));
    for module in ["vm/qagame.qvm", "vm/cgame.qvm"] {
        write(game.join(module), fs::read(built.path().join(module)).unwrap());
    }
    qvmkit_testkit::qvm!("check", game, "--html", scratch.path().join("report.html")).exits(1);

    let expected = json!({
        "verdict": "disagree", "drawn": 5, "colours": 3, "flights": true, "jumped": true,
        "scene": "each weapon, in a long flight", "overflows": false, "fetched": 0, "origin": true,
    });
    for width in ["1100", "360"] {
        let body = inspect(scratch.path(), width);
        assert_eq!(serde_json::from_str::<Value>(&body).ok().as_ref(), Some(&expected), "{body}");
    }
}

fn inspect(folder: &Path, width: &str) -> String {
    let mut browser = Command::new("timeout");
    browser.arg("120").arg(installed(Path::new("/usr/bin/chromium"), "chromium"));
    // CI runs as root, which Chromium's own sandbox refuses.
    browser.args(["--headless", "--no-sandbox", "--disable-background-networking"]);
    browser.args(["--allow-file-access-from-files", "--dump-dom"]);
    browser.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    let inspector = write(folder.join("inspector.html"), INSPECTOR.replace("WIDTH", width));
    let dom = Run::of(browser.arg(inspector)).exits(0).stdout;
    dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>")).unwrap().0.to_owned()
}
