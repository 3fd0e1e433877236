//! Shows the warnings of strict mode.

use qvmkit_vm::{Hazard, Warning};

use crate::modules::side_of;
use crate::terminal;

pub(crate) fn show_hazards(warnings: &[Warning]) {
    for Warning { module, hazard, backtrace, .. } in warnings {
        let message = format!("{}: {hazard}\n{backtrace}", side_of(module));
        match hazard {
            Hazard::DeepestStack(_) => terminal::note(message),
            _ => terminal::warning(message),
        }
    }
}
