//! Finds the game folder that is meant when the folder around it is named.

use std::path::{Path, PathBuf};

use super::FileError;
use super::file::Problem;
use super::folder::{is_pack, names};

/// The game folders in the folder that a game is installed in. Any other path has none.
pub fn games_in(install: &Path) -> Vec<PathBuf> {
    if is_game_folder(install) {
        return Vec::new();
    }
    let paths = names(install).unwrap_or_default().into_iter().map(|name| install.join(name));
    paths.filter(|path| is_game_folder(path)).collect()
}

/// The folder itself or, if a game is installed in it, that of the base game.
pub(super) fn game_folder(path: &Path) -> Result<PathBuf, FileError> {
    let is_base = |game: &PathBuf| last_name(game).to_ascii_lowercase().starts_with("base");
    let mut games = games_in(path);
    if games.iter().any(is_base) {
        games.retain(is_base);
    }
    only_game(path, games)
}

/// The one game that is meant, or `install` itself if there is none.
pub fn only_game(install: &Path, mut games: Vec<PathBuf>) -> Result<PathBuf, FileError> {
    if games.len() > 1 {
        let games = games.iter().map(|game| last_name(game)).collect();
        return Err(Problem::SeveralGames { path: install.to_owned(), games }.into());
    }
    Ok(games.pop().unwrap_or_else(|| install.to_owned()))
}

fn last_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_game_folder(path: &Path) -> bool {
    names(path).unwrap_or_default().iter().any(|name| {
        let name = name.to_ascii_lowercase();
        is_pack(&name)
            || name.as_encoded_bytes().ends_with(b".qvm")
            || name == "vm"
            || name == "maps"
    })
}
