//! Every small change that can be made to a stretch of C.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, fs};

use anyhow::Context;
use regex::bytes::Regex;

/// Comments, strings and names are matched only so that nothing inside them is.
const TOKEN: &str = r#"(?s-u)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|#include[^\n]*|case\s+\w+|[A-Za-z_]\w*|\d[\w.]*|->|\+\+|--|<<|>>|&&|\|\||[-+*/<>=!]=|[-+*/<>!]"#;

const OPERATORS: [(&str, &str); 17] = [
    ("+", "-"),
    ("-", "+"),
    ("*", "/"),
    ("/", "*"),
    ("+=", "-="),
    ("-=", "+="),
    ("*=", "/="),
    ("/=", "*="),
    ("<", ">="),
    ("<=", ">"),
    (">", "<="),
    (">=", "<"),
    ("==", "!="),
    ("!=", "=="),
    ("&&", "||"),
    ("||", "&&"),
    ("!", ""),
];

/// Some lines of a file.
#[derive(Clone)]
pub(crate) struct Region {
    file: PathBuf,
    lines: RangeInclusive<usize>,
}

pub(crate) struct Mutant {
    file: PathBuf,
    original: Arc<[u8]>,
    line: usize,
    span: Range<usize>,
    replacement: String,
}

impl FromStr for Region {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let split =
            text.rsplit_once(':').and_then(|(file, lines)| Some((file, lines.split_once('-')?)));
        Ok(match split {
            Some((file, (first, last))) => {
                Self { file: file.into(), lines: first.parse()?..=last.parse()? }
            }
            None => Self { file: text.into(), lines: 1..=usize::MAX },
        })
    }
}

impl Region {
    pub(crate) fn mutants(&self, root: &Path) -> anyhow::Result<Vec<Mutant>> {
        let path = root.join(&self.file);
        let text = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let original: Arc<[u8]> = text.into();
        let (mut line, mut counted) = (1, 0);
        let mut mutants = Vec::new();
        for token in Regex::new(TOKEN)?.find_iter(&original) {
            line += original[counted..token.start()].iter().filter(|&&byte| byte == b'\n').count();
            counted = token.start();
            if let Some(replacement) = str::from_utf8(token.as_bytes()).ok().and_then(replacement)
                && self.lines.contains(&line)
            {
                let (file, original, span) = (self.file.clone(), original.clone(), token.range());
                mutants.push(Mutant { file, original, line, span, replacement });
            }
        }
        Ok(mutants)
    }
}

/// A constant grows by a tenth, or by 1 if it is small; an operator becomes its opposite; a case
/// is no longer chosen.
fn replacement(token: &str) -> Option<String> {
    if token.starts_with("case") && token.contains(char::is_whitespace) {
        Some("case 32000".to_owned())
    } else if let Ok(whole) = token.parse::<u32>() {
        Some((whole + (whole / 10).max(1)).to_string())
    } else if token.starts_with(|c: char| c.is_ascii_digit()) {
        let real: f64 = token.trim_end_matches('f').parse().ok()?;
        Some(format!("{:?}", if real == 0.0 { 1.0 } else { (real * 1.1) as f32 }))
    } else {
        OPERATORS.iter().find(|(from, _)| *from == token).map(|(_, to)| (*to).to_owned())
    }
}

impl Mutant {
    pub(crate) fn file(&self) -> &Path {
        &self.file
    }

    /// The whole file, with the change.
    pub(crate) fn text(&self) -> Vec<u8> {
        let Self { original, span, replacement, .. } = self;
        [&original[..span.start], replacement.as_bytes(), &original[span.end..]].concat()
    }
}

impl fmt::Display for Mutant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let was = self.original[self.span.clone()].escape_ascii();
        write!(f, "{}:{}: `{was}` -> `{}`", self.file.display(), self.line, self.replacement)
    }
}
