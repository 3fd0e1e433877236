//! Shows profiles as a table and as a flame graph.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use inferno::flamegraph;
use qvmkit_syscalls::Side;
use qvmkit_text::Slashed;
use qvmkit_vm::{Profile, Routine};

use crate::modules::side_of;
use crate::output;
use crate::terminal::Plain;

const ROWS: usize = 25;

pub(crate) fn show_profiles(profiles: &[Profile], graph: &Path) -> anyhow::Result<()> {
    let mut folded = Vec::new();
    for profile in profiles.iter().filter(|profile| !profile.samples.is_empty()) {
        let side = side_of(&profile.module);
        write_table(&mut output::stderr(), profile, side)?;
        folded.extend(profile.samples.iter().map(|sample| {
            let names =
                sample.stack.iter().map(|&routine| name(profile, side, routine).replace(';', "?"));
            format!("{side};{} {}", names.collect::<Vec<_>>().join(";"), sample.time.as_nanos())
        }));
    }
    let mut options = flamegraph::Options::default();
    options.title = "Time by guest function".to_owned();
    options.count_name = "ns".to_owned();
    options.deterministic = true;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, folded.iter().map(String::as_str), &mut svg)
        .with_context(|| format!("cannot draw {}", graph.slashed()))?;
    output::write(graph, &svg)
}

fn name(profile: &Profile, side: Side, routine: Routine) -> String {
    match routine {
        Routine::Function(entry) => Plain(&profile.module.function_name(entry)).to_string(),
        Routine::Trap(number) => {
            side.trap_name(number).map_or_else(|| format!("trap {number}"), str::to_owned)
        }
    }
}

#[derive(Default)]
struct Row {
    own: Duration,
    /// With all that it called.
    total: Duration,
    calls: u64,
}

fn write_table(out: &mut impl Write, profile: &Profile, side: Side) -> io::Result<()> {
    let mut rows = BTreeMap::<Routine, Row>::new();
    for sample in &profile.samples {
        // A set, so that recursion is not counted twice.
        for &routine in sample.stack.iter().collect::<BTreeSet<_>>() {
            let row = rows.entry(routine).or_default();
            row.total += sample.time;
            if sample.stack.last() == Some(&routine) {
                row.own += sample.time;
                row.calls += sample.calls;
            }
        }
    }
    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by_key(|(_, row)| Reverse(row.own));
    let whole: Duration = rows.iter().map(|(_, row)| row.own).sum();
    let percent = |part: Duration| 100.0 * part.div_duration_f64(whole);

    writeln!(out, "{side}: {:.1} ms under the profiler", whole.as_secs_f64() * 1e3)?;
    writeln!(out, "   own  with callees       calls  function")?;
    for (routine, Row { own, total, calls }) in rows.into_iter().take(ROWS) {
        let name = name(profile, side, routine);
        writeln!(out, "{:5.1}%  {:11.1}%  {calls:10}  {name}", percent(own), percent(total))?;
    }
    Ok(())
}
