//! What a compiler remembers from one build to the next.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::unit::Unit;
use crate::c::{FrontEnd, Options};

/// How many results are kept for one file, so that going back and forth between edits is quick.
const KEPT_VERSIONS: usize = 4;

/// The results for each file and its options, most recently used first.
type Units = HashMap<(PathBuf, Options), Vec<Arc<Unit>>>;

#[derive(Default)]
pub(super) struct Cache(Mutex<Units>);

impl Cache {
    /// Compiles a file, unless that would give what it gave before.
    pub(super) fn unit(
        &self,
        front_end: &FrontEnd<'_>,
        path: &Path,
        options: &Options,
    ) -> Arc<Unit> {
        let key = (path.to_owned(), options.clone());
        let earlier = self.lock().get(&key).cloned().unwrap_or_default();
        let current = earlier.into_iter().find(|unit| unit.is_current(&front_end.loader));
        let unit = current.unwrap_or_else(|| Unit::compile(front_end, path, options).into());
        if unit.is_reusable() {
            let mut units = self.lock();
            let kept = units.entry(key).or_default();
            kept.retain(|other| !Arc::ptr_eq(other, &unit));
            kept.insert(0, Arc::clone(&unit));
            kept.truncate(KEPT_VERSIONS);
        }
        unit
    }

    fn lock(&self) -> MutexGuard<'_, Units> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
