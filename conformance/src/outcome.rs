//! Reads what an engine made of a case.

use std::fmt;

use crate::Case;
use crate::case::Expected;
use crate::harness::{BEGIN, ECHO, GOT, PASS, SAW};

/// How the run of a case's module came to an end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The engine had no complaint.
    Finished,
    /// The engine refused or stopped the module, with this message.
    Stopped(String),
    /// The engine's process crashed, in this way.
    Died(String),
    /// The engine had to be killed.
    TimedOut,
}

/// What an engine made of a case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It did what the case expects.
    Pass,
    /// The case leaves a result open, and the engine chose this one.
    Chose(String),
    /// It computed something else. The text has the first such result, and the code that gave it.
    Wrong(String),
    /// It stopped the module, with this message.
    Error(String),
    /// It did not load the module, and gave this message.
    Refused(String),
    /// Its process crashed, in this way.
    Died(String),
    /// It did not finish.
    Hung,
}

impl Case {
    /// Judges a run of [`Case::module`] by what it printed and how it ended.
    pub fn judge(&self, output: &str, ending: Ending) -> Outcome {
        let after = |heading| output.lines().find_map(|line| Some(line.split_once(heading)?.1));
        let began = after(BEGIN).is_some();
        let is_sound = after(BEGIN).is_some_and(|line| line.ends_with(&format!("{ECHO:08x}")));
        match (after(GOT), ending) {
            (Some(report), _) => Outcome::Wrong(report.to_owned()),
            (None, Ending::Died(how)) => Outcome::Died(how),
            (None, Ending::TimedOut) => Outcome::Hung,
            (None, Ending::Stopped(_)) if began && self.expects(&Expected::Error) => Outcome::Pass,
            (None, Ending::Stopped(message)) if began => Outcome::Error(message),
            (None, Ending::Stopped(_)) if self.expects(&Expected::Refusal) => Outcome::Pass,
            (None, Ending::Stopped(message)) => Outcome::Refused(message),
            (None, Ending::Finished) if is_sound && after(PASS).is_some() => {
                after(SAW).map_or(Outcome::Pass, |value| Outcome::Chose(value.to_owned()))
            }
            (None, Ending::Finished) => Outcome::Wrong("the harness itself went wrong".to_owned()),
        }
    }
}

impl Outcome {
    /// Whether the case has nothing against the engine.
    pub fn is_pass(&self) -> bool {
        matches!(self, Outcome::Pass | Outcome::Chose(_))
    }

    /// One lower-case word for the kind of outcome.
    pub fn kind(&self) -> &'static str {
        match self {
            Outcome::Pass | Outcome::Chose(_) => "pass",
            Outcome::Wrong(_) => "wrong",
            Outcome::Error(_) => "error",
            Outcome::Refused(_) => "refused",
            Outcome::Died(_) => "died",
            Outcome::Hung => "hung",
        }
    }

    /// The evidence, if there is any.
    pub fn detail(&self) -> Option<&str> {
        match self {
            Outcome::Pass | Outcome::Hung => None,
            Outcome::Chose(detail)
            | Outcome::Wrong(detail)
            | Outcome::Error(detail)
            | Outcome::Refused(detail)
            | Outcome::Died(detail) => Some(detail),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind())?;
        self.detail().map_or(Ok(()), |detail| write!(f, ": {detail}"))
    }
}
