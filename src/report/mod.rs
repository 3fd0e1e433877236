//! The formats in which the result of a check is written.

mod html;
mod junit;
mod text;
mod words;

use std::io::{self, Write};
use std::path::PathBuf;

use qvmkit_check::report::Comparison;
use qvmkit_check::{Report, Verdict};
use serde::Serialize;

pub(crate) use self::text::write_report;
use crate::output;

/// What stands near the start of every such file that we write, and of no other.
pub(crate) const JUNIT_MARK: &str = "<testsuites name=\"qvm ";
const HTML_MARK: &str = "<title>qvm check: ";

/// The result of `qvm check`.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Checked {
    Pair(Box<Report>),
    /// With `--against`.
    Builds(Box<Comparison>),
}

impl Checked {
    pub(crate) fn verdict(&self) -> Verdict {
        match self {
            Self::Pair(report) => report.verdict,
            Self::Builds(comparison) => comparison.verdict,
        }
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reports")]
pub(crate) struct ReportOptions {
    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,

    /// Also write a JUnit report, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also write a web page with plots, in one file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl ReportOptions {
    /// Does `work`, which may [write](Self::write) the reports. No report of an earlier run outlasts
    /// it, and none at all if it fails, so that CI cannot show a pass that did not happen.
    pub(crate) fn afresh<T>(&self, work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        let withdraw = || {
            self.junit.iter().try_for_each(|path| output::withdraw(path, JUNIT_MARK))?;
            self.html.iter().try_for_each(|path| output::withdraw(path, HTML_MARK))
        };
        withdraw()?;
        work().inspect_err(|_| _ = withdraw())
    }

    pub(crate) fn write(&self, checked: &Checked) -> anyhow::Result<()> {
        self.print(checked)?;
        let mut files = Vec::new();
        if let Some(path) = &self.junit {
            files.push((path, junit::render(checked)?));
        }
        files.extend(self.html.iter().map(|path| (path, html::render(checked))));
        output::write_all(&files)
    }

    fn print(&self, checked: &Checked) -> io::Result<()> {
        let mut text = Vec::new();
        match checked {
            _ if self.json => return output::print_json(checked),
            Checked::Pair(report) => write_report(&mut text, report)?,
            Checked::Builds(comparison) => text::write_comparison(&mut text, comparison)?,
        }
        output::styled_stdout().write_all(&text)
    }
}
