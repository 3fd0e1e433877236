//! Runs the benchmark kernels, which time themselves: the same method on every engine.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use qvmkit_conformance::peer::{Job, Mode, Peer};
use qvmkit_mods::Located;
use qvmkit_syscalls::{Clock, Server, Setup, Side};
use qvmkit_vm::{Engine, Image, Instruction, Module, Opcode};

use super::sample::{Part, Sample, timed};
use crate::terminal::Plain;

const BUNDLED: &[u8] = include_bytes!("../../../testdata/bench/kernels.qvm");
/// The module's last line.
const DONE: &str = "bench done";
/// Far more than the slowest interpreter needs for one pass of every kernel.
const PEER_TIME_PER_PASS: Duration = Duration::from_secs(120);
/// A module that has not finished after this many frames for each pass never will.
const FRAMES_PER_PASS: u32 = 1000;

pub(super) struct Kernels {
    file: Cow<'static, [u8]>,
    scale: u16,
    only: String,
}

impl Kernels {
    pub(super) fn open(
        path: Option<&Path>,
        scale: u16,
        only: Option<&str>,
    ) -> anyhow::Result<Self> {
        let file = match path {
            Some(path) => Located::open(path)?.expect(Side::Game)?.bytes.into(),
            None => BUNDLED.into(),
        };
        Ok(Self { file, scale, only: only.unwrap_or_default().to_owned() })
    }

    /// The module makes one pass a frame, so that the usual limit on one call can stay on.
    pub(super) fn measure(
        &self,
        engine: &dyn Engine,
        is_large: bool,
        setup: Setup,
    ) -> anyhow::Result<Sample> {
        let setup = setup
            .with_clock(Clock::Wall)
            .with_cvar("bench_scale", &self.scale.to_string())
            .with_cvar("bench_kernel", &self.only)
            .with_cvar("bench_frames", "1");
        let (module, load) = timed(|| Module::parse(&self.file))?;
        let module = if is_large { padded(module.image().clone())? } else { module };
        let (program, prepare) = timed(|| engine.prepare(&module, &setup.intrinsics(Side::Game)))?;
        let mut server = Server::new(&program, &setup);
        let mut frames = 0..FRAMES_PER_PASS * u32::from(self.scale);
        let played = server.boot().and_then(|()| frames.try_for_each(|_| server.frame()));
        played.map_err(|fault| anyhow!("the kernels stopped: {fault}\n{}", fault.backtrace()))?;
        let parts = self.parse(&String::from_utf8_lossy(&server.take_output()))?;
        Ok(Sample::own(parts, load, prepare + program.compile_time()))
    }

    pub(super) fn run_on_peer(&self, peer: &Peer, mode: Mode) -> anyhow::Result<Sample> {
        let scale = self.scale.to_string();
        // Quake3e allows too few traps in one call for all passes to be made while booting.
        let runs_frames = peer.is_quake3e();
        let mut cvars = vec![("bench_scale", scale.as_str())];
        cvars.extend(Some(("bench_kernel", self.only.as_str())).filter(|_| !self.only.is_empty()));
        cvars
            .extend([("bench_frames", "1"), ("sv_fps", "125")].into_iter().filter(|_| runs_frames));
        let time_limit = PEER_TIME_PER_PASS * self.scale.into();
        let transcript =
            peer.run(&Job { module: &self.file, mode, cvars: &cvars, runs_frames, time_limit })?;
        let parts = self.parse(&transcript.output).with_context(|| {
            let last = transcript.output.lines().next_back().unwrap_or_default();
            format!("{} ended with {last:?}", peer.banner())
        })?;
        Ok(Sample { parts, ..Sample::default() })
    }

    /// Reads the lines `bench NAME CHECKSUM MILLISECONDS`.
    fn parse(&self, output: &str) -> anyhow::Result<Vec<Part>> {
        let part = |line: &str| match *line.split_whitespace().collect::<Vec<_>>() {
            ["bench", name, checksum, ms] => Some(Part {
                name: Plain(name).to_string(),
                ms: ms.parse::<u32>().ok()?.into(),
                checksum: Some(Plain(checksum).to_string()),
            }),
            _ => None,
        };
        ensure!(
            output.contains(DONE),
            "the module did not print `{DONE}`, as the benchmark kernels do"
        );
        let parts: Vec<Part> = output.lines().filter_map(part).collect();
        ensure!(
            !parts.is_empty(),
            "there is no kernel `{}`; `qvm bench` lists them all",
            self.only
        );
        Ok(parts)
    }
}

/// With functions that nothing calls, up to about the size of OpenArena's game.
fn padded(mut image: Image) -> anyhow::Result<Module> {
    const INSTRUCTIONS: usize = 250_000;
    const PAIRS: usize = 100;
    let idle = [Instruction::new(Opcode::Const, 0), Instruction::new(Opcode::Pop, 0)];
    while image.code.len() < INSTRUCTIONS {
        image.code.push(Instruction::new(Opcode::Enter, 8));
        image.code.extend(idle.repeat(PAIRS));
        image.code.extend([idle[0], Instruction::new(Opcode::Leave, 8)]);
    }
    Ok(Module::new(image)?)
}
