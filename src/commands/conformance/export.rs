//! Writes the suite as a folder that a server can be pointed at.

use std::path::Path;

use anyhow::Result;
use qvmkit_conformance::Case;
use qvmkit_conformance::peer::DEFAULT_CONFIG;
use qvmkit_world::arena;

use super::json;
use super::results::Results;
use crate::output;

pub(super) fn write(cases: &[Case], folder: &Path) -> Result<()> {
    let list = json::render(&Results::gather(cases.to_vec(), Vec::new())?);
    let mut files = vec![
        (folder.join("README.txt"), include_bytes!("export.txt").to_vec()),
        (folder.join("cases.json"), output::json(&list)?),
        (folder.join("base/default.cfg"), DEFAULT_CONFIG.into()),
        (folder.join(format!("base/maps/{}.bsp", arena::NAME)), arena::bsp().to_vec()),
    ];
    for case in cases {
        // Engines take only one level of game folder.
        let game = folder.join(case.name().replace('/', "-"));
        files.push((game.join("vm/qagame.qvm"), case.module()));
    }
    output::write_all(&files)
}
