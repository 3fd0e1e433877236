//! The report as one web page, with no scripts and nothing to fetch.

mod coverage;
mod finding;
mod plot;

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};
use qvmkit_check::report::{Checked, Comparison, Source};
use qvmkit_check::{Report, Verdict};

use super::words::{conclusion, consequence, pairing_name};

/// Were a module's text ever to become markup, the browser would still not run or fetch it.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub(super) fn render(checked: &Checked) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "qvm check: " (checked.verdict().name()) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                @match checked {
                    Checked::Pair(report) => (pair(report)),
                    Checked::Builds(comparison) => (builds(comparison)),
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
            (findings(report))
            (coverage::section(&report.coverage))
        }
    }
}

fn builds(comparison: &Comparison) -> Markup {
    let [new, .., old] = comparison.pairings.as_slice() else { return html! {} };
    let facts = html! { (sources(&new.report, "new ")) (sources(&old.report, "old ")) (played(&new.report)) };
    html! {
        (banner(comparison.verdict, "the worst of four pairings", facts))
        main {
            @for pairing in &comparison.pairings {
                h2 { (pairing_name(pairing)) ": " (badge(pairing.report.verdict)) (consequence(pairing)) }
                (findings(&pairing.report))
            }
            h2 { "Changed since the old build" }
            @if comparison.changes.is_empty() { p { "Nothing that the match shows." } }
            dl {
                @for change in &comparison.changes {
                    dt { (Plain(&change.subject)) } dd { (Plain(&change.description)) }
                }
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

fn findings(report: &Report) -> Markup {
    html! { @for each in &report.findings { (finding::article(each, report.matches.len())) } }
}

fn badge(verdict: Verdict) -> Markup {
    html! { span.badge.(verdict.name()) { (verdict.name()) } }
}
