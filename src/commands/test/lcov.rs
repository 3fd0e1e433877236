//! Line coverage in the format of lcov. A count is of the tests that came to a line.

use std::fmt;
use std::path::Path;

use qvmkit_check::{FileRun, LinesRun};
use qvmkit_text::Slashed;

use crate::terminal::Plain;

pub(super) const MARK: &str = "TN:qvm_test\n";

/// `top` is the folder that the paths count from.
pub(super) fn render(files: &LinesRun, top: &Path) -> String {
    let top = top.strip_prefix(".").unwrap_or(top);
    let record = |(path, file): (&std::sync::Arc<str>, _)| {
        let path = top.join(&**path).slashed();
        format!("{MARK}SF:{}\n{}end_of_record\n", Plain(&path), fmt::from_fn(|f| counts(f, file)))
    };
    files.iter().map(record).collect()
}

fn counts(f: &mut fmt::Formatter<'_>, FileRun { functions, lines }: &FileRun) -> fmt::Result {
    for (line, name) in functions.keys() {
        writeln!(f, "FN:{line},{}", Plain(name))?;
    }
    for ((_, name), tests) in functions {
        writeln!(f, "FNDA:{},{}", tests.len(), Plain(name))?;
    }
    let called = functions.values().filter(|tests| !tests.is_empty()).count();
    writeln!(f, "FNF:{}\nFNH:{called}", functions.len())?;
    for (line, tests) in lines {
        writeln!(f, "DA:{line},{}", tests.len())?;
    }
    let run = lines.values().filter(|tests| !tests.is_empty()).count();
    writeln!(f, "LF:{}\nLH:{run}", lines.len())
}
