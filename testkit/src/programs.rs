//! Our C programs, built by us, in another engine.

use std::fs;
use std::path::Path;
use std::time::Duration;

use qvmkit_conformance::peer;
pub use qvmkit_conformance::peer::{Mode, Peer};

use crate::{files_in, qvm, testdata};

/// Builds `sources` with the fixtures' traps, and returns the module's bytes.
pub fn build(source: &Path, flags: &[&str]) -> Vec<u8> {
    let scratch = tempfile::tempdir().unwrap();
    let (module, traps) = (scratch.path().join("m.qvm"), testdata("lcc/syscalls.asm"));
    let mut command = crate::command();
    crate::Run::of(command.args(["cc", "-o"]).args([&module, source, &traps]).args(flags)).exits(0);
    fs::read(module).unwrap()
}

#[track_caller]
pub fn assert_prints(peer: &Peer, mode: Mode, module: &[u8], expected: &str, name: &Path) {
    let log = log_of(peer, mode, module);
    let is_right = log.contains(expected) && !log.contains("failed: ");
    assert!(
        is_right,
        "{} on {} {mode}:\n{log}\nexpected:\n{expected}",
        name.display(),
        peer.banner()
    );
}

fn log_of(peer: &Peer, mode: Mode, module: &[u8]) -> String {
    let job = peer::Job {
        module,
        mode,
        cvars: &[],
        runs_frames: false,
        time_limit: Duration::from_secs(60),
    };
    peer.run(&job).unwrap().output
}

/// Runs the lcc fixtures and the language tests on a peer's interpreter and JIT.
pub fn run_all_in(server: &Path) {
    let peer = Peer::open(server).unwrap();
    // Engines differ in their math traps, so a fixture must print what q3lcc's build prints there.
    let fixtures = files_in(&testdata("lcc"), "c").into_iter().map(|source| {
        let log =
            log_of(&peer, Mode::Interpreter, &fs::read(source.with_extension("qvm")).unwrap());
        let printed = &log[log.find("begin\n").unwrap()..log.rfind("\nend\n").unwrap()];
        (format!("{printed}\nend\n"), source)
    });
    let language =
        files_in(&testdata("c"), "c").into_iter().map(|source| ("done\n".into(), source));
    for (expected, source) in fixtures.chain(language) {
        for (mode, flags) in
            [(Mode::Interpreter, &[][..]), (Mode::Jit, &["-vq3"]), (Mode::Jit, &[])]
        {
            assert_prints(&peer, mode, &build(&source, flags), &expected, &source);
        }
    }
}

/// What a module prints on one of our engines.
pub fn output_of(module: &Path, engine: &str) -> String {
    qvm!("run", "--time-limit", "300", "--engine", engine, module).exits(0).stdout
}

/// The seeds to try: `QVM_SEEDS=FIRST..END`, or else the first `usual`.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("QVM_SEEDS") else { return 0..usual };
    let (first, end) = range.split_once("..").expect("QVM_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}
