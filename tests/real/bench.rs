//! `qvm bench` with a real peer.

use qvmkit_testkit::qvm;

use crate::support::engine;

#[test]
fn debians_engine_joins_the_race_and_computes_the_same() {
    let run =
        qvm!("bench", "--peer", engine(), "--kernel=traps", "--scale=1", "--runs=1", "--json");
    let results = run.exits(0).json();
    let engines = results["engines"].as_array().unwrap();
    let peers: Vec<_> = engines.iter().filter(|engine| engine["peer"].is_string()).collect();
    assert_eq!(
        peers.iter().map(|peer| &peer["name"]).collect::<Vec<_>>(),
        ["ioq3 interp", "ioq3 jit"]
    );
    assert!(peers.iter().all(|peer| peer["best"]["parts"][0]["checksum"] == "ae045bf6"));
}
