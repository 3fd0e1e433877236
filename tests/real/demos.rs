//! Demos, in Debian's client and from OpenArena's data.

use std::fs;
use std::path::Path;
use std::process::Command;

use qvmkit_syscalls::files::{FileSystem, Name};
use qvmkit_testkit::rebuild::{Change, edit, number};
use qvmkit_testkit::{Run, copy_tree, qvm, testdata, write};
use tempfile::tempdir;

use crate::check::changes::{ACCEL, tree};
use crate::support::{data, installed};

const SIZE: [usize; 2] = [160, 120];

/// Plays a demo of the game folders, with the modules in `home/mod`. Returns the console.
fn client(home: &Path, demo: &str, settings: &[&str]) -> String {
    let mut client = Command::new(installed(Path::new("/usr/bin/xvfb-run"), "xvfb"));
    client.envs([("LIBGL_ALWAYS_SOFTWARE", "1"), ("SDL_AUDIODRIVER", "dummy")]).env("HOME", home);
    client.args(["-a", "-s", "-screen 0 320x240x24 -nolisten tcp", "timeout", "-k2", "120"]);
    client.arg(installed(Path::new("/usr/lib/ioquake3/ioquake3"), "ioquake3"));
    client.args(["+set", "fs_homepath"]).arg(home);
    client.args(["+set", "fs_basepath"]).arg(data().parent().unwrap());
    let (width, height) =
        (format!("r_customwidth {}", SIZE[0]), format!("r_customheight {}", SIZE[1]));
    let usual = "net_enabled 0,cl_motd 0,com_basegame baseoa,fs_game mod,vm_cgame 2,vm_ui 2,\
                 s_initsound 0,cl_renderer opengl1,r_mode -1,r_fullscreen 0,timedemo 1,nextdemo quit";
    for setting in usual.split(',').chain([&*width, &height]).chain(settings.iter().copied()) {
        let (name, value) = setting.split_once(' ').unwrap();
        client.args(["+set", name, value]);
    }
    Run::of(client.args(["+demo", demo])).exits(0).stderr
}

/// OpenArena with an accelerating rocket, in `home/mod`. A client needs its ui too.
fn install(home: &Path) {
    qvm!("build", crate::support::source(), "--out", home.join("mod"), "-w").exits(0);
    copy_tree(tree().both(&[ACCEL]).with_debug_files().path(), &home.join("mod"));
}

const ROCKET: &str = r#"
    version = 1
    loss = 5
    server-cvars = { sv_cheats = 1, pmove_fixed = 1 }
    [[scene]]
    name = "a rocket"
    at = "flat"
    weapons = [5]
    steps = [{ ms = 100, buttons = ["attack"] }, { ms = 1000, command = "say hello" }]
"#;

#[test]
fn a_real_client_shows_our_demo_and_gives_cgame_what_we_do() {
    let home = tempdir().unwrap();
    let at = |name: &str| home.path().join("mod").join(name);
    install(home.path());
    let (scenario, demo) = (write(at("rocket.toml"), ROCKET), at("demos/rocket.dm_68"));
    qvm!("check", at(""), "--scenario", scenario, "--record", demo).exits(0);
    let played = qvm!("replay", demo, at(""), "--json").exits(0).json();

    write(at("shoot.cfg"), "wait 20; screenshot arena");
    let settings =
        ["activeAction exec shoot.cfg", "cg_draw2D 0", "cg_drawGun 0", "con_notifytime 0"];
    let console = client(home.path(), "rocket.dm_68", &settings);
    let frames = format!("\n{} frames ", played["cgame"]["frames"]);
    assert!(console.contains(&frames) && console.contains("hello"), "{console}");
    // The lowest rows come first. They show the floor, whose squares have two shades of grey.
    let picture = fs::read(at("screenshots/arena.tga")).unwrap();
    let (pixels, _) = picture[18..].as_chunks::<3>();
    let mut shades =
        Vec::from_iter(pixels[..SIZE[0] * SIZE[1] * 2 / 5].iter().map(|pixel| pixel[1]));
    shades.sort_unstable();
    let common = shades.chunk_by(u8::eq).filter(|same| same.len() > 500 && same[0] > 50);
    assert_eq!(common.count(), 2);

    let viewer = [testdata("host/demo_view.c"), testdata("rockets/cgame/traps.asm")];
    let more = "code\nequ trap_Cvar_VariableStringBuffer -7\nequ trap_Args -10\n";
    qvm!("cc", viewer[0], viewer[1], write(at("more.asm"), more), "-o", at("vm/cgame.qvm"))
        .exits(0);
    let view = |console: &str| {
        Vec::from_iter(console.lines().filter(|line| line.starts_with("view: ")).map(str::to_owned))
    };
    // The second was recorded in the middle of a match, by another engine.
    for name in ["rocket.dm_68", "stress_q3dm6ishv2.dm_70"] {
        let ours = qvm!("replay", format!("demos/{name}"), at(""), "--data", data(), "--console");
        let ours = view(&ours.exits(0).stderr);
        let theirs = view(&client(home.path(), name, &["com_protocol 70"]));
        assert!(ours.len() > 100 && ours.ends_with(&["view: shutdown".to_owned()]));
        assert_eq!(ours.iter().zip(&theirs).enumerate().find(|(_, (a, b))| a != b), None, "{name}");
        assert_eq!(ours.len(), theirs.len());
    }
}

#[test]
fn every_demo_of_openarenas_plays_in_the_cgame_of_its_time() {
    /// Most are from before the game had a version of its own, or runes among its stats.
    const OLDER: Change = &[
        edit("code/game/bg_public.h", "BASEGAME \"-1\"", "\"baseq3-1\""),
        edit("code/game/bg_public.h", "\tSTAT_PERSISTANT_POWERUP,", ""),
        edit(
            "code/game/bg_public.h",
            "\tSTAT_MAX_HEALTH",
            "STAT_MAX_HEALTH, STAT_PERSISTANT_POWERUP",
        ),
    ];
    let (present, older) = (tree().both(&[]), tree().both(&[OLDER]));
    let mut files = FileSystem::new();
    files.mount(data()).unwrap();
    let mut names = Vec::from_iter(files.names_under(&Name::new("demos").unwrap()));
    names.retain(|name| name.contains(".dm_"));
    assert!(names.len() >= 10, "{names:?}");
    for name in names {
        let cgame = if name.ends_with("71") { &present } else { &older };
        let run = qvm!("replay", format!("demos/{name}"), cgame.path(), "--data", data(), "--json");
        let played = run.exits(0).json();
        let frames = number(&played["cgame"]["frames"]);
        assert!((frames - 20.0 * number(&played["seconds"])).abs() < 3.0, "{played}");
    }
}
