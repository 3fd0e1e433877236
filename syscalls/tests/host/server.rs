//! The order in which a game is called, and what its clients are sent.

use qvmkit_protocol::{Message, Snapshot};
use qvmkit_syscalls::files::FileSystem;
use qvmkit_syscalls::{ClientLimit, Dismissal, Ending, Level, Setup, Userinfo};

use crate::support::{booted, enter, input, text};

/// Prints each command with its first argument.
const LOG: &str = r#"
    static const char *names[] = { "init", "shutdown", "connect", "begin", "userinfo", "disconnect",
        "command", "think", "frame", "console" };
    say(names[command], a);
"#;

fn numbers(message: &Message) -> Vec<i32> {
    message.snapshot.as_ref().unwrap().entities.iter().map(|entity| entity.number.0).collect()
}

#[test]
fn a_level_and_a_client_live_as_in_the_engine() {
    let mut server = booted(&Setup::default(), LOG);
    assert_eq!(text(server.take_output()), "init 0; frame 0; frame 100; frame 200; frame 300");

    let client = enter(&mut server);
    for time in [400, 410, 410, 405] {
        server.think(client, input(time)).unwrap();
    }
    server.client_command(client, "userinfo \"\\name\\x\"").unwrap();
    server.client_command(client, "give all").unwrap();
    server.frame().unwrap();
    server.client_command(client, "disconnect").unwrap();
    let expected = "connect 0; begin 0; think 0; userinfo 0; command 0; frame 450; disconnect 0";
    assert_eq!(text(server.take_output()), expected);
    assert!(server.message(client).is_none());
}

#[test]
fn a_restart_reloads_the_data_and_keeps_the_clients() {
    let mut server =
        booted(&Setup::default(), &format!("{LOG} if (!command) say(\"boots\", ++words[0]);"));
    let client = enter(&mut server);
    let before = server.message(client).unwrap().snapshot.unwrap().flags;
    server.take_output();

    server.console_command("map_restart 0").unwrap();
    let expected = "shutdown 1; init 400; boots 1; frame 400; frame 500; frame 600; connect 0; begin 0; frame 700";
    assert_eq!(text(server.take_output()), expected);
    let message = server.message(client).unwrap();
    assert_eq!(message.commands[0].text, b"map_restart\n");
    assert_eq!(message.snapshot.unwrap().flags, before ^ Snapshot::RESTART_TOGGLE);
}

