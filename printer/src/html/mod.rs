//! The report as one web page, with nothing to fetch.

mod coverage;
mod finding;
mod flights;
mod plan;
mod plot;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, Render, html};
use qvmkit_check::report::{Checked, Comparison, Finding, Source};
use qvmkit_check::{Report, Verdict};
use sha2::{Digest, Sha256};

use super::words::{conclusion, consequence, pairing_name};

/// Were a module's text ever to become markup, the browser would still not run or fetch it.
fn policy() -> String {
    let script = BASE64_STANDARD.encode(Sha256::digest(plan::SCRIPT));
    format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script}'")
}

pub(super) fn render(checked: &Checked) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy());
                title { "qvm check: " (checked.verdict().name()) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                @match checked {
                    Checked::Pair(report) => (pair(report)),
                    Checked::Builds(comparison) => (builds(comparison, checked.deciding_report())),
                }
            }
        }
    };
    page.into_string()
}

/// A module's text is escaped twice: control characters are spelt out, and then it is made HTML.
struct Plain<'a>(&'a str);

impl Render for Plain<'_> {
    fn render_to(&self, buffer: &mut String) {
        qvmkit_text::Plain(self.0).to_string().render_to(buffer);
    }
}

fn pair(report: &Report) -> Markup {
    html! {
        (banner(report.verdict, &conclusion(report), html! { (sources(report, "")) (played(report)) }))
        main {
            (findings(report, &[]))
            @if let Some(footage) = &report.footage {
                (plan::section(report, footage))
                (flights::section(footage, None))
            }
            (coverage::section(&report.coverage))
        }
    }
}

fn builds(comparison: &Comparison, deciding: Option<&Report>) -> Markup {
    let [new, .., old] = comparison.pairings.as_slice() else { return html! {} };
    let facts = html! { (sources(&new.report, "new ")) (sources(&old.report, "old ")) (played(&new.report)) };
    html! {
        (banner(comparison.verdict, "the worst of four pairings", facts))
        main {
            @for (index, pairing) in comparison.pairings.iter().enumerate() {
                h2 { (pairing_name(pairing)) ": " (badge(pairing.report.verdict)) (Plain(&consequence(pairing))) }
                (findings(&pairing.report, if index == 0 { &[] } else { &new.report.findings }))
            }
            h2 { "Changed since the old build" }
            @if comparison.changes.is_empty() { p { "Nothing that the match shows." } }
            dl {
                @for change in &comparison.changes {
                    dt { (Plain(&change.subject)) } dd { (Plain(&change.description)) }
                }
            }
            @if let Some(footage) = &new.report.footage {
                (flights::section(footage, old.report.footage.as_deref()))
            }
            @if let Some(report @ Report { footage: Some(footage), .. }) = deciding {
                (plan::section(report, footage))
            }
            (coverage::section(&comparison.coverage))
        }
    }
}

fn banner(verdict: Verdict, conclusion: &str, facts: Markup) -> Markup {
    html! {
        header class=(verdict.name()) {
            h1 { span #verdict { (verdict.name()) } " " small { (conclusion) } }
            dl { (facts) }
        }
    }
}

fn sources(report: &Report, build: &str) -> Markup {
    html! {
        @for (side, Source { origin, notes, .. }) in [("game", &report.game), ("cgame", &report.cgame)] {
            dt { (build) (side) }
            dd {
                code { (Plain(origin)) }
                @for note in notes { div.warning { (Plain(note)) } }
            }
        }
    }
}

fn played(report: &Report) -> Markup {
    let seconds: f64 = report.matches.iter().map(|played| played.seconds).sum();
    html! {
        dt { "played" }
        dd {
            (format!("{seconds:.0} s of game time on "))
            @for played in &report.matches {
                span.map.(played.verdict.name()) title=(played.verdict.name()) { (Plain(&played.map)) } " "
            }
        }
    }
}

/// One that has been `shown` for another pairing gets only a line.
fn findings(report: &Report, shown: &[Finding]) -> Markup {
    html! {
        @for each in &report.findings {
            @if shown.iter().any(|earlier| earlier.id == each.id) {
                p { "As above: " (Plain(&each.summary)) }
            } @else {
                (finding::article(each, report.matches.len()))
            }
        }
    }
}

fn badge(verdict: Verdict) -> Markup {
    html! { span.badge.(verdict.name()) { (verdict.name()) } }
}
