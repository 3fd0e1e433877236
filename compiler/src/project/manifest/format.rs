//! The keys of `qvm.toml`, and what is said of a file that does not fit them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use qvmkit_text::decode;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::diagnostic::{Diagnostic, did_you_mean};
use crate::source::{Site, SourceFile};

/// The newest version of the format. A file that names none is of version 1.
const VERSION: i64 = 1;

pub(super) const BACKSLASH_HELP: &str =
    "between double quotes a backslash starts an escape; write paths with `/`";

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<i64>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Manifest {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    pub(super) defines: Vec<String>,
    pub(super) include: Vec<Spanned<String>>,
    pub(super) out: Option<Spanned<String>>,
    pub(super) retail: Option<bool>,
    pub(super) variant: Option<String>,
    pub(super) wide_long_long: bool,
    pub(super) assets: Option<Vec<Spanned<String>>>,
    pub(super) modules: BTreeMap<Spanned<String>, Module>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as `[modules.qagame]`")]
pub(super) struct Module {
    pub(super) sources: Option<Vec<Spanned<String>>>,
    pub(super) exclude: Vec<Spanned<String>>,
    pub(super) defines: Vec<String>,
    pub(super) include: Vec<Spanned<String>>,
}

/// The text of a manifest, in UTF-8.
pub(super) struct Document(Arc<SourceFile>);

impl Document {
    pub(super) fn new(file: &SourceFile) -> Self {
        Self(SourceFile::new(file.path(), decode(file.text()).as_bytes()).into())
    }

    pub(super) fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::unreadable(message).at(Site::new(&self.0, range))
    }

    pub(super) fn parse(&self) -> Result<Manifest, Diagnostic> {
        let text = decode(self.0.text());
        // The version comes first, since the keys of another may mean anything.
        match toml::from_str::<Versioned>(&text).map_err(|error| self.explain(&error))?.version {
            Some(version) if *version.get_ref() != VERSION => {
                let message = format!(
                    "this is version {version} of the format; this qvm reads version {VERSION}"
                );
                let help = (*version.get_ref() > VERSION).then_some("install a newer qvm");
                Err(self.error(version.span(), message).maybe_help(help))
            }
            _ => toml::from_str(&text).map_err(|error| self.explain(&error)),
        }
    }

    /// serde says "unknown field `x`, expected one of `a`, `b`".
    fn explain(&self, error: &toml::de::Error) -> Diagnostic {
        let (message, range) = (error.message(), error.span().unwrap_or_default());
        let mut quoted = message.split('`').skip(1).step_by(2);
        if let Some(key) = quoted.next().filter(|_| message.starts_with("unknown field")) {
            let all = format!("the keys here are {}", Vec::from_iter(quoted.clone()).join(", "));
            let help = did_you_mean(key, quoted).unwrap_or(all);
            return self.error(range, format!("unknown key `{key}`")).help(help);
        }
        let (before, after) = self.0.text().split_at(range.start);
        let help = if before.ends_with(b"\\") || message.contains("unicode") {
            Some(BACKSLASH_HELP)
        } else {
            let is_odd_blank = |c: char| c.is_whitespace() && !c.is_ascii();
            let help =
                "this is not a plain space, as happens in text from a web page; type it again";
            decode(after).starts_with(is_odd_blank).then_some(help)
        };
        self.error(range, message).maybe_help(help)
    }
}