/// A game that prints how it is started, and then gives these commands.
fn ordering(commands: &str) -> String {
    format!(r#"if (!command) {{ say("init", c); trap_SendConsoleCommand(2, {commands}); }}"#)
}

#[test]
fn the_games_first_commands_run_before_a_client_can_connect() {
    let mut server = booted(&Setup::default(), &ordering(r#""sets rules 5; map_restart 0\n""#));
    assert!(server.configstring(0).ends_with(br"\rules\5"));
    server.frame().unwrap();
    server.console_command("map_restart 0").unwrap();
    server.frame().unwrap();
    assert_eq!(text(server.take_output()), "init 0; init 1");
}

#[test]
fn a_game_may_load_its_map_again_but_not_for_ever() {
    let once = r#"trap_Cvar_VariableIntegerValue("sv_maxclients") == 8
        ? "sv_maxclients 99; map Arena\n" : """#;
    let mut server = booted(&Setup::default(), &ordering(once));
    assert_eq!((text(server.take_output()).as_str(), server.time()), ("init 0; init 0", 400));
    assert!(text(server.configstring(0).to_vec()).contains(r"\sv_maxclients\64\"));
    assert!(server.configstring(1).starts_with(br"\sv_cheats\0"));
    assert!(server.is_running());

    let ending = Ending::MapChange("arena".to_owned());
    assert_eq!(booted(&Setup::default(), &ordering(r#""map arena\n""#)).ending(), Some(&ending));
}

#[test]
fn a_restart_counts_down_unless_it_is_told_not_to() {
    let mut server = booted(&Setup::default(), r#"if (!command && c) say("restart", a);"#);
    server.console_command("map_restart; map_restart 0").unwrap();
    assert_eq!(server.configstring(5), b"5400");
    (0..110).for_each(|_| server.frame().unwrap());
    assert_eq!(text(server.take_output()), "restart 5400");
}

#[test]
fn an_empty_command_for_now_runs_the_queue() {
    let body = r#"if (!command) {
        trap_SendConsoleCommand(2, "set a 7; bot_enable 1\n"); trap_SendConsoleCommand(0, "");
        say("a", trap_Cvar_VariableIntegerValue("a"));
        say("bots", trap_Cvar_VariableIntegerValue("bot_enable"));
    }"#;
    assert_eq!(text(booted(&Setup::default(), body).take_output()), "a 7; bots 0");
}

#[test]
fn the_console_ends_a_match() {
    let mut server = booted(&Setup::default().with_cvar("nextmap", "map q3dm2"), LOG);
    server.take_output();
    server.console_command("unknown; vstr nextmap; unreached").unwrap();
    server.frame().unwrap();
    assert_eq!(server.ending(), Some(&Ending::MapChange("q3dm2".to_owned())));
    assert_eq!(text(server.take_output()), "console 0");
}

#[test]
fn a_client_can_be_refused_or_dropped_from_within_a_call() {
    let body = r#"
        if (command == 2) { trap_GetUserinfo(a, text, 8); return text[1] == 'n' ? 0 : (int)"no name"; }
        if (command == 6) { trap_DropClient(a, "rude"); say("after", a); }
        if (command == 5) { trap_DropClient(a, "again"); say("left", a); }
    "#;
    let mut server = booted(&Setup::default(), body);
    let refusal = server.connect(&Userinfo::default().with("name", "")).unwrap().unwrap_err();
    assert_eq!(refusal.to_string(), "no name");

    let [stays, leaves] = [(); 2].map(|()| enter(&mut server));
    server.client_command(leaves, "say").unwrap();
    assert_eq!(text(server.take_output()), "left 1; after 1");
    assert_eq!(server.dismissal(leaves).unwrap().to_string(), "rude");
    assert_eq!(server.message(stays).unwrap().commands[0].text, b"print \"Player^7 rude\n\"");
}

#[test]
fn flags_decide_who_sees_an_entity() {
    let body = "if (command == 3) {
        players[a][35] = a; ((float *)players[a])[7] = 50; link(a, 0);
        link(64, 0); link(65, 1); link(66, 0x100); link(67, 0x800); link(68, 2);
        entities[66].single = entities[67].single = entities[68].single = 1;
        link(69, 0); trap_UnlinkEntity(entities + 69);
    }";
    let mut server = booted(&Setup::default(), body);
    let [first, second] = [(); 2].map(|()| enter(&mut server));
    assert_eq!(numbers(&server.message(first).unwrap()), [1, 64, 67, 68]);
    assert_eq!(numbers(&server.message(second).unwrap()), [0, 64, 66]);
}

/// Three rooms, parted at x = 100 and x = 200. The first sees the second, which is another area,
/// and does not see the third.
fn three_rooms() -> Level {
    let (one, far) = (1_f32.to_bits() as i32, 999_f32.to_bits() as i32);
    let plane = |x: f32| [one, 0, 0, x.to_bits() as i32];
    let node = |plane, front, back| [plane, front, back, 0, 0, 0, 0, 0, 0];
    let leaf = |cluster, area| [cluster, area, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    let mut lumps = vec![Vec::new(); 17];
    lumps[1] = vec![0; 18];
    lumps[2] = [plane(100.0), plane(200.0)].concat();
    lumps[3] = [node(0, 1, -1), node(1, -3, -2)].concat();
    lumps[4] = [leaf(0, 0), leaf(1, 1), leaf(2, 0)].concat();
    lumps[7] = vec![0, 0, 0, far, far, far, 0, 0, 0, 0];
    lumps[16] = vec![3, 4, 0b011, 0b011, 0b100];
    let (mut file, mut end) = (vec![i32::from_le_bytes(*b"IBSP"), 46], 36 * 4);
    for len in lumps.iter().map(|lump| 4 * lump.len() as i32) {
        file.extend([end, len]);
        end += len;
    }
    file.extend(lumps.concat());
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/three_rooms.bsp");
    std::fs::write(path, bytemuck::cast_slice(&file)).unwrap();
    Level::load(&FileSystem::new(), path).unwrap()
}

#[test]
fn sight_passes_open_doors_and_portals() {
    let body = "
        static float places[] = { 50, 150, 250, 250, 100 };
        if (command == 3) for (i = 0; i < 5; i++) { entities[64 + i].origin[0] = places[i]; link(64 + i, i == 3 ? 0x20 : 0); }
        if (command == 9) trap_AdjustAreaPortalState(entities + 68, 1);
        if (command == 6) { ((float *)entities[64].rest)[25] = 250; link(64, 0x40); }
    ";
    let mut server = booted(&Setup::default().with_level(three_rooms()), body);
    let client = enter(&mut server);
    assert_eq!(numbers(&server.message(client).unwrap()), [64, 67, 68]);
    server.console_command("open").unwrap();
    assert_eq!(numbers(&server.message(client).unwrap()), [64, 65, 67, 68]);
    server.client_command(client, "portal").unwrap();
    assert_eq!(numbers(&server.message(client).unwrap()), [64, 65, 66, 67, 68]);
}

#[test]
fn a_snapshot_is_taken_late_and_at_most_256_long() {
    let body = "if (command == 3) {
        ((float *)players[a])[7] = 50;
        for (i = 1; i < 300; i++) link(i, 0);
        entities[7].rest[2] = 258; entities[7].number = 99;
    }";
    let mut server = booted(&Setup::default(), body);
    let client = enter(&mut server);
    let message = server.message(client).unwrap();
    assert_eq!(numbers(&message), (1..=256).collect::<Vec<_>>());
    assert_eq!(message.snapshot.unwrap().entities[6].pos.kind, 258);
}

#[test]
fn a_capsule_slips_past_a_corner_that_stops_a_box() {
    let body = "if (!command) {
        static float from[3] = { 28, 28, 200 }, to[3] = { 28, 28, 50 };
        static float mins[3] = { -16, -16, -24 }, maxs[3] = { 16, 16, 32 };
        for (i = 0; i < 3; i++) { entities[64].mins[i] = mins[i]; entities[64].maxs[i] = maxs[i]; }
        entities[64].contents = 0x2000000; entities[64].owner = 1023;
        link(64, 0); trap_Trace(words, from, mins, maxs, to, 1023, -1); say(\"box\", words[13]);
        link(64, 0x400); trap_TraceCapsule(words, from, mins, maxs, to, 1023, -1); say(\"capsule\", words[13]);
    }";
    assert_eq!(text(booted(&Setup::default(), body).take_output()), "box 64; capsule 1023");
}

#[test]
fn the_clock_and_the_seed_come_from_the_setup() {
    let body = r#"if (!command) say("seed", b); if (command == 8 && a > 400) say("now", trap_Milliseconds());"#;
    let mut server = booted(&Setup::default().with_seed(77).with_cvar("sv_fps", "40"), body);
    server.frame().unwrap();
    assert_eq!(text(server.take_output()), "seed 77; now 425");
}

#[test]
fn a_restart_in_another_game_type_loads_the_map_again_for_everyone() {
    let body = format!(r#"{LOG} if (command == 3) trap_SetConfigstring(700, "old");"#);
    let mut server = booted(&Setup::default(), &body);
    let client = enter(&mut server);
    server.take_output();
    server.console_command("g_gametype 4; map_restart 0").unwrap();
    let expected = "shutdown 0; init 400; frame 400; frame 500; frame 600; connect 0; frame 700";
    assert_eq!(text(server.take_output()), expected);
    assert_eq!(server.message(client).unwrap().gamestate.unwrap().configstrings[700], b"");
}

#[test]
fn the_sixty_fifth_unacknowledged_command_drops_a_client() {
    let body = r#"if (command == 9) for (i = 0; i < 32; i++) trap_SendServerCommand(0, "hi");
        if (command == 6) trap_SendServerCommand(0, "hi");"#;
    let mut server = booted(&Setup::default(), body);
    let client = enter(&mut server);
    server.console_command("send; send").unwrap();
    server.acknowledge(client, 1, 80);
    server.client_command(client, "one").unwrap();
    server.frame().unwrap();
    assert_eq!((server.dismissal(client), server.player(client).unwrap().ping), (None, 80));
    server.client_command(client, "more").unwrap();
    assert_eq!(server.dismissal(client), Some(&Dismissal::Limit(ClientLimit::ServerCommands)));
}

#[test]
fn the_bot_librarys_settings_are_kept() {
    let body = r#"if (!command) {
        trap_BotLibVarSet("Depth", "7"); trap_BotLibVarGet("depth", text, 9); trap_Print(text);
    }"#;
    assert_eq!(text(booted(&Setup::default(), body).take_output()), "7");
}
