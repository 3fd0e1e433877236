//! The way that the server takes the player through each scene.

use std::collections::BTreeMap;

use super::Think;
use crate::report::Route;

#[derive(Default)]
pub(super) struct Routes {
    current: Option<(usize, String)>,
    routes: BTreeMap<usize, Route>,
}

impl Routes {
    pub(super) fn enter(&mut self, name: &str, index: Option<usize>) {
        self.current = index.map(|index| (index, name.to_owned()));
    }

    pub(super) fn follow(&mut self, think: &Think) {
        if let Some((index, name)) = &self.current {
            let start = || Route::new(name.clone(), think.before.origin);
            let route = self.routes.entry(*index).or_insert_with(start);
            route.extend(think.after.origin, think.after.velocity);
        }
    }

    pub(super) fn take(&mut self) -> BTreeMap<usize, Route> {
        std::mem::take(&mut self.routes)
    }
}
