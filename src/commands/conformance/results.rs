//! Every case on every engine.

use anyhow::Result;
use qvmkit_conformance::{Case, Outcome, Standing};
use rayon::prelude::*;

use super::subject::Subject;

pub(super) struct Results<'a> {
    pub(super) subjects: Vec<Subject<'a>>,
    pub(super) rows: Vec<Row>,
}

pub(super) struct Row {
    pub(super) case: Case,
    /// One for each subject.
    pub(super) cells: Vec<Cell>,
}

pub(super) struct Cell {
    pub(super) outcome: Outcome,
    pub(super) verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Pass,
    /// Not the recommended behaviour, but allowed.
    Differs,
    Fail,
}

impl<'a> Results<'a> {
    pub(super) fn gather(cases: Vec<Case>, subjects: Vec<Subject<'a>>) -> Result<Results<'a>> {
        let row = |case: Case| {
            let cells = subjects.iter().map(|subject| Cell::new(subject, &case));
            Ok(Row { cells: cells.collect::<Result<_>>()?, case })
        };
        Ok(Results { rows: cases.into_par_iter().map(row).collect::<Result<_>>()?, subjects })
    }

    pub(super) fn conforms(&self) -> bool {
        self.rows.iter().flat_map(|row| &row.cells).all(|cell| cell.verdict != Verdict::Fail)
    }

    /// What one subject made of each case.
    pub(super) fn column(&self, subject: usize) -> impl Iterator<Item = (&Case, &Cell)> {
        self.rows.iter().map(move |row| (&row.case, &row.cells[subject]))
    }
}

impl Cell {
    fn new(subject: &Subject<'_>, case: &Case) -> Result<Cell> {
        let outcome = subject.run(case)?;
        let verdict = match (outcome.is_pass(), subject.must_pass(case)) {
            (true, _) => Verdict::Pass,
            (false, true) => Verdict::Fail,
            (false, false) => Verdict::Differs,
        };
        Ok(Cell { outcome, verdict })
    }
}

/// The word for a standing, in every format.
pub(super) fn standing_name(standing: Standing) -> &'static str {
    match standing {
        Standing::Required => "required",
        Standing::EnginesDiffer => "differs",
    }
}
