//! Writes the suite as a folder that a server can be pointed at.

use std::path::Path;

use anyhow::Result;
use qvmkit_conformance::Case;
use qvmkit_world::arena;

use super::json;
use super::results::Results;
use crate::output;
use crate::peer::DEFAULT_CONFIG;

pub(super) fn write(cases: &[Case], folder: &Path) -> Result<()> {
    for case in cases {
        // Engines take only one level of game folder.
        let game = folder.join(case.name().replace('/', "-"));
        output::write(&game.join("vm/qagame.qvm"), &case.module())?;
    }
    output::write(&folder.join("base/default.cfg"), DEFAULT_CONFIG.as_bytes())?;
    output::write(&folder.join(format!("base/maps/{}.bsp", arena::NAME)), arena::bsp())?;
    let list = json::render(&Results::gather(cases.to_vec(), Vec::new())?)?;
    output::write(&folder.join("cases.json"), list.as_bytes())?;
    output::write(&folder.join("README.txt"), include_bytes!("export.txt"))
}
