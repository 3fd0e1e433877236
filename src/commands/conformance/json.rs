//! The results for programs.

use serde_json::{Value, json};

use super::results::{Results, Row, standing_name};

/// Raised when a field changes its meaning or goes away.
const VERSION: u32 = 1;

pub(super) fn render(results: &Results<'_>) -> Value {
    let engines = results.subjects.iter().map(|s| json!({"name": s.name, "product": s.product()}));
    json!({
        "version": VERSION,
        "engines": engines.collect::<Value>(),
        "cases": results.rows.iter().map(|row| case(results, row)).collect::<Value>(),
    })
}

fn case(results: &Results<'_>, Row { case, cells }: &Row) -> Value {
    let outcomes = results.subjects.iter().zip(cells).map(|(subject, cell)| {
        json!({
            "engine": subject.name,
            "verdict": cell.verdict,
            "outcome": cell.outcome.kind(),
            "detail": cell.outcome.detail(),
        })
    });
    json!({
        "name": case.name(),
        "about": case.about(),
        "standing": standing_name(case.standing()),
        "checks": case.check_count(),
        "expects_error": case.expects_error(),
        "results": outcomes.collect::<Value>(),
    })
}
