//! Rewrites what people and Makefiles type into what clap can parse.

use std::ffi::OsString;
use std::path::Path;

pub(crate) fn normalise(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let args = with_implied_command(args.collect());
    let is_cc = args.get(1).is_some_and(|command| command == "cc");
    let mut words = args.into_iter().peekable();
    let mut normal = Vec::new();
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("--") => normal.extend([word].into_iter().chain(&mut words)),
            Some("-vq3") => normal.push("--retail".into()),
            // These two flags' values may be left out, so what follows may be the command's own path.
            Some("--pk3") if let Some(path) = words.next_if(|next| is_pk3(next.as_ref())) => {
                normal.push(["--pk3=".into(), path].into_iter().collect())
            }
            Some("--trace") if words.peek().is_some_and(|next| is_path(next.as_ref())) => {
                normal.push("--trace=".into())
            }
            Some(flag) if is_cc && is_idle_lcc_flag(flag) => {}
            _ => normal.push(word),
        }
    }
    normal
}

/// Called `q3lcc`, `lcc` or `q3asm`, the program acts as that tool.
fn with_implied_command(mut args: Vec<OsString>) -> Vec<OsString> {
    let program = args.first().and_then(|path| Path::new(path).file_stem()).unwrap_or_default();
    let command: &[&str] = match program.to_ascii_lowercase().to_str() {
        Some("q3lcc" | "lcc") => &["qvm", "cc", "-S"],
        Some("q3asm") => &["qvm", "asm"],
        _ => return args,
    };
    args.splice(..1, command.iter().map(OsString::from));
    args
}

fn is_pk3(word: &Path) -> bool {
    word.extension().is_some_and(|end| end.eq_ignore_ascii_case("pk3"))
}

fn is_path(word: &Path) -> bool {
    word.exists() || word.extension().is_some()
}

/// Flags that choose lcc's target, its warnings or its optimisation, or ask for line numbers.
fn is_idle_lcc_flag(flag: &str) -> bool {
    ["-W", "-O", "-g", "-std=", "-target=", "-tempdir=", "-lccdir="]
        .iter()
        .any(|start| flag.starts_with(start))
        || matches!(flag, "-A" | "-N" | "-v")
}
