//! Rewrites what people and Makefiles type into what clap can parse.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};
use qvmkit_text::Slashed;

pub(crate) fn normalise(args: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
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
            Some("-target") if is_cc => {
                let target = words.next().unwrap_or_default();
                from_lcc(&format!("-Wf-target={}", target.slashed()))?;
            }
            Some("-MF" | "-MT" | "-MQ") if is_cc => _ = words.next(),
            Some(flag) if is_cc => normal.extend(from_lcc(flag)?.map(OsString::from)),
            _ => normal.push(word),
        }
    }
    Ok(normal)
}

/// Called `q3lcc`, `lcc` or `q3asm`, the program acts as that tool.
fn with_implied_command(mut args: Vec<OsString>) -> Vec<OsString> {
    let program = args.first().and_then(|path| Path::new(path).file_stem()).unwrap_or_default();
    let command: &[&str] = match program.to_ascii_lowercase().to_str() {
        Some("lcc") => &["qvm", "cc", "-S", "--retail", "--lenient-errors"],
        // Only id's own scripts have to name the target.
        Some("q3lcc") if args.contains(&"-Wf-target=bytecode".into()) => {
            &["qvm", "cc", "-S", "--retail"]
        }
        Some("q3lcc") => &["qvm", "cc", "-S"],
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

/// What an argument of lcc's means to `qvm cc`; `None` if it changes no code.
///
/// lcc hands what follows `-Wp` to its preprocessor, and what follows `-Wf` to its compiler.
fn from_lcc(word: &str) -> Result<Option<&str>> {
    /// They choose warnings or optimisation, ask for line numbers, or say where lcc's parts are.
    /// The last row is gcc's, which Makefiles give to lcc too and lcc passes over.
    const IDLE: &str = "-W -O -g -target= -tempdir= -lccdir= \
                        -std= -ansi -pedantic -pipe -f -m -MD -MMD -MP";
    /// The compiler's settings that would change the code, each with the value that it has here.
    const SETTINGS: [(&str, &str); 7] = [
        ("target", "bytecode"),
        ("little_endian", "0"),
        ("left_to_right", "1"),
        ("mulops_calls", "0"),
        ("wants_argb", "0"),
        ("wants_callb", "0"),
        ("wants_dag", "0"),
    ];
    let changes_code = |name: &str, value: &str| {
        name.ends_with("metric")
            || SETTINGS.iter().any(|&(known, ours)| known == name && ours != value)
    };
    Ok(match word.split_at_checked(3) {
        Some(("-Wp", flag)) if ["-D", "-U", "-I"].iter().any(|start| flag.starts_with(start)) => {
            Some(flag)
        }
        Some(("-Wf", "-unsigned_char=0")) => Some("--signed-char"),
        Some(("-Wf", flag)) if flag.starts_with("-unsigned_char=") => Some("--unsigned-char"),
        Some(("-Wf", flag))
            if let Some((name, value)) = flag.trim_start_matches('-').split_once('=')
                && changes_code(name, value) =>
        {
            bail!("{word} is not supported: it would change the code")
        }
        // The first lists dependencies in place of compiling, and the second tests for null pointers.
        Some(("-Wp", "-M") | ("-Wf", "-n")) => bail!("{word} is not supported"),
        _ if IDLE.split(' ').any(|start| word.starts_with(start)) => None,
        _ => Some(word).filter(|word| !matches!(*word, "-A" | "-N" | "-v")),
    })
}
