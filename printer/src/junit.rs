//! The report for a CI server: a test for each map and each finding, and a skipped one for each gap.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use qvmkit_check::report::{Checked, Finding, Gap, Match};
use qvmkit_check::{Report, Verdict};
use qvmkit_text::Plain;

use super::words::{conclusion, pairing_name, quoted, standing};

pub(super) fn render(checked: &Checked) -> String {
    let mut junit = quick_junit::Report::new("qvm check");
    match checked {
        Checked::Pair(report) => junit.add_test_suite(suite("game and cgame", report)),
        Checked::Builds(comparison) => junit.add_test_suites(
            comparison
                .pairings
                .iter()
                .map(|pairing| suite(&pairing_name(pairing), &pairing.report)),
        ),
    };
    junit.to_string().expect("memory can be written")
}

fn suite(name: &str, report: &Report) -> TestSuite {
    let mut suite = TestSuite::new(name);
    for (side, source) in [("game", &report.game), ("cgame", &report.cgame)] {
        suite.add_property((side, plain(&source.origin).as_str()));
        suite.add_properties(
            source.notes.iter().map(|note| quick_junit::Property::new("warning", plain(note))),
        );
    }
    let matches = report.matches.iter().map(|played| match_case(played, report));
    let findings = report.findings.iter().map(finding_case);
    for mut case in matches.chain(findings).chain(report.coverage.gaps.iter().map(gap_case)) {
        case.set_classname(name);
        suite.add_test_case(case);
    }
    suite
}

fn match_case(played: &Match, report: &Report) -> TestCase {
    let mut status = match played.verdict {
        Verdict::Agree => TestCaseStatus::success(),
        Verdict::Disagree => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Inconclusive => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_type(played.verdict.name());
    if played.verdict == report.verdict {
        status.set_message(conclusion(report));
    }
    TestCase::new(format!("match on {}", Plain(&played.map)), status)
}

/// Only a new error fails its test. The others pass, with their text as output.
fn finding_case(finding: &Finding) -> TestCase {
    let mut lines: Vec<String> = finding.details.iter().map(|detail| plain(detail)).collect();
    lines.extend(quoted(finding).map(|line| format!("  {}", Plain(&line))));
    lines.push(format!("help: {}", Plain(&finding.advice)));
    lines.extend(finding.scenario.iter().flat_map(|scenario| scenario.lines()).map(plain));

    let (kind, summary) = (finding.kind.name(), plain(&finding.summary));
    let mut case = TestCase::new(plain(&finding.id), TestCaseStatus::success());
    if finding.fails_check() {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status.set_type(kind).set_message(summary).set_description(lines.join("\n"));
    } else {
        case.set_system_out(format!(
            "{}[{kind}]: {summary}\n{}",
            standing(finding),
            lines.join("\n")
        ));
    }
    case
}

fn gap_case(gap: &Gap) -> TestCase {
    let mut status = TestCaseStatus::skipped();
    status.set_message(plain(&gap.reason));
    TestCase::new(plain(&gap.subject), status)
}

fn plain(text: &str) -> String {
    Plain(text).to_string()
}
