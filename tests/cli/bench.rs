//! `qvm bench`. No test here depends on how long anything takes.

use qvmkit_testkit::{ENGINES, qvm, testdata};

use crate::check::changes::{ACCEL, PLAIN, tree};

#[test]
fn every_engine_runs_the_kernel_and_agrees() {
    let results =
        qvm!("bench", "--kernel=traps", "--scale=1", "--runs=2", "--json").exits(0).json();
    assert_eq!((&results["version"], &results["workload"]), (&1.into(), &"kernels".into()));
    for (index, name) in ENGINES.into_iter().enumerate() {
        let engine = &results["engines"][index];
        assert_eq!(engine["name"], name);
        assert_eq!(engine["runs"].as_array().unwrap().len(), 2);
        assert_eq!(engine["best"]["parts"][0]["checksum"], "ae045bf6");
        assert!(engine["best"]["compile_ms"].is_f64());
    }
    assert_eq!(
        (&results["ratios"][0]["of"], &results["ratios"][0]["to"]),
        (&"jit".into(), &"interp".into())
    );
}

#[test]
fn the_table_names_its_rows() {
    let run = qvm!(
        "bench",
        testdata("bench/kernels.qvm"),
        "--kernel=crc",
        "--scale=1",
        "--runs=1",
        "--engine=jit"
    );
    run.exits(0)
        .prints("\ncrc ")
        .prints("\npeak memory ")
        .prints("Every run computed the same results.");
}

#[test]
fn a_mod_is_timed_through_a_match() {
    let built = tree().both(&[ACCEL]);
    let results =
        qvm!("bench", built.path(), "--runs=1", "--engine=interp", "--engine=jit", "--json")
            .exits(0)
            .json();
    let [interp, jit] =
        [0, 1].map(|engine| results["engines"][engine]["best"]["parts"].as_array().unwrap());
    assert_eq!(
        jit.iter().map(|part| &part["name"]).collect::<Vec<_>>(),
        ["game", "cgame", "host", "cold check"]
    );
    assert!(jit[3]["checksum"].is_string() && jit[3]["checksum"] == interp[3]["checksum"]);

    let stale = tree().build(&[ACCEL], &[PLAIN]);
    qvm!("bench", stale.path()).exits(2).complains("the match ended early");
}

#[test]
fn what_cannot_be_timed_is_explained() {
    qvm!("bench", "--kernel=none").exits(2).complains("there is no kernel `none`");
    qvm!("bench", testdata("lcc/flow.qvm")).exits(2).complains("did not print `bench done`");
    qvm!("bench", testdata("lcc"), "--peer=x").exits(2).complains("not for a mod");
}
