//! Faults that are planted in OpenArena's source are traced to their lines.

use std::path::{Path, PathBuf};

use qvmkit_compiler::{Compiler, Disk, Files, MemoryFiles, Options, Project};
use qvmkit_testkit::{ENGINES, qvm, write};
use tempfile::TempDir;

use crate::support::source;

const FILE: &str = "code/game/g_main.c";
/// The faults follow this statement of the game's start-up, one to a line.
const ANCHOR: &str = "G_RegisterCvars();";

/// Each statement, and what must be said of it. `zero` is 0.
const STOPS: [(&str, &str); 7] = [
    ("level.time = 1 / zero;", "division by zero"),
    ("((void (*)(void))(zero + 5))();", "does not start a function"),
    ("for (;;) zero++;", "hung"),
    ("G_InitGame(levelTime, randomSeed, restart);", "stack overflow"),
    ("memset(&level, 0, zero - 1);", "past the end of memory"),
    ("trap_LinkEntity((gentity_t *)zero);", "trap_LinkEntity"),
    ("G_Error(\"planted %i\", zero);", "planted 0"),
];
const HAZARDS: [(&str, &str); 6] = [
    ("level.time = ((gentity_t *)zero)->health;", "null pointer"),
    ("level.time = g_entities[zero + 1000000].health;", "outside the module's memory"),
    ("\"planted\"[zero] = 'P';", "string literal"),
    ("real = (float)zero / zero;", "NaN is born"),
    ("if (real > 1) zero = 0;", "compares a NaN"),
    ("level.time = (zero + 1) * 1e20f;", "does not fit in an integer"),
];

/// The module, and the line before the first fault. The cvar `fault` picks one of [`STOPS`], from 1.
fn plant(folder: &TempDir) -> (PathBuf, usize) {
    let mut files = MemoryFiles::over(Disk::at(source()));
    let text = String::from_utf8_lossy(&files.read(Path::new(FILE)).unwrap()).into_owned();
    let (before, after) = text.rsplit_once(ANCHOR).unwrap();
    let stops = (1..).zip(STOPS).map(|(n, (code, _))| format!("\nif (fault == {n}) {code}"));
    let planted: String = stops.chain(HAZARDS.map(|(code, _)| format!("\n{code}"))).collect();
    let locals = "int zero = 0, fault = trap_Cvar_VariableIntegerValue(\"fault\"); float real;";
    files.insert(FILE, format!("{before}{ANCHOR} {{ {locals}{planted} }}{after}"));

    let project = Project::find(&files, &Options::new()).unwrap();
    let linked = Compiler::new().build(&files, project.target("qagame").unwrap());
    let linked = linked.unwrap_or_else(|errors| panic!("{errors}"));
    write(folder.path().join("qagame.debug"), linked.debug_file());
    let module = write(folder.path().join("qagame.qvm"), linked.to_bytes());
    (module, before.matches('\n').count() + 1)
}

#[test]
fn each_planted_fault_is_traced_to_its_line() {
    let folder = TempDir::new().unwrap();
    let (module, anchor) = plant(&folder);
    let place = |line: usize| format!("G_InitGame at {FILE}:{line}\n");

    for (number, (_, message)) in (1..).zip(STOPS) {
        for engine in ENGINES {
            let fault = format!("--set=fault={number}");
            let run = qvm!("run", module, fault, "--engine", engine, "--time-limit=2").exits(1);
            run.complains(message).complains(&place(anchor + number));
        }
    }

    let run = qvm!("run", module, "--strict").exits(0);
    let warnings: Vec<_> = run.stderr.split("warning: ").skip(1).collect();
    assert_eq!(warnings.len(), HAZARDS.len(), "stock code must add none:\n{}", run.stderr);
    for (line, (warning, (_, message))) in
        (anchor + STOPS.len() + 1..).zip(warnings.iter().zip(HAZARDS))
    {
        assert!(warning.contains(message) && warning.contains(&place(line)), "{warning}");
    }
}
