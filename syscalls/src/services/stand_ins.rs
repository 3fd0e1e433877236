//! The few files without which a stock cgame will not start, for when no game data has them.

use crate::files::Name;

/// Mods add animations of their own, so there are rows to spare.
const ANIMATION_ROWS: usize = 256;

pub(super) fn stand_in(name: &Name) -> Option<Vec<u8>> {
    if name.as_str() == "ui/hud.txt" {
        return Some(b"{ }\n".to_vec());
    }
    let (_, file) = name.as_str().strip_prefix("models/players/")?.rsplit_once('/')?;
    if file == "animation.cfg" {
        return Some(b"0 1 0 10\n".repeat(ANIMATION_ROWS));
    }
    // Only the renderer would read these; cgame asks whether they exist.
    let is_looks = file.ends_with(".skin") || (file.starts_with("icon_") && file.ends_with(".tga"));
    is_looks.then(|| b"\n".to_vec())
}
