//! Calls from the host into a module, and from a module into the host.

use std::sync::Arc;

use qvmkit_vm::{Caller, Fault, Host, Instance};

use super::stopwatch::Lap;
use super::{Stopwatch, Tracer, table};
use crate::Side;
use crate::error::{HostError, Stop};

/// A module that the host can call: one at rest, or one that is waiting in a trap.
pub(crate) trait Guest {
    fn enter(&mut self, host: &mut dyn Host, args: &[i32]) -> Result<i32, Fault>;
}

impl Guest for Instance {
    fn enter(&mut self, host: &mut dyn Host, args: &[i32]) -> Result<i32, Fault> {
        self.call(host, args)
    }
}

impl Guest for Caller<'_> {
    fn enter(&mut self, host: &mut dyn Host, args: &[i32]) -> Result<i32, Fault> {
        self.call(host, args)
    }
}

/// What watches the calls that cross between a module and its host.
#[derive(Clone)]
pub(crate) struct Monitor {
    tracer: Option<Arc<Tracer>>,
    lap: Option<Lap>,
}

impl Monitor {
    pub(crate) fn new(
        side: Side,
        tracer: Option<Arc<Tracer>>,
        stopwatch: Option<Arc<Stopwatch>>,
    ) -> Self {
        Self { tracer, lap: stopwatch.map(|stopwatch| Lap::new(stopwatch, side)) }
    }

    pub(crate) fn stop_tracing(&mut self) {
        self.tracer = None;
    }

    fn module_runs(&mut self) {
        self.lap.iter_mut().for_each(Lap::start);
    }

    fn host_runs(&mut self) {
        self.lap.iter_mut().for_each(Lap::stop);
    }
}

/// The host of one side.
pub(crate) trait Serve: Host + Sized {
    const SIDE: Side;

    fn monitor(&mut self) -> &mut Monitor;

    /// Serves a trap, or returns `None` for a number that it does not know.
    fn serve(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<Option<i32>, Stop>;

    /// Calls the module's `vmMain`.
    fn call(&mut self, guest: &mut impl Guest, args: &[i32]) -> Result<i32, Fault> {
        self.monitor().module_runs();
        let result = guest.enter(self, args);
        self.monitor().host_runs();
        result
    }
}

/// The body of [`Host::trap`].
pub(crate) fn dispatch<H: Serve>(
    host: &mut H,
    number: u32,
    caller: &mut Caller<'_>,
) -> Result<i32, Fault> {
    let Monitor { tracer: None, lap: None, .. } = host.monitor() else {
        return serve_watched(host, number, caller);
    };
    serve(host, number, caller)
}

#[cold]
fn serve_watched<H: Serve>(
    host: &mut H,
    number: u32,
    caller: &mut Caller<'_>,
) -> Result<i32, Fault> {
    host.monitor().host_runs();
    let result = match host.monitor().tracer.clone() {
        Some(tracer) => tracer.trace(H::SIDE, number, caller, |caller| serve(host, number, caller)),
        None => serve(host, number, caller),
    };
    host.monitor().module_runs();
    result
}

#[inline(never)]
fn serve<H: Serve>(host: &mut H, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
    match host.serve(number, caller) {
        Ok(Some(result)) => Ok(result),
        Ok(None) => match table::intrinsic(H::SIDE, number) {
            Some(intrinsic) => intrinsic.call(caller),
            None if H::SIDE.is_bot_trap(number) => Err(Fault::host(HostError::Bots(number))),
            None => Err(Fault::host(HostError::UnknownTrap(H::SIDE, number))),
        },
        Err(stop) => Err(stop.during(H::SIDE.trap_name(number).unwrap_or("a trap"))),
    }
}
