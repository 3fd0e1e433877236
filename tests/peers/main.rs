//! The compiler against peers that you supply, each named by an environment variable:
//!
//! | Variable | What it names |
//! |---|---|
//! | `Q3LCC_DIR` | A folder with `q3lcc`, its helpers and `q3asm` |
//! | `QVM_SERVERS` | ioquake3 or Quake3e dedicated servers, separated as in `PATH` |
//! | `C_TESTSUITE` | A checkout of c-testsuite |
//! | `IOQ3_SOURCE` | ioquake3's source tree |
//! | `OPENARENA_SOURCE` | OpenArena's source tree |
//! | `OPENARENA_DATA` | OpenArena's `baseoa` folder |
//! | `OPENARENA_BY_LCC` | A mod folder that q3lcc has built from that tree |

mod c_testsuite;
mod lcc;

use std::path::{Path, PathBuf};

use qvmkit_testkit::programs::{Mode, Peer};
use qvmkit_testkit::{bots, programs, qvm, random, write};

fn peer(variable: &str) -> PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("set {variable}: see tests/peers/main.rs"))
        .into()
}

#[test]
fn our_programs_run_in_other_engines() {
    std::env::split_paths(&peer("QVM_SERVERS")).for_each(|server| programs::run_all_in(&server));
}

/// Their JITs are known to mishandle the sign of a zero, so for those the programs negate nothing.
#[test]
fn random_programs_print_the_same_in_other_engines() {
    let scratch = tempfile::tempdir().unwrap();
    let servers: Vec<_> = std::env::split_paths(&peer("QVM_SERVERS"))
        .map(|path| Peer::open(&path).unwrap())
        .collect();
    for seed in programs::seeds(20) {
        let text = random::program(seed, random::Dialect::Portable).replace(": -", ": ");
        let bytes = programs::build(&write(scratch.path().join("random.c"), text), &[]);
        let expected =
            programs::output_of(&write(scratch.path().join("random.qvm"), &bytes), "interp");
        for (server, mode) in servers.iter().flat_map(|server| Mode::ALL.map(|mode| (server, mode)))
        {
            programs::assert_prints(
                server,
                mode,
                &bytes,
                &expected,
                Path::new(&format!("seed {seed}")),
            );
        }
    }
}

#[test]
fn ioquake3s_game_and_mission_pack_build_and_agree() {
    let out = tempfile::tempdir().unwrap();
    for define in ["BASEQ3", "MISSIONPACK"] {
        let built =
            qvm!("build", peer("IOQ3_SOURCE"), "-D", define, "--out", out.path(), "--check");
        built.exits(0).complains("ui.qvm");
    }
}

#[test]
fn each_build_of_openarena_plays_one_match_in_an_engines_interpreter_and_its_jit() {
    let ours = tempfile::tempdir().unwrap();
    qvm!("build", peer("OPENARENA_SOURCE"), "--out", ours.path()).exits(0);
    for server in std::env::split_paths(&peer("QVM_SERVERS")) {
        for build in [ours.path(), &peer("OPENARENA_BY_LCC")] {
            bots::assert_plays_alike(
                &server,
                &peer("OPENARENA_DATA"),
                &build.join("vm/qagame.qvm"),
            );
        }
    }
}
