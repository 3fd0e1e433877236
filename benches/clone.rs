//! Times the cloning of a match with two clients, beside the playing of it.
//!
//! ```sh
//! cargo bench --bench clone -- MOD
//! ```

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use qvmkit_jit::Jit;
use qvmkit_match::{Controls, Input, Match, Network};
use qvmkit_mods::Mod;
use qvmkit_syscalls::abi::ClientNumber;
use qvmkit_syscalls::{Setup, Side, Userinfo};
use qvmkit_vm::{Engine, Program};

const WARM_UP_STEPS: u32 = 3000;
const RUNS: u32 = 300;
const CLIENTS: [ClientNumber; 2] = [ClientNumber(0), ClientNumber(1)];

fn main() -> Result<()> {
    let Some(path) = std::env::args_os().skip(1).find(|arg| arg != "--bench") else {
        return Ok(writeln!(io::stderr(), "usage: cargo bench --bench clone -- MOD")?);
    };
    let (game_mod, setup) = (Mod::open(path)?, Setup::default());
    let prepare = |side| -> Result<Program> {
        Ok(Jit::new().prepare_exact(&game_mod.module(side)?.module, &setup.intrinsics(side))?)
    };
    let (mut game, cgame) = (Match::new(&prepare(Side::Game)?, &setup), prepare(Side::Cgame)?);
    game.boot().map_err(halted)?;
    for ClientNumber(index) in CLIENTS {
        let userinfo = Userinfo::default().with("cl_guid", &format!("{index:032}"));
        let network = Network { lag: 100, ..Network::default() };
        game.join(&cgame, &setup, &userinfo, network, |_| {}).map_err(halted)?;
    }
    (0..WARM_UP_STEPS).try_for_each(|_| step(&mut game))?;

    time("a step", || step(&mut game))?;
    time("a clone", || {
        drop(std::hint::black_box(game.clone()));
        Ok(())
    })?;
    time("a clone and its first step", || step(&mut game.clone()))
}

/// Both players run in circles and fire.
fn step(game: &mut Match) -> Result<()> {
    let time = game.next_time();
    let controls = Controls {
        angles: [0, time * 9, 0],
        buttons: time / 500 % 2,
        moves: [127, 0, 0],
        weapon: None,
    };
    for number in CLIENTS {
        let player = game.player_mut(number).context("a player has left the match")?;
        while player.clock() < time {
            player.give(Input::Hold(controls, 16));
        }
    }
    game.step(|_| {}).map_err(halted)
}

fn time(what: &str, mut work: impl FnMut() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    (0..RUNS).try_for_each(|_| work())?;
    Ok(writeln!(io::stdout(), "{what:28}{:8.2?}", start.elapsed() / RUNS)?)
}

fn halted(halt: qvmkit_match::Halt) -> anyhow::Error {
    anyhow!("the match ended: {halt:?}")
}
