#![no_main]

use std::sync::LazyLock;

use qvmkit_check::{Check, Pair, Scenario};
use qvmkit_compiler::{Compiler, Disk, Options, Project};
use qvmkit_vm::Interpreter;

static EXAMPLE: LazyLock<Check> = LazyLock::new(|| {
    let files = Disk::at(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/rockets"));
    let project = Project::find(&files, &Options::new()).unwrap();
    let [game, cgame] = ["qagame", "cgame"].map(|name| {
        Compiler::new().build(&files, project.target(name).unwrap()).unwrap().load().unwrap()
    });
    Check::new(&Pair::new(game, cgame), &Interpreter).unwrap()
});

// A scenario may take hours to play, so the input is played only as an expectation.
libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = Scenario::parse(text);
    let script = format!("version = 1\n[[scene]]\nname = ''\nsteps = [{{}}]\nexpect = [{text:?}]");
    if let Ok(scenario) = Scenario::parse(&script) {
        _ = EXAMPLE.play(&scenario);
    }
});
