//! Finds Debian's engine, OpenArena's data and OpenArena's source, or fails with the name of the
//! package that is missing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use qvmkit_testkit::Run;

const DATA: &str = "/usr/share/games/openarena/baseoa";

/// A file of each data package.
const DATA_PACKAGES: [(&str, &str); 8] = [
    ("pak0.pk3", "openarena-data"),
    ("pak1-maps.pk3", "openarena-081-maps"),
    ("pak2-players.pk3", "openarena-081-players"),
    ("pak2-players-mature.pk3", "openarena-081-players-mature"),
    ("pak4-textures.pk3", "openarena-081-textures"),
    ("pak6-misc.pk3", "openarena-081-misc"),
    ("pak6-patch085.pk3", "openarena-085-data"),
    ("pak6-patch088.pk3", "openarena-088-data"),
];

/// Debian's dedicated server.
pub(crate) fn engine() -> &'static Path {
    installed(Path::new("/usr/lib/ioquake3/ioq3ded"), "ioquake3-server")
}

/// OpenArena's `baseoa` folder.
pub(crate) fn data() -> &'static Path {
    for (file, package) in DATA_PACKAGES {
        installed(&Path::new(DATA).join(file), package);
    }
    Path::new(DATA)
}

/// OpenArena 0.8.8's source tree, which holds `code/`. It is shared: change only a copy.
///
/// It is fetched on first use, unless `OPENARENA_SOURCE` names it.
pub(crate) fn source() -> &'static Path {
    static SOURCE: LazyLock<Result<PathBuf, String>> = LazyLock::new(fetch_source);
    SOURCE
        .as_ref()
        .unwrap_or_else(|why| panic!("Debian's source package openarena cannot be had: {why}"))
}

fn fetch_source() -> Result<PathBuf, String> {
    if let Some(given) = std::env::var_os("OPENARENA_SOURCE") {
        return Ok(given.into());
    }
    let tree = Path::new(env!("CARGO_TARGET_TMPDIR")).join("openarena");
    if tree.exists() {
        return Ok(tree);
    }
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/fetch-openarena-source");
    let run = Run::of(Command::new(script).arg(&tree));
    if run.status == Some(0) { Ok(tree) } else { Err(run.stderr) }
}

/// Passes on a path that a Debian package provides.
pub(crate) fn installed<'a>(path: &'a Path, package: &str) -> &'a Path {
    assert!(path.exists(), "{} is missing: install Debian's package {package}", path.display());
    path
}
