//! `qvm conformance`: run the conformance suite on our engines and on others.

mod export;
mod json;
mod junit;
mod results;
mod subject;
mod text;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use qvmkit_conformance::Case;
use qvmkit_conformance::peer::{Mode, Peer};
use qvmkit_text::Slashed;

use self::results::Results;
use self::subject::Subject;
use crate::commands::check::JUNIT_MARK;
use crate::options::EngineChoice;
use crate::outcome::Outcome;
use crate::output;

/// Run the VM conformance suite, here or in another engine
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm conformance
  qvm conformance float/ opcode/cvfi --peer /usr/lib/ioquake3/ioq3ded
  qvm conformance --export suite

Exit status: 0 if all passed, 1 if one of our engines failed a case or a peer a required one, 2 if \
the suite could not be run.")]
pub(crate) struct Args {
    /// Take only the cases whose names contain one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    /// Test only this one of our engines; may be repeated [default: all]
    #[arg(long = "engine", value_enum, value_name = "ENGINE")]
    engines: Vec<EngineChoice>,

    /// An ioquake3 or Quake3e server to test too; may be repeated
    #[arg(long = "peer", value_name = "PATH")]
    peers: Vec<PathBuf>,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,

    /// Also write a JUnit report, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// List the cases instead of running them
    #[arg(long, conflicts_with_all = ["engines", "peers", "junit", "export"])]
    list: bool,

    /// Write the cases as self-checking game modules instead of running them
    #[arg(long, value_name = "DIR", conflicts_with_all = ["engines", "peers", "json", "junit"])]
    export: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        self.junit.iter().try_for_each(|path| output::withdraw(path, JUNIT_MARK))?;
        let cases = self.cases()?;
        if let Some(folder) = &self.export {
            export::write(&cases, folder)?;
            writeln!(
                output::stdout(),
                "wrote {} modules to {}; see its README.txt",
                cases.len(),
                folder.slashed()
            )?;
            return Ok(Outcome::Pass);
        }

        let peers =
            self.peers.iter().map(|path| Peer::open(path)).collect::<Result<Vec<_>, _>>()?;
        let subjects = if self.list { Vec::new() } else { self.subjects(&peers) };
        let results = Results::gather(cases, subjects)?;
        let mut out = Vec::new();
        match (self.json, self.list) {
            (true, _) => out = output::json(&json::render(&results))?,
            (false, true) => text::list(&results, &mut out)?,
            (false, false) => text::report(&results, &mut out)?,
        }
        output::print(&out)?;
        if let Some(path) = &self.junit {
            output::write(path, junit::render(&results)?.as_bytes())?;
        }
        Ok(if results.conforms() { Outcome::Pass } else { Outcome::Fail })
    }

    fn cases(&self) -> Result<Vec<Case>> {
        let mut cases = qvmkit_conformance::suite();
        let matches = |case: &Case, filter: &String| case.name().contains(&filter.to_lowercase());
        if let Some(idle) = self.filters.iter().find(|f| !cases.iter().any(|c| matches(c, f))) {
            bail!("no case has `{idle}` in its name; `qvm conformance --list` shows them all");
        }
        if !self.filters.is_empty() {
            cases.retain(|case| self.filters.iter().any(|filter| matches(case, filter)));
        }
        Ok(cases)
    }

    fn subjects<'a>(&self, peers: &'a [Peer]) -> Vec<Subject<'a>> {
        let ours = EngineChoice::all_or(&self.engines).into_iter().map(Subject::ours);
        let theirs = peers.iter().enumerate().flat_map(|(index, peer)| {
            let namesakes = peers[..index].iter().filter(|other| other.name() == peer.name());
            let name = match namesakes.count() {
                0 => peer.name().to_owned(),
                earlier => format!("{}#{}", peer.name(), earlier + 1),
            };
            Mode::ALL.map(|mode| Subject::peer(&name, peer, mode))
        });
        ours.chain(theirs).collect()
    }
}
