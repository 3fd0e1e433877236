//! Write the result of a `qvmkit-check` as text, JSON, JUnit or HTML.
//!
//! ```no_run
//! use qvmkit_check::report::Checked;
//!
//! let saved = Checked::open("report.json")?; // or `Checked::from(report)`
//! std::fs::write("report.html", qvmkit_printer::html(&saved))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Whatever a module or a user has said stays plain text in each of them.

#![forbid(unsafe_code)]

mod html;
mod junit;
mod text;
mod words;

use qvmkit_check::Report;
use qvmkit_check::report::Checked;

use crate::text::Detail;

/// The report for a terminal, with ANSI colours. `anstream` takes them out where they are not wanted.
///
/// It leads with the verdict. A finding that did not decide that gets one line.
pub fn text(checked: &Checked) -> String {
    text::render(checked, Detail::Brief)
}

/// The same as [`text()`], with every finding in full, and what was and was not compared.
pub fn verbose_text(checked: &Checked) -> String {
    text::render(checked, Detail::Full)
}

/// Only what needs explaining in a report, for `qvm test`. It is empty, or starts with a new line.
#[doc(hidden)]
pub fn test_text(report: &Report, is_verbose: bool) -> String {
    text::render_test(report, if is_verbose { Detail::Full } else { Detail::Brief })
}

/// The report for scripts, which [`Checked::open`] reads back.
pub fn json(checked: &Checked) -> String {
    serde_json::to_string_pretty(checked).expect("a report has a JSON form") + "\n"
}

/// The report for a CI server.
pub fn junit(checked: &Checked) -> String {
    junit::render(checked)
}

/// The report as one web page, with plots. It shows the match too, if the check has
/// [kept that](qvmkit_check::Check::with_footage).
pub fn html(checked: &Checked) -> String {
    html::render(checked)
}
