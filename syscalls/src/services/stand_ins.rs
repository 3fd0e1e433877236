//! The few files without which a mod will not start, for when no game data has them.
//!
//! A player's files are known by their names alone, as mods keep them in folders of their own. Every
//! module gets the same ones: a game may time its moves by the animations that cgame plays.

use crate::files::Name;

/// Mods add animations of their own, so there are rows to spare.
const ANIMATION_ROWS: usize = 256;

pub(super) fn stand_in(name: &Name) -> Option<Vec<u8>> {
    if name.as_str() == "ui/hud.txt" {
        return Some(b"{ }\n".to_vec());
    }
    let (_, file) = name.as_str().rsplit_once('/')?;
    match file.rsplit_once('.')? {
        (stem, "cfg") if stem.contains("animation") => Some(b"0 1 0 10\n".repeat(ANIMATION_ROWS)),
        // Only the renderer would read these; a module asks whether they exist.
        (_, "skin") => Some(b"\n".to_vec()),
        (stem, "tga" | "jpg" | "png") if stem.starts_with("icon_") => Some(b"\n".to_vec()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_players_files_are_found_in_any_folder_and_nothing_else_is() {
        let exists = |name| stand_in(&Name::new(name).unwrap()).is_some();
        assert!(exists("models/players/sarge/animation.cfg"));
        assert!(exists("Models/Heroes/Ann/Animation_Red.cfg"));
        assert!(exists("classes/medic/upper_blue.skin"));
        assert!(exists("classes/medic/icon_blue.png"));
        for name in ["animation.cfg", "configs/server.cfg", "levelshots/hall.tga", "a/lower.md3"] {
            assert!(!exists(name), "{name}");
        }
    }
}
