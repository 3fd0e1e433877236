//! Flags that more than one of these commands has.

use std::env::VarError;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{ArgMatches, Command, FromArgMatches};
use qvmkit_compiler::{Diagnostics, Options};
use qvmkit_vm::Version;

#[derive(clap::Args)]
pub(super) struct Preprocessor {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = macro_flag)]
    define: Vec<String>,

    /// Remove a macro
    #[arg(short = 'U', value_name = "NAME", value_parser = macro_flag)]
    undefine: Vec<String>,

    /// Search a folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
}

impl InOrder<Preprocessor> {
    /// For a compiler that takes relative paths from `top`.
    pub(super) fn options(&self, top: &Path) -> Result<Options> {
        type Apply = fn(Options, &str) -> Options;
        let defines = self
            .numbered("define", &self.flags.define)
            .map(|flag| (flag, Options::define as Apply));
        let removals = self
            .numbered("undefine", &self.flags.undefine)
            .map(|flag| (flag, Options::undefine as Apply));
        let mut macros: Vec<_> = defines.chain(removals).collect();
        macros.sort_by_key(|((position, _), _)| *position);
        let mut options = macros
            .into_iter()
            .fold(Options::new(), |options, ((_, text), apply)| apply(options, text));
        for folder in &self.flags.include {
            options = match folder.is_dir() && !top.join(folder).is_dir() {
                true => options.include(std::path::absolute(folder)?),
                false => options.include(folder),
            };
        }
        Ok(source_date_epoch()?.into_iter().fold(options, Options::timestamp))
    }
}

fn macro_flag(text: &str) -> Result<String, &'static str> {
    match text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        true => Ok(text.to_owned()),
        false => Err("a macro's name starts with a letter or `_`"),
    }
}

fn source_date_epoch() -> Result<Option<i64>> {
    /// The end of the year 9999.
    const LATEST: i64 = 253_402_300_799;
    match std::env::var("SOURCE_DATE_EPOCH").as_deref().map(str::trim) {
        Ok("") | Err(VarError::NotPresent) => Ok(None),
        Ok(text) if let Ok(seconds @ 0..=LATEST) = text.parse() => Ok(Some(seconds)),
        _ => bail!("SOURCE_DATE_EPOCH must be a number of seconds since 1970"),
    }
}

#[derive(clap::Args)]
pub(super) struct Dialect {
    /// Give `long long` 64 bits, and not 32 as q3lcc does
    #[arg(long)]
    wide_long_long: bool,
}

impl Dialect {
    pub(super) fn apply(&self, options: Options) -> Options {
        if self.wide_long_long { options.wide_long_long() } else { options }
    }
}

#[derive(clap::Args)]
pub(super) struct Warnings {
    /// Show no warnings
    #[arg(short = 'w')]
    hidden: bool,
}

impl Warnings {
    pub(super) fn show(&self, warnings: &Diagnostics) {
        if !self.hidden {
            super::show(warnings);
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Format {
    /// Write the older file format, which the retail 1.32 engine needs; also spelled -vq3
    #[arg(long, alias = "vq3", overrides_with = "retail")]
    pub(super) retail: bool,
}

impl Format {
    pub(super) fn version(&self) -> Version {
        if self.retail { Version::V1 } else { Version::V2 }
    }
}

/// Flags whose order on the command line matters.
pub(crate) struct InOrder<T> {
    pub(super) flags: T,
    matches: ArgMatches,
}

impl<T> InOrder<T> {
    /// The `values` of the flag `id`, each with its position on the command line.
    pub(super) fn numbered<V: IntoIterator>(
        &self,
        id: &str,
        values: V,
    ) -> impl Iterator<Item = (usize, V::Item)> {
        self.matches.indices_of(id).into_iter().flatten().zip(values)
    }
}

impl<T: FromArgMatches> FromArgMatches for InOrder<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { flags: T::from_arg_matches(matches)?, matches: matches.clone() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl<T: clap::Args> clap::Args for InOrder<T> {
    fn augment_args(command: Command) -> Command {
        T::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::augment_args_for_update(command)
    }
}
