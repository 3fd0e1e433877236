//! Where the result of a check is written.

use std::io::Write;
use std::path::PathBuf;

use qvmkit_check::report::Checked;

use super::PictureOptions;
use crate::output;

/// What stands near the start of every such file that we write, and of no other.
pub(crate) const JUNIT_MARK: &str = "<testsuites name=\"qvm ";

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reports")]
pub(crate) struct ReportOptions {
    /// Explain every finding, and list what was and was not compared
    #[arg(short, long)]
    verbose: bool,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,

    /// Also write a JUnit report, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    pub(super) pictures: PictureOptions,
}

impl ReportOptions {
    /// Does `work`, which may [write](Self::write) the reports. No report of an earlier run outlasts
    /// it, and none at all if it fails, so that CI cannot show a pass that did not happen.
    pub(crate) fn afresh<T>(&self, work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        let withdraw = || {
            self.junit.iter().try_for_each(|path| output::withdraw(path, JUNIT_MARK))?;
            self.pictures.withdraw()
        };
        withdraw()?;
        work().inspect_err(|_| _ = withdraw())
    }

    pub(crate) fn write(&self, checked: &Checked) -> anyhow::Result<()> {
        if self.json {
            output::print(qvmkit_printer::json(checked).as_bytes())?;
        } else {
            let text =
                if self.verbose { qvmkit_printer::verbose_text } else { qvmkit_printer::text };
            output::styled_stdout().write_all(text(checked).as_bytes())?;
        }
        let junit =
            self.junit.iter().map(|path| (path.clone(), qvmkit_printer::junit(checked).into()));
        output::write_all(&Vec::from_iter(junit.chain(self.pictures.files(checked)?)))
    }
}
