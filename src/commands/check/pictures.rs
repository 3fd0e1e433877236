//! The files in which a match can be watched: a web page and a demo.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use qvmkit_check::Check;
use qvmkit_check::report::Checked;
use qvmkit_text::Slashed;
use qvmkit_world::arena;

use crate::demos::{self, Protocol};
use crate::{output, terminal};

/// What stands near the start of every page that we write, and of no other.
const HTML_MARK: &str = "<title>qvm check: ";

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct PictureOptions {
    /// Also write a web page that shows the match, in one file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Also write the match as a demo, and the arena's map with it
    #[arg(long, value_name = "FILE.dm_68", value_parser = demo_path)]
    record: Option<PathBuf>,
}

fn demo_path(text: &str) -> Result<PathBuf, &'static str> {
    match Protocol::of(text.as_ref()) {
        Protocol::Known(_) => Ok(text.into()),
        _ => Err("clients know a demo by its name: end it in .dm_68, or in .dm_71 for OpenArena"),
    }
}

impl PictureOptions {
    pub(crate) fn are_wanted(&self) -> bool {
        self.html.is_some() || self.record.is_some()
    }

    pub(crate) fn apply(&self, check: Check) -> Check {
        if self.are_wanted() { check.with_footage() } else { check }
    }

    /// Removes the page of an earlier run.
    pub(crate) fn withdraw(&self) -> Result<()> {
        self.html.iter().try_for_each(|path| output::withdraw(path, HTML_MARK))
    }

    pub(crate) fn files(&self, checked: &Checked) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let page = |path: &PathBuf| (path.clone(), qvmkit_printer::html(checked).into());
        let demo = self.record.as_ref().map(|path| recording(path, checked)).transpose()?;
        Ok(self.html.iter().map(page).chain(demo.into_iter().flatten()).collect())
    }
}

fn recording(path: &Path, checked: &Checked) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let Some((footage, finding)) = checked.deciding_report().and_then(|one| one.highlight()) else {
        terminal::warning(format_args!("{} is not written: no player got in", path.slashed()));
        return Ok(Vec::new());
    };
    if let Some(finding) = finding {
        terminal::note(format_args!("{} shows the scenario of {}", path.slashed(), finding.id));
    }
    let mut files = vec![(path.to_owned(), footage.demo.clone())];
    if let Some(bytes) = footage.level.visible_arena() {
        let map = demos::map_beside(path, arena::NAME);
        let is_free = !map.exists() || output::is_ours(&map, arena::TITLE);
        ensure!(is_free, "{} is another map than ours: record elsewhere", map.slashed());
        files.push((map, bytes));
    }
    Ok(files)
}
