//! Checks a mod from Rust, as a test of its own might: `cargo run --example check_pair -- MOD`.

use anyhow::{Context, ensure};
use qvmkit_check::{Check, Pair, Scenario, Verdict};
use qvmkit_jit::Jit;

fn main() -> anyhow::Result<()> {
    let path = std::env::args_os().nth(1).context("give a mod folder, a vm folder or a pk3")?;
    let pair = Pair::open(path)?;
    let report = Check::new(&pair, &Jit::new())?.play(&Scenario::default())?;

    for finding in &report.findings {
        eprintln!("{}: {}", finding.kind.name(), finding.summary.escape_debug());
    }
    ensure!(report.verdict == Verdict::Agree, "the verdict is: {}", report.verdict.name());
    Ok(())
}
