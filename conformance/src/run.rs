//! Runs a case on one of our own engines.

use qvmkit_syscalls::{Server, Setup, Side};
use qvmkit_vm::{Engine, Module};

use crate::{Case, Ending, Outcome};

impl Case {
    /// Runs the case on one of our engines, under the headless server.
    pub fn run(&self, engine: &dyn Engine) -> Outcome {
        let setup = Setup::default();
        let prepare = || -> Result<_, Box<dyn std::error::Error>> {
            Ok(engine.prepare(&Module::parse(&self.module())?, &setup.intrinsics(Side::Game))?)
        };
        let program = match prepare() {
            Ok(program) => program,
            Err(error) => return self.judge("", Ending::Stopped(error.to_string())),
        };
        let mut server = Server::new(&program, &setup);
        let ending = match server.boot().and_then(|()| server.frame()) {
            Ok(()) => Ending::Finished,
            Err(fault) => Ending::Stopped(fault.to_string()),
        };
        self.judge(&String::from_utf8_lossy(&server.take_output()), ending)
    }
}
