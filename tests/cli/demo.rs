//! `qvm demo`.

use std::fs;
use std::path::Path;

use qvmkit_testkit::{qvm, testdata, write};

fn assert_holds_a_copy(copy: &Path, original: &Path) {
    for entry in original.read_dir().unwrap().map(Result::unwrap) {
        let (copy, original) = (copy.join(entry.file_name()), entry.path());
        if original.is_dir() {
            assert_holds_a_copy(&copy, &original);
        } else {
            assert!(fs::read(&copy).ok() == fs::read(original).ok(), "{}", copy.display());
        }
    }
}

#[test]
fn the_fresh_pair_agrees_and_the_stale_cgame_is_caught() {
    let run = qvm!("demo").exits(0).prints("As expected");
    let (fresh, stale) = run.stdout.split_once("cgame is forgotten").unwrap();
    assert!(!fresh.contains("module-error"), "{fresh}");
    assert!(stale.contains("module-error") && stale.contains("trajectory type 6"), "{stale}");
}

#[test]
fn the_folder_gets_the_whole_mod_and_keeps_what_was_changed_in_it() {
    let scratch = tempfile::tempdir().unwrap();
    let dir = scratch.path().join("my rockets");
    qvm!("demo", dir).exits(0);
    assert_holds_a_copy(&dir, &testdata("rockets"));
    let built = fs::read(dir.join("vm/cgame.qvm")).unwrap();
    let rebuild = qvm!("build", dir).exits(0);
    assert!(!rebuild.stderr.contains("warning"), "{}", rebuild.stderr);
    assert!(fs::read(dir.join("vm/cgame.qvm")).unwrap() == built);

    let edited = write(dir.join("shared/movement.c"), "// mine");
    qvm!("demo", dir).exits(2).complains("movement.c exists and is not the demo's");
    assert_eq!(fs::read_to_string(edited).unwrap(), "// mine");
}
