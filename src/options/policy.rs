//! Which findings fail a check.

use std::path::PathBuf;

use qvmkit_check::Policy;
use qvmkit_check::report::Checked;

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct PolicyOptions {
    /// Count warnings as errors
    #[arg(long, value_name = "WHAT", value_enum)]
    deny: Option<Deny>,

    /// A report saved from `--json`: its findings are listed as known, and do not count
    #[arg(long, value_name = "REPORT.json")]
    pub(crate) baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Deny {
    Warnings,
}

impl PolicyOptions {
    pub(crate) fn policy(&self) -> anyhow::Result<Policy> {
        let policy = match self.deny {
            Some(Deny::Warnings) => Policy::default().deny_warnings(),
            None => Policy::default(),
        };
        let Some(baseline) = &self.baseline else { return Ok(policy) };
        Ok(policy.with_baseline(Checked::open(baseline)?.findings()))
    }
}
