//! q3asm's `.q3asm` files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use qvmkit_text::decode;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::files::{Files, Loader, portable_path};
use crate::source::{END_OF_DOS_FILE, Site, SourceFile};

/// The contents of a `.q3asm` file: the files of a module, and where it goes.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct LinkList {
    pub(super) entries: Vec<(PathBuf, Site)>,
    output: Option<PathBuf>,
}

impl LinkList {
    /// Reads a list. Its extension may be left out.
    pub fn read(files: &dyn Files, path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let mut path = portable_path(path);
        if path.extension().is_none() {
            path.set_extension("q3asm");
        }
        Ok(Self::parse(&Loader::new(files).require(&path)?)?)
    }

    /// The names that it lists, which usually have no extension.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|(path, _)| path.as_path())
    }

    /// What its last `-o` says.
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    pub(super) fn parse(file: &Arc<SourceFile>) -> Result<Self, Diagnostic> {
        let (mut list, mut at) = (Self::default(), 0);
        let fault = |message: &str, site| Err(Diagnostic::unreadable(message).at(site));
        while let Some((word, site)) = next_word(file, &mut at) {
            match word.as_str() {
                "-o" => match next_word(file, &mut at) {
                    Some((name, _)) => list.output = Some(portable_path(name)),
                    None => return fault("expected a file name after `-o`", site),
                },
                _ if word.starts_with('-') => {
                    return fault("the only option in a list is `-o`", site);
                }
                _ if word.contains(char::is_control) => {
                    return fault("this is not a list of files", site);
                }
                _ => list.entries.push((portable_path(word), site)),
            }
        }
        Ok(list)
    }
}

/// The next word, or text in quotes, passing over comments.
fn next_word(file: &Arc<SourceFile>, at: &mut usize) -> Option<(String, Site)> {
    let is_blank = |byte: u8| byte.is_ascii_whitespace() || byte == END_OF_DOS_FILE;
    loop {
        let (start, rest) = (*at, file.text().get(*at..)?);
        let until = |from: usize, ends: &dyn Fn(u8) -> bool| {
            from + rest[from..].iter().take_while(|&&b| !ends(b)).count()
        };
        let word = match rest {
            [] => return None,
            [b'/', b'/', ..] => {
                *at += until(0, &|byte| byte == b'\n');
                continue;
            }
            [first, ..] if is_blank(*first) => {
                *at += 1;
                continue;
            }
            [b'"', ..] => 1..until(1, &|byte| matches!(byte, b'"' | b'\n')),
            _ => 0..until(0, &is_blank),
        };
        *at += word.end + 1;
        return Some((
            decode(&rest[word.clone()]).into(),
            Site::new(file, start + word.start..start + word.end),
        ));
    }
}
