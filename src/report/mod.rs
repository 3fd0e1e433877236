//! The formats in which the result of a check is written.

mod html;
mod junit;
mod text;
mod words;

use std::io;
use std::path::PathBuf;

use qvmkit_check::report::Comparison;
use qvmkit_check::{Report, Verdict};
use serde::Serialize;

pub(crate) use self::text::write_report;
use crate::output;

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
    pub(crate) fn write(&self, checked: &Checked) -> anyhow::Result<()> {
        self.print(checked)?;
        if let Some(path) = &self.junit {
            output::write(path, junit::render(checked)?.as_bytes())?;
        }
        if let Some(path) = &self.html {
            output::write(path, html::render(checked).as_bytes())?;
        }
        Ok(())
    }

    fn print(&self, checked: &Checked) -> io::Result<()> {
        let mut text = Vec::new();
        match checked {
            _ if self.json => return output::print_json(checked),
            Checked::Pair(report) => write_report(&mut text, report)?,
            Checked::Builds(comparison) => text::write_comparison(&mut text, comparison)?,
        }
        output::print_styled(&text)
    }
}
