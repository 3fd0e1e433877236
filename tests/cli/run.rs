//! `qvm run` on modules that q3lcc built.

use crate::support::{ENGINES, files_in, qvm, testdata};

#[test]
fn every_fixture_prints_what_real_engines_print() {
    for module in files_in(&testdata("lcc"), "qvm") {
        let expected = std::fs::read_to_string(module.with_extension("out")).unwrap();
        for engine in ENGINES {
            let run = qvm!("run", module, "--engine", engine).exits(0);
            assert_eq!(run.stdout, expected, "{} on {engine}", module.display());
            assert_eq!(run.stderr, "");
        }
    }
}

#[test]
fn the_kernels_compute_what_native_code_does() {
    let expected = "trajectory 1f527f50 slide 144e7fed think c88d213c parse 22bf97f0 \
        format e46b8c69 sort 8a55d798 recurse 2607f32b crc c6c26f52 snapshot 6d6e039d \
        traps ae045bf6 done";
    let kernels = testdata("bench/kernels.qvm");
    for engine in ENGINES {
        let run = qvm!("run", kernels, "--engine", engine, "--set=bench_scale=1", "--time-limit=0");
        let printed = run.exits(0).stdout;
        let sums = printed.lines().flat_map(|line| line.split_whitespace().skip(1).take(2));
        assert_eq!(sums.collect::<Vec<_>>().join(" "), expected, "on {engine}");
    }
}
