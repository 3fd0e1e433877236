//! What came of the tests: as JSON, as text and as JUnit.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use qvmkit_check::report::Severity;
use qvmkit_check::{Report, Verdict};
use qvmkit_text::Slashed;
use qvmkit_text::style::{BOLD, GREEN, RED, YELLOW};
use serde::Serialize;

use crate::outcome::Outcome;
use crate::terminal::Plain;

#[derive(Serialize)]
pub(super) struct Results {
    version: u32,
    passed: usize,
    failed: usize,
    inconclusive: usize,
    filtered_out: usize,
    tests: Vec<Test>,
    #[serde(skip)]
    time: Duration,
}

#[derive(Serialize)]
pub(super) struct Test {
    name: String,
    path: String,
    status: Status,
    /// Why it could not be played.
    error: Option<String>,
    report: Option<Report>,
    #[serde(skip)]
    time: Duration,
}

/// Later ones are worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Passed,
    Inconclusive,
    Failed,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (style, word) = match self {
            Self::Passed => (GREEN, "ok"),
            Self::Inconclusive => (YELLOW, "INCONCLUSIVE"),
            Self::Failed => (RED, "FAILED"),
        };
        write!(f, "{style}{word}{style:#}")
    }
}

impl Test {
    pub(super) fn new(name: String, path: PathBuf, played: Result<Report>, time: Duration) -> Self {
        let status = match played.as_ref().map(|report| report.verdict) {
            Ok(Verdict::Agree) => Status::Passed,
            Ok(Verdict::Disagree) => Status::Failed,
            Ok(Verdict::Inconclusive) | Err(_) => Status::Inconclusive,
        };
        let error = played.as_ref().err().map(|error| format!("{error:#}"));
        Self { name, path: path.slashed(), status, error, report: played.ok(), time }
    }

    fn warnings(&self) -> usize {
        let findings = self.report.iter().flat_map(|report| &report.findings);
        findings.filter(|found| found.severity == Severity::Warning && !found.known).count()
    }

    /// In colour.
    fn explanation(&self, is_verbose: bool) -> String {
        match (&self.report, self.error.as_deref().unwrap_or_default()) {
            (Some(report), _) => qvmkit_printer::test_text(report, is_verbose),
            (None, error) => format!("\n{RED}error{RED:#}: {}\n", Plain(error)),
        }
    }

    fn case(&self) -> TestCase {
        let explanation = anstream::adapter::strip_str(&self.explanation(true)).to_string();
        let mut status = match self.status {
            Status::Passed => TestCaseStatus::success(),
            Status::Inconclusive => TestCaseStatus::non_success(NonSuccessKind::Error),
            Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        let explanation = explanation.trim();
        status.set_message(explanation.lines().next().unwrap_or_default());
        status.set_description(explanation);
        let mut case = TestCase::new(Plain(&self.name).to_string(), status);
        case.set_classname("tests").set_time(self.time);
        case.extra.insert("file".into(), Plain(&self.path).to_string().into());
        case
    }
}

impl Results {
    pub(super) fn new(tests: Vec<Test>, filtered_out: usize, time: Duration) -> Self {
        let [passed, failed, inconclusive] = [Status::Passed, Status::Failed, Status::Inconclusive]
            .map(|status| tests.iter().filter(|test| test.status == status).count());
        Self { version: 1, passed, failed, inconclusive, filtered_out, tests, time }
    }

    pub(super) fn outcome(&self) -> Outcome {
        match self.status() {
            Status::Passed => Outcome::Pass,
            Status::Inconclusive => Outcome::Inconclusive,
            Status::Failed => Outcome::Fail,
        }
    }

    pub(super) fn reports(&self) -> impl Iterator<Item = &Report> {
        self.tests.iter().filter_map(|test| test.report.as_ref())
    }

    /// The first of the worst that were played, with its name.
    pub(super) fn highlight(&self) -> Option<(&str, &Report)> {
        let played =
            self.tests.iter().filter_map(|test| Some((&*test.name, test.report.as_ref()?)));
        played.rev().max_by_key(|(_, report)| report.verdict)
    }

    /// In colour.
    pub(super) fn text(&self, is_verbose: bool) -> String {
        fmt::from_fn(|f| self.write(f, is_verbose)).to_string()
    }

    pub(super) fn junit(&self) -> Result<String> {
        let (mut report, mut suite) =
            (quick_junit::Report::new("qvm test"), TestSuite::new("tests"));
        suite.set_time(self.time).add_test_cases(self.tests.iter().map(Test::case));
        Ok(report.add_test_suite(suite).to_string()?)
    }

    fn status(&self) -> Status {
        self.tests.iter().map(|test| test.status).fold(Status::Passed, Ord::max)
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, is_verbose: bool) -> fmt::Result {
        let Self { passed, failed, inconclusive, filtered_out, tests, time, .. } = self;
        writeln!(f, "\nrunning {} test{}", tests.len(), if tests.len() == 1 { "" } else { "s" })?;
        for test in tests {
            let remark = match (test.status, test.warnings()) {
                (Status::Passed, 1..) if !is_verbose => ", with warnings that --verbose shows",
                _ => "",
            };
            writeln!(f, "test {} ... {}{remark}", Plain(&test.name), test.status)?;
        }
        for test in tests.iter().filter(|test| is_verbose || test.status != Status::Passed) {
            let explanation = test.explanation(is_verbose);
            if !explanation.is_empty() {
                write!(f, "\n{BOLD}---- {} ----{BOLD:#}{explanation}", Plain(&test.path))?;
            }
        }
        writeln!(
            f,
            "\ntest result: {}. {passed} passed; {failed} failed; {inconclusive} inconclusive; \
             {filtered_out} filtered out; finished in {:.2}s",
            self.status(),
            time.as_secs_f64(),
        )
    }
}
