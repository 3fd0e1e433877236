//! Shows the warnings of strict mode.

use qvmkit_vm::{Hazard, Warning};

use crate::modules::side_of;
use crate::terminal;

pub(crate) fn show_hazards(warnings: &[Warning]) {
    for of_module in warnings.chunk_by(|a, b| std::ptr::eq(a.module.image(), b.module.image())) {
        // This reads the whole module.
        let side = side_of(&of_module[0].module);
        for Warning { hazard, backtrace, .. } in of_module {
            let message = format!("{side}: {hazard}\n{backtrace}");
            match hazard {
                Hazard::DeepestStack(_) => terminal::note(message),
                _ => terminal::warning(message),
            }
        }
    }
}
