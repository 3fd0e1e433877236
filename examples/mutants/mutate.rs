//! Every small change that can be made to a stretch of C.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, fs};

use anyhow::Context;
use regex::bytes::{Match, Regex};

use crate::lists::{List, Shape, lists};

const TOKEN: &str = r#"(?s-u)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])+'|#[ \t]*(?:include|if|el|endif)[^\n]*|case\s+\w+|[A-Za-z_]\w*|\d[\w.]*|->|\+\+|--|<<|>>|&&|\|\||[-+*/<>=!]=|[-+*/<>!=,;(){}]"#;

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

/// What a mutant changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Site {
    Code,
    Table,
    /// An enum or a struct, or anything else in a header.
    Name,
}

pub(crate) struct Mutant {
    pub(crate) site: Site,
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
        let pattern = Regex::new(TOKEN)?;
        let is_code =
            |token: &Match<'_>| !matches!(token.as_bytes(), [b'#', ..] | [b'/', b'/' | b'*', ..]);
        let tokens = Vec::from_iter(pattern.find_iter(&original).filter(is_code));
        let lists = lists(&tokens);

        let site = |at: usize| match lists.iter().find(|list| list.holds(at)) {
            Some(List { shape: Shape::Table, .. }) => Site::Table,
            None if self.file.extension().is_some_and(|kind| kind == "c") => Site::Code,
            _ => Site::Name,
        };
        let of_tokens = tokens.iter().filter_map(|token| {
            let text = str::from_utf8(token.as_bytes()).ok()?;
            Some((token.range(), replacement(text, site(token.start()))?))
        });
        let of_lists = lists.iter().flat_map(|list| rearrangements(list, &original));
        let mutant = |(span, replacement): (Range<usize>, String)| {
            let line = original[..span.start].split(|&byte| byte == b'\n').count();
            let (file, original) = (self.file.clone(), original.clone());
            Mutant { site: site(span.start), file, original, line, span, replacement }
        };
        let mutants = of_tokens.chain(of_lists).map(mutant);
        Ok(mutants.filter(|mutant| self.lines.contains(&mutant.line)).collect())
    }
}

/// Something is inserted before each element, and each changes places with the next.
fn rearrangements(list: &List, file: &[u8]) -> Vec<(Range<usize>, String)> {
    let text = |bytes: Range<usize>| String::from_utf8_lossy(&file[bytes]);
    let insertions = list.elements.iter().map(|element| {
        let old = text(element.clone());
        let new = match list.shape {
            Shape::Enum => format!("MUTANT, {old}"),
            Shape::Struct => format!("int mutant; {old}"),
            Shape::Table => format!("{old}, {old}"),
        };
        (element.clone(), new)
    });
    let swaps = list
        .elements
        .array_windows()
        .map(|[a, b]| (a.start..b.end, [b.clone(), a.end..b.start, a.clone()].map(text).concat()));
    insertions.chain(swaps).collect()
}

/// A constant grows by a tenth, or by 1 if it is small; an operator becomes its opposite; a case
/// is no longer chosen; a flag moves up a bit; a string in a table gains a letter.
fn replacement(token: &str, site: Site) -> Option<String> {
    if let Some(rest) = token.strip_prefix('"') {
        (site == Site::Table).then(|| format!("\"x{rest}"))
    } else if let Some(digits) = token.strip_prefix("0x") {
        Some(format!("{:#x}", u32::from_str_radix(digits, 16).ok()?.rotate_left(1).max(1)))
    } else if token.starts_with("case") && token.contains(char::is_whitespace) {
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
        const LONGEST: usize = 48;
        let brief = |text: &str| {
            let words = Vec::from_iter(text.split_whitespace()).join(" ");
            String::from_iter(words.chars().take(LONGEST))
        };
        let was = brief(&String::from_utf8_lossy(&self.original[self.span.clone()]));
        write!(
            f,
            "{}:{}: `{was}` -> `{}`",
            self.file.display(),
            self.line,
            brief(&self.replacement)
        )
    }
}
