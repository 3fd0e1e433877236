//! What the name of a demo says, and where its map lies.

use std::path::{Path, PathBuf};

pub(crate) enum Protocol {
    /// These have the same bytes.
    Known(u8),
    /// The extension of a demo in another format.
    Other(String),
    Unnamed,
}

impl Protocol {
    pub(crate) fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.strip_prefix("dm_").and_then(|number| number.parse().ok()) {
            Some(number @ 66..=71) => Self::Known(number),
            None if extension != "dm3" => Self::Unnamed,
            _ => Self::Other(extension),
        }
    }
}

/// In the same folder; but for a demo that lies where engines look, it is where they look for maps.
pub(crate) fn map_beside(demo: &Path, name: &str) -> PathBuf {
    let folder = demo.parent().unwrap_or(demo);
    let is_installed = folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("demos"));
    let folder = if is_installed { folder.with_file_name("maps") } else { folder.to_owned() };
    folder.join(format!("{name}.bsp"))
}
