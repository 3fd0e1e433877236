//! A match between OpenArena's bots that a dedicated server plays alike every time.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{Run, preloadable, write, write_pk3};

const BOTS: &str =
    "Sarge Grunt Major Kyonshi Angelyss Arachna Assassin Ayumi Beret Gargoyle Merman Penguin";

/// Has the game at `module` played under the server's interpreter and its JIT, and demands the same
/// log of both. `data` is OpenArena's `baseoa` folder.
#[track_caller]
pub fn assert_plays_alike(server: &Path, data: &Path, module: &Path) {
    let [interpreted, compiled] = ["1", "2"].map(|vm_game| play(server, data, module, vm_game));
    let kills = interpreted.iter().filter(|line| line.contains("Kill: ")).count();
    let parting = std::iter::zip(&interpreted, &compiled).find(|(a, b)| a != b);
    let subject = format!("{} in {}", module.display(), server.display());
    assert!(kills > 30, "{subject}: only {kills} kills");
    assert_eq!((parting, compiled.len()), (None, interpreted.len()), "{subject}");
}

/// The kills and pickups of one minute, each with its time.
fn play(server: &Path, data: &Path, module: &Path, vm_game: &str) -> Vec<String> {
    let home = tempfile::tempdir().unwrap();
    let (clock, game) = (preloadable("steady_clock.c", home.path()), home.path().join("bots"));
    // Quake3e prefers any pk3 to a loose module.
    write_pk3(game.join("zz.pk3"), &[("vm/qagame.qvm", &fs::read(module).unwrap())]);
    let joins: String = BOTS.split(' ').map(|bot| format!("addbot {bot} 5\n")).collect();
    let rules = "set fraglimit 0; set timelimit 1; set sv_maxclients 16; set bot_enable 1";
    write(game.join("match.cfg"), format!("{rules}; map aggressor; set nextmap quit\n{joins}"));

    let mut command = Command::new("timeout");
    command.args(["60", "env"]).arg(format!("LD_PRELOAD={}", clock.display())).arg(server);
    let cvars = [
        ("net_enabled", "0"),
        ("dedicated", "1"),
        ("com_basegame", "baseoa"),
        ("fs_basegame", "baseoa"),
        ("fs_basepath", data.parent().unwrap().to_str().unwrap()),
        ("fs_homepath", home.path().to_str().unwrap()),
        ("fs_game", "bots"),
        ("vm_game", vm_game),
    ];
    command.args(cvars.into_iter().flat_map(|(name, value)| ["+set", name, value]));
    let run = Run::of(command.args(["+exec", "match.cfg"]).stdin(Stdio::null())).exits(0);
    assert_eq!(run.stderr.contains("VM file qagame compiled"), vm_game == "2", "{}", run.stderr);
    let log = String::from_utf8_lossy(&fs::read(game.join("games.log")).unwrap()).into_owned();
    let events = log.lines().filter(|line| line.contains("Kill: ") || line.contains("Item: "));
    events.map(str::to_owned).collect()
}
