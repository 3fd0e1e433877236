//! Writing a result loses nothing and leaves nothing stale.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Stdio;

use qvmkit_testkit::{Run, command, copy_tree, qvm, testdata, write, write_pk3};
use tempfile::tempdir;

use crate::check::changes::{ACCEL, NO_HALF, tree};

fn packed(pk3: &Path, name: &str) -> Vec<u8> {
    let (mut archive, mut bytes) =
        (zip::ZipArchive::new(fs::File::open(pk3).unwrap()).unwrap(), Vec::new());
    archive.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let (stale, scratch) = (tree().build(&[ACCEL], &[NO_HALF]), tempdir().unwrap());
    let faulty = testdata("released/0.1.0/stored.qvm");
    let graph = scratch.path().join("graph.svg");
    let [stale, faulty, graph] = [stale.path(), &faulty, &graph].map(|path| path.to_str().unwrap());
    let runs: [(&[&str], i32); 6] = [
        (&["check", stale, "--trace=Cvar"], 1),
        (&["check", stale, "--json"], 1),
        (&["run", faulty], 1),
        (&["run", faulty, "--profile", graph], 1),
        (&["disasm", faulty], 0),
        (&["demo"], 0),
    ];
    for (args, status) in runs {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut qvm = command();
        qvm.args(args).stdout(Stdio::from(writer.try_clone().unwrap())).stderr(writer);
        assert_eq!(qvm.status().unwrap().code(), Some(status), "{args:?}");
    }
}

#[test]
fn no_earlier_report_outlasts_a_run_that_fails() {
    let scratch = tempdir().unwrap();
    let (top, sources) = (scratch.path(), scratch.path().join("mod"));
    copy_tree(&testdata("rockets"), &sources);
    let [junit, html] = ["r.xml", "r.html"].map(|name| top.join(name));
    let reporting = |args: &[&str]| {
        let mut qvm = command();
        Run::of(qvm.current_dir(top).args(args).args(["--junit", "r.xml", "--html", "r.html"]))
    };
    let failures: [(&[&str], i32); 3] = [
        (&["check", "nowhere"], 2),
        (&["build", "mod", "--check", "-D", "vmMain=0"], 1),
        (&["build", "mod", "--check", "--pk3=mod/qvm.toml/a.pk3"], 2),
    ];
    for (args, status) in failures {
        reporting(&["build", "mod", "--check"]).exits(0);
        assert!(junit.exists() && html.exists());
        reporting(args).exits(status);
        assert!(!junit.exists() && !html.exists(), "{args:?}");
    }
    qvm!("conformance", "opcode/load1", "--junit", junit).exits(0);
    qvm!("conformance", "no such case", "--junit", junit).exits(2);
    assert!(!junit.exists());

    // Someone who takes --html for a switch has named a file of their own.
    let precious = write(&html, "not a report");
    reporting(&["check", "nowhere"]).exits(2);
    assert!(precious.exists());
}

#[test]
fn a_pk3_keeps_its_other_files_and_is_written_only_if_the_check_passes() {
    let scratch = tempdir().unwrap();
    let (out, files) = (scratch.path(), [("VM\\QAGAME.QVM", &b"old"[..]), ("gfx/a.tga", b"mine")]);
    let pk3 = write_pk3(out.join("z-rockets.pk3"), &files);
    let before = fs::read(&pk3).unwrap();
    let build = |more: &[&str]| {
        let mut qvm = command();
        Run::of(qvm.arg("build").arg(testdata("rockets")).arg("-o").arg(out).args(more))
    };
    build(&["--pk3", "--check", "-D", "trap_LinkEntity=trap_Error"]).exits(1);
    assert_eq!(fs::read(&pk3).unwrap(), before);

    let run = build(&["--pk3", "--check"]).exits(0);
    assert!(!(run.stdout + &run.stderr).contains("warning"));
    assert_eq!(packed(&pk3, "gfx/a.tga"), b"mine");
    assert_eq!(packed(&pk3, "vm/qagame.qvm"), fs::read(out.join("vm/qagame.qvm")).unwrap());
    assert!(!fs::read(&pk3).unwrap().windows(6).any(|name| name == b"QAGAME"));

    write(&pk3, &before[..before.len() - 9]);
    build(&["--pk3"]).exits(2).complains("may hold other files");
    assert_eq!(fs::read(&pk3).unwrap(), before[..before.len() - 9]);
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_link_has_its_target_replaced() {
    let scratch = tempdir().unwrap();
    let top = scratch.path();
    let source = write(top.join("a.c"), "int vmMain(void) { return 0; }");
    write(top.join("game/old.qvm"), "old");
    for (link, target) in [("a.qvm", "game/old.qvm"), ("b.qvm", "game/absent.qvm")] {
        std::os::unix::fs::symlink(target, top.join(link)).unwrap();
        qvm!("cc", "-o", top.join(link), source).exits(0);
        assert!(top.join(link).is_symlink());
        qvm!("run", top.join(target)).exits(0);
    }
}

#[test]
fn no_source_is_overwritten_under_another_name() {
    let scratch = tempdir().unwrap();
    let top = scratch.path();
    let source = write(top.join("keep.c"), "#include \"table.inc\"");
    write(top.join("table.inc"), "int table;");
    fs::hard_link(&source, top.join("alias.asm")).unwrap();
    for output in ["keep.C", "keep.H", "table.inc", "alias.asm"] {
        qvm!("cc", "-S", "-o", top.join(output), source).exits(2).complains("is a source");
    }
}
