//! The compiler through its library interface.

mod assembler;
mod diagnostics;
mod files;
mod library;
mod limits;
mod listing;
mod manifests;
mod scripts;
mod stock;

use qvmkit_compiler::{
    Compiler, Diagnostics, Files, Linked, MemoryFiles, Options, Project, Target,
};
use qvmkit_vm::{Caller, Engine, Fault, Host, Instance, Interpreter, Intrinsics, Limits};

fn build_from(files: &dyn Files, sources: &[&str]) -> Result<Linked, Diagnostics> {
    Compiler::new().build(files, &Target::new(sources))
}

/// Builds one file, `a.c`.
fn build(source: impl Into<Vec<u8>>) -> Result<Linked, Diagnostics> {
    build_from(&MemoryFiles::from_iter([("a.c", source)]), &["a.c"])
}

/// What `vmMain(0)` returns.
fn run(linked: &Linked) -> Result<i32, Fault> {
    call(linked)(&[0])
}

/// The module's `vmMain`.
fn call(linked: &Linked) -> impl FnMut(&[i32]) -> Result<i32, Fault> + use<> {
    struct NoTraps;
    impl Host for NoTraps {
        fn trap(&mut self, number: u32, _: &mut Caller<'_>) -> Result<i32, Fault> {
            Err(qvmkit_vm::FaultKind::UnknownTrap(number).into())
        }
    }
    let program = Interpreter.prepare(&linked.load().unwrap(), &Intrinsics::none()).unwrap();
    let mut instance = Instance::new(&program, Limits::default());
    move |arguments| instance.call(&mut NoTraps, arguments)
}

/// Each module's name and what its `vmMain` returns.
fn results(files: &MemoryFiles, options: &Options) -> Result<String, Diagnostics> {
    let project = Project::find(files, options)?;
    let modules = Compiler::new().build_all(files, project.targets().map(|(_, target)| target))?;
    let results = project
        .targets()
        .zip(modules)
        .map(|((name, _), linked)| format!("{name} {}", run(&linked).unwrap()));
    Ok(results.collect::<Vec<_>>().join(", "))
}

#[track_caller]
fn assert_says<T>(result: Result<T, Diagnostics>, text: &str) -> Diagnostics {
    let Err(errors) = result else { panic!("no error, but expected {text:?}") };
    assert!(errors.to_string().contains(text), "expected {text:?} in:{errors:?}");
    errors
}
