//! What the server and the client both do for their modules. Each side has its own copy.

mod clock;
mod console;
mod cvars;
mod engine_cvars;
mod handles;
mod math;
mod open_files;
mod queue;
mod script;
mod stand_ins;
mod traps;

use self::clock::Time;
pub use self::cvars::RegisteredCvar;
pub(crate) use self::cvars::{CvarFlags, Cvars};
use self::open_files::OpenFiles;
use self::queue::CommandQueue;
use self::script::Scripts;
use crate::output::Output;
use crate::text::Words;
use crate::traps::Monitor;
use crate::{Level, Setup, Side};

#[derive(Clone)]
pub(crate) struct Services {
    pub(crate) monitor: Monitor,
    pub(crate) level: Level,
    pub(crate) time: Time,
    pub(crate) cvars: Cvars,
    /// The command being run.
    pub(crate) words: Words,
    pub(crate) queue: CommandQueue,
    pub(crate) output: Output,
    files: OpenFiles,
    scripts: Scripts,
    /// How much of the map's entity text the module has read.
    entity_text_read: usize,
}

impl Services {
    pub(crate) fn new(setup: &Setup, side: Side) -> Self {
        Self {
            monitor: Monitor::new(side, setup.tracer.clone(), setup.stopwatch.clone()),
            level: setup.level.clone(),
            time: Time::new(setup.clock),
            cvars: engine_cvars::initial(setup, side),
            words: Words::default(),
            queue: CommandQueue::default(),
            output: Output::new(setup.output.clone()),
            files: OpenFiles::new(setup),
            scripts: Scripts::new(),
            entity_text_read: 0,
        }
    }

    /// Traces nothing from now on, and passes no prints on.
    pub(crate) fn mute(&mut self) {
        self.monitor.stop_tracing();
        self.output = Output::new(None);
    }

    pub(crate) fn set_level(&mut self, level: Level) {
        (self.files.level, self.level) = (level.clone(), level);
    }

    /// Forgets what belonged to a module that is being loaded afresh.
    pub(crate) fn restart(&mut self) {
        self.files.close_all();
        self.scripts = Scripts::new();
        self.entity_text_read = 0;
    }
}
