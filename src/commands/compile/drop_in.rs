//! Command lines that were written for q3lcc and q3asm.

use std::ffi::OsString;
use std::path::Path;

/// Rewrites a command line into one that clap can parse. Called `q3lcc`, `lcc` or `q3asm`, the
/// program acts as that tool.
pub(crate) fn translate(mut args: Vec<OsString>) -> Vec<OsString> {
    let program = args.first().and_then(|path| Path::new(path).file_stem()).unwrap_or_default();
    let command: &[&str] = match program.to_ascii_lowercase().to_str() {
        Some("q3lcc" | "lcc") => &["qvm", "cc", "-S"],
        Some("q3asm") => &["qvm", "asm"],
        _ => &[],
    };
    args.splice(..command.len().min(1), command.iter().map(OsString::from));
    let Some(command @ ("cc" | "asm" | "build")) = args.get(1).and_then(|word| word.to_str())
    else {
        return args;
    };
    let is_cc = command == "cc";
    let mut words = args.into_iter().peekable();
    let mut translated = Vec::new();
    while let Some(word) = words.next() {
        let is_pk3 = |next: &OsString| {
            Path::new(next).extension().is_some_and(|end| end.eq_ignore_ascii_case("pk3"))
        };
        match word.to_str() {
            Some("--") => translated.extend([word].into_iter().chain(&mut words)),
            Some("-vq3") => translated.push("--retail".into()),
            Some("--pk3") if let Some(path) = words.next_if(is_pk3) => {
                translated.push(["--pk3=".into(), path].into_iter().collect())
            }
            Some(flag) if is_cc && has_no_effect(flag) => {}
            _ => translated.push(word),
        }
    }
    translated
}

/// Flags that choose lcc's target, its warnings or its optimisation, or ask for line numbers.
fn has_no_effect(flag: &str) -> bool {
    ["-W", "-O", "-g", "-std=", "-target=", "-tempdir=", "-lccdir="]
        .iter()
        .any(|start| flag.starts_with(start))
        || matches!(flag, "-A" | "-N" | "-v")
}
