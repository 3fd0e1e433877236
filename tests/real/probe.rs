//! A module asks its host about 2,000 questions on each of five maps: traces, links, visibility,
//! cvars and commands. The answers must be those of ioquake3 (commit 5956299e, x86-64, built
//! without `-ffast-math`), byte for byte. They describe OpenArena's maps, so only their SHA-256
//! digests are kept here.

use qvmkit_testkit::{ENGINES, qvm, testdata};
use sha2::{Digest, Sha256};

use crate::support::data;

const DIGESTS: [(&str, &str); 5] = [
    ("oa_dm1", "8fd6e402bfd97fbae7f497fcb319def9cb40f8f337494de76368a219b255a94b"),
    ("oa_dm3", "72a4a8970e2ad9b38ef628a1139ece05bb638feab42e9e1857a361d48eb50a18"),
    ("oa_dm5", "28d0379c1f6aec50be0b576361df524942c0d19d80eb4b14f81c8231edfee8de"),
    ("kaos2", "78be61eafe2445cae6324e7062f9768e657b09f16da0efb2288141d7079e1b84"),
    ("oa_rpg3dm2", "31af55fa7d95d51e2809bf4212a8edacd1efea3daf5bbe16a83c01f9fcd8ca9b"),
];

#[test]
fn the_host_answers_as_the_real_engine_does() {
    let probe = testdata("probe/probe.qvm");
    for (map, digest) in DIGESTS {
        for engine in ENGINES {
            let run =
                qvm!("run", probe, "--data", data(), "--map", map, "--engine", engine).exits(0);
            assert_eq!(format!("{:x}", Sha256::digest(run.stdout)), digest, "{map} on {engine}");
        }
    }
}

#[test]
fn an_install_folder_and_a_maps_path_do_as_well() {
    let (probe, install) = (testdata("probe/probe.qvm"), data().parent().unwrap());
    let run = qvm!("run", probe, "--data", install, "--map", "Maps\\OA_DM1.bsp").exits(0);
    assert_eq!(format!("{:x}", Sha256::digest(run.stdout)), DIGESTS[0].1);
    qvm!("run", probe, "--data", install, "--map", "oa_shin").exits(2).complains("`oa_shine`?");
}

#[test]
fn debians_placeholders_are_explained() {
    qvm!("run", data()).exits(2).complains("pak6-patch088.pk3").complains("placeholder (NTVE)");
}
