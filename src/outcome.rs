//! The three exit statuses.

use std::process::ExitCode;

use qvmkit_check::Verdict;

/// What a command found out about the thing that it examined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// All is well.
    Pass = 0,
    /// The thing examined is at fault.
    Fail = 1,
    /// The command could not do its job, and has said why.
    Inconclusive = 2,
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> Self {
        Self::from(outcome as u8)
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
