//! `qvm info` and `qvm disasm` on OpenArena's three modules.

use std::fs;

use qvmkit_testkit::{qvm, write};

use crate::support::source;

#[test]
fn real_modules_are_told_apart_and_assemble_back() {
    let scratch = tempfile::tempdir().unwrap();
    let built = scratch.path().join("mod");
    qvm!("build", source(), "-w", "-o", built).exits(0);
    for (name, kind) in [("qagame", "game"), ("cgame", "cgame"), ("ui", "ui")] {
        // Under another name and without symbols, only the code can tell.
        let file = fs::read(built.join(format!("vm/{name}.qvm"))).unwrap();
        let module = write(scratch.path().join("unnamed.qvm"), &file);
        let info = &qvm!("info", module, "--json").exits(0).json()["modules"][0];
        assert_eq!((&info["kind"], &info["engines"][2]["loads"]), (&kind.into(), &true.into()));
        if kind != "game" {
            qvm!("run", module).exits(2).complains(&format!("this is a {kind} module"));
        }

        let listing = qvm!("disasm", built, "--kind", kind).exits(0).stdout;
        let copy = scratch.path().join("copy.qvm");
        qvm!("asm", "-o", copy, write(scratch.path().join("listing.asm"), listing)).exits(0);
        assert!(fs::read(copy).unwrap() == file, "{name} came back changed");
    }
}
