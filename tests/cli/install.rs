//! What installing from the repository relies on. `.ci/try-install` tries the packaged crates.

use std::fs;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

/// Otherwise `cargo install --git URL` asks which package is meant.
#[test]
fn only_one_package_in_sight_has_a_binary() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let in_sight = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target")
    };
    let has_binary = |folder: &Path| {
        fs::read_to_string(folder.join("Cargo.toml")).is_ok_and(|manifest| {
            manifest.contains("[[bin]]")
                || ["src/main.rs", "src/bin"].iter().any(|path| folder.join(path).exists())
        })
    };
    let entries = WalkDir::new(root).into_iter().filter_entry(in_sight).flatten();
    let packages: Vec<_> =
        entries.map(DirEntry::into_path).filter(|path| has_binary(path)).collect();
    assert_eq!(packages, [root]);
}
