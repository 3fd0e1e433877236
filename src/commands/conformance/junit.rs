//! The results for a CI server: a test suite for each engine.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use qvmkit_conformance::Case;

use super::results::{Cell, Results, Verdict};
use crate::terminal::Plain;

pub(super) fn render(results: &Results<'_>) -> Result<String> {
    let mut report = Report::new("qvm conformance");
    for (index, subject) in results.subjects.iter().enumerate() {
        let mut suite = TestSuite::new(&subject.name);
        suite.add_test_cases(results.column(index).map(|(case, cell)| {
            let mut test = TestCase::new(case.name(), status(case, cell));
            test.set_classname(&subject.name);
            test
        }));
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}

fn status(case: &Case, cell: &Cell) -> TestCaseStatus {
    let mut status = match cell.verdict {
        Verdict::Pass => return TestCaseStatus::success(),
        Verdict::Differs => TestCaseStatus::skipped(),
        Verdict::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_message(Plain(&cell.outcome.to_string()).to_string()).set_description(case.about());
    status
}
