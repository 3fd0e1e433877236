//! An engine under test.

use std::time::Duration;

use anyhow::Result;
use qvmkit_conformance::peer::{Job, Mode, Peer, Transcript};
use qvmkit_conformance::{Case, Ending, Outcome, Standing};

use crate::options::EngineChoice;

/// A case takes milliseconds. The rest is for a busy machine to start the server.
const TIME_LIMIT: Duration = Duration::from_secs(15);
const ERROR_MARKS: &[&str] = &["ERROR: ", "Sys_Error: ", "Server fatal crashed: "];
const SIGNAL_MARKS: &[&str] = &["Received signal ", "Signal caught ("];

pub(super) struct Subject<'a> {
    /// Unique among the subjects of one run.
    pub(super) name: String,
    runner: Runner<'a>,
}

enum Runner<'a> {
    Ours(EngineChoice),
    Peer(&'a Peer, Mode),
}

impl<'a> Subject<'a> {
    pub(super) fn ours(choice: EngineChoice) -> Subject<'a> {
        Subject { name: choice.to_string(), runner: Runner::Ours(choice) }
    }

    pub(super) fn peer(name: &str, peer: &'a Peer, mode: Mode) -> Subject<'a> {
        Subject { name: format!("{name}:{mode}"), runner: Runner::Peer(peer, mode) }
    }

    pub(super) fn product(&self) -> &str {
        match self.runner {
            Runner::Ours(_) => concat!("qvmkit ", env!("CARGO_PKG_VERSION")),
            Runner::Peer(peer, _) => peer.banner(),
        }
    }

    /// Our engines promise the recommended behaviour. Others owe only what is required.
    pub(super) fn must_pass(&self, case: &Case) -> bool {
        match self.runner {
            Runner::Ours(_) => true,
            Runner::Peer(..) => case.standing() == Standing::Required,
        }
    }

    pub(super) fn run(&self, case: &Case) -> Result<Outcome> {
        match self.runner {
            Runner::Ours(choice) => Ok(case.run(&*choice.engine())),
            Runner::Peer(peer, mode) => {
                let module = &case.module();
                let job =
                    Job { module, mode, cvars: &[], runs_frames: false, time_limit: TIME_LIMIT };
                let transcript = peer.run(&job)?;
                Ok(case.judge(&transcript.output, ending(&transcript)))
            }
        }
    }
}

/// The engines catch signals and errors alike and then exit, so only their words tell them apart.
fn ending(Transcript { output, status }: &Transcript) -> Ending {
    let Some(status) = status else { return Ending::TimedOut };
    let after = |marks: &[&str]| {
        output.lines().find_map(|line| marks.iter().find_map(|mark| Some(line.split_once(mark)?.1)))
    };
    if let Some(message) = after(ERROR_MARKS) {
        Ending::Stopped(message.to_owned())
    } else if let Some(rest) = after(SIGNAL_MARKS) {
        let number: String = rest.chars().take_while(char::is_ascii_digit).collect();
        Ending::Died(format!("signal {number}"))
    } else if status.success() {
        Ending::Finished
    } else {
        Ending::Died(status.to_string())
    }
}
