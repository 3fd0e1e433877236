//! The formats in which the result of a check is written.

mod html;
mod junit;
mod text;
mod words;

use std::io::{self, Write};
use std::path::PathBuf;

use anstream::AutoStream;
use clap::ColorChoice;
use qvmkit_check::report::Comparison;
use qvmkit_check::{Report, Verdict};
use serde::Serialize;

pub(crate) use self::text::write_report;
use crate::commands::Outcome;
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

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Agree => Self::Pass,
            Verdict::Disagree => Self::Fail,
            Verdict::Inconclusive => Self::Inconclusive,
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

    /// When to colour the text
    #[arg(long, value_name = "WHEN", value_enum, default_value_t)]
    color: ColorChoice,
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

    fn print(&self, checked: &Checked) -> anyhow::Result<()> {
        let mut output = Vec::new();
        match checked {
            _ if self.json => writeln!(output, "{}", serde_json::to_string_pretty(checked)?)?,
            Checked::Pair(report) => write_report(&mut output, report)?,
            Checked::Builds(comparison) => text::write_comparison(&mut output, comparison)?,
        }
        let color = match self.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        };
        match AutoStream::new(io::stdout().lock(), color).write_all(&output) {
            // The reader has seen enough, but the exit status must still be the verdict's.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }
}
