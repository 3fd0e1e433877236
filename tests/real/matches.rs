//! Matches of OpenArena with several clients.

use qvmkit_jit::Jit;
use qvmkit_match::{Controls, Input, Match, Network};
use qvmkit_syscalls::abi::ClientNumber;
use qvmkit_syscalls::{Setup, Side, Userinfo};
use qvmkit_testkit::rebuild::{Built, number};
use qvmkit_testkit::{Run, write};
use qvmkit_vm::{Engine, Module};

use crate::check::changes::{PLAIN, tree};
use crate::support::data;

const CLIENTS: [ClientNumber; 2] = [ClientNumber(0), ClientNumber(1)];

/// Both players run in circles, jump and fire, each in a rhythm of its own.
fn play_on(game: &mut Match, frames: usize) {
    for _ in 0..frames {
        let time = game.next_time();
        for (number, rhythm) in CLIENTS.into_iter().zip([300, 700]) {
            let (angles, is_on) = ([0, time * 9, 0], time / rhythm % 2 == 0);
            let controls = Controls {
                angles,
                buttons: is_on.into(),
                moves: [127, 0, 127 * i8::from(is_on)],
                weapon: None,
            };
            let player = game.player_mut(number).unwrap();
            while player.clock() < time {
                player.give(Input::Hold(controls, 16));
            }
        }
        game.step(|_| {}).unwrap();
    }
}

fn memories(game: &Match) -> Vec<&[u8]> {
    let cgames = CLIENTS.map(|number| game.player(number).unwrap().client().memory().as_bytes());
    [&cgames[..], &[game.server().memory().as_bytes()]].concat()
}

#[test]
fn a_clone_plays_on_with_the_same_bits_and_leaves_its_original_alone() {
    let (built, setup) = (tree().both(&[PLAIN]), Setup::default());
    let [game, cgame] =
        [(Side::Game, "vm/qagame.qvm"), (Side::Cgame, "vm/cgame.qvm")].map(|(side, name)| {
            let module = Module::open(built.path().join(name)).unwrap();
            Jit::new().prepare_exact(&module, &setup.intrinsics(side)).unwrap()
        });
    let mut original = Match::new(&game, &setup);
    original.boot().unwrap();
    for (index, network) in [(50, 0), (180, 15)]
        .map(|(lag, loss)| Network { lag, loss, ..Network::default() })
        .into_iter()
        .enumerate()
    {
        let userinfo = Userinfo::default().with("cl_guid", &format!("{index:032}"));
        original.join(&cgame, &setup, &userinfo, network, |_| {}).unwrap().unwrap();
        (0..3).for_each(|_| original.step(|_| {}).unwrap());
    }
    play_on(&mut original, 100);

    let (mut clone, untouched) = (original.clone(), original.clone());
    play_on(&mut clone, 200);
    assert!(memories(&original) == memories(&untouched));
    assert!(memories(&original).iter().zip(memories(&clone)).all(|(a, b)| *a != b));
    play_on(&mut original, 200);
    assert!(memories(&original) == memories(&clone));
}

fn check(built: &Built, scenario: &str, flags: &[&str]) -> Run {
    let path = write(
        built.path().join("match.toml"),
        format!("version = 1\nserver-cvars.sv_cheats = 1\n{scenario}"),
    );
    built.check(&[&["--scenario", path.to_str().unwrap()], flags].concat())
}

/// The first player and so many others, who all do the same from a station each.
fn crowd(others: usize, play: &str) -> String {
    let player = |n| format!("[players.p{n}]\nlag = {}\nloss = {}\n", 20 + n * 30 % 250, n % 3 * 5);
    let part = |n| {
        format!(
            "[scene.players.p{n}]\nat = 'flat'\noffset = [{}, {}, 0]\n{play}\n",
            n % 8 * 40,
            n / 8 * 40 - 140
        )
    };
    let (players, parts): (String, String) =
        (0..others as i32).map(|n| (player(n), part(n))).unzip();
    format!("{players}[[scene]]\nname = 'all'\nat = 'range'\n{play}\n{parts}")
}

#[test]
fn eight_clients_fight_on_a_real_map() {
    let fight = "weapons = [4, 5, 8]\nsteps = [{ ms = 2000, forward = 127, turn = 70, buttons = ['attack'] }]";
    let flags =
        ["--data", data().to_str().unwrap(), "--map", "oa_dm1", "--json", "--trace", "Print"];
    let run = check(&tree().both(&[PLAIN]), &crowd(7, fight), &flags)
        .exits(0)
        .complains("ClientBegin: 7");
    let report = run.json();
    assert_eq!(report["findings"], serde_json::json!([]));
    assert!(number(&report["coverage"]["moves"]["firing"]) > 300.0, "{report}");
}

#[test]
fn a_full_server_plays() {
    let scenario = crowd(63, "steps = [{ ms = 400, up = 127 }]");
    check(&tree().both(&[PLAIN]), &scenario, &["--trace", "Print"])
        .exits(0)
        .complains("ClientBegin: 63");
}

#[test]
fn nobody_dies_but_a_mortal_who_is_shot() {
    let built = tree().both(&[PLAIN]);
    let duel = "[[scene]]\nname = 'duel'\nat = 'range'\nweapons = [7]\nsteps = [{ ms = 2000, buttons = ['attack'] }]\n";
    let rival = |mortal| {
        format!("[players.Rival]\nmortal = {mortal}\n{duel}players.Rival.offset = [300, 0, 0]")
    };
    for (scenario, kills) in
        [(format!("{duel}target = [300, 0, 0]"), 0), (rival(false), 0), (rival(true), 1)]
    {
        let log = check(&built, &scenario, &["--trace", "game:Print"]).exits(0).stderr;
        assert_eq!(log.matches(": Player killed ").count(), kills, "{log}");
        assert!(!log.contains("killed Player"), "{log}");
    }
}
