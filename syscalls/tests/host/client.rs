//! What cgame is told, and what is recorded of it.

use glam::Vec3;
use qvmkit_syscalls::Setup;
use qvmkit_syscalls::abi::EntityNumber;

use crate::support::{booted, input, join, message, text};

#[test]
fn configstrings_change_when_cgame_reads_the_command() {
    let game = r#"if (command == 9) {
        memset(text, '%', 2500); trap_SetConfigstring(700, text); trap_Cvar_Register(0, "shared", "5", 8);
    }"#;
    let cgame = r#"if (command == 3) {
        trap_GetSnapshot(1, words);
        for (i = 1, c = words[13442]; i <= c; i++) {
            trap_GetGameState(words); say("length", words[700] ? words[5024] - words[700] - 1 : 0);
            say("ready", trap_GetServerCommand(i));
        }
        trap_GetGameState(words); say("last", ((char *)words)[4096 + words[700] + 2499]);
    }"#;
    let mut server = booted(&Setup::default(), game);
    let (mut client, number) = join(&mut server, cgame);
    client.init().unwrap();
    server.console_command("change").unwrap();
    server.frame().unwrap();
    client.receive(&message(&mut server, number), 0);
    assert_eq!(client.cvar("shared"), None);

    client.draw(server.time()).unwrap();
    let expected =
        "length 0; ready 0; length 0; ready 0; length 0; ready 1; length 2500; ready 1; last 46";
    assert_eq!(text(client.take_output()), expected);
    assert_eq!(client.cvar("shared").as_deref(), Some("5"));
}

#[test]
fn input_and_snapshots_are_kept_for_a_while() {
    let cgame = r#"if (command == 3) {
        b = trap_GetCurrentCmdNumber();
        words[0] = 1; say("oldest", trap_GetUserCmd(b - 63, words)); say("time", words[0]);
        say("older", trap_GetUserCmd(b - 64, words));
        trap_GetCurrentSnapshotNumber(&b, &c);
        say("oldest", trap_GetSnapshot(b - 31, words)); say("older", trap_GetSnapshot(b - 32, words));
    }"#;
    let mut server = booted(&Setup::default(), "");
    let (mut client, number) = join(&mut server, cgame);
    client.draw(0).unwrap();
    assert_eq!(text(client.take_output()), "oldest 1; time 0; older 0; oldest 0; older 0");

    for time in 1..=100 {
        client.add_usercmd(input(time));
        client.receive(&message(&mut server, number), 0);
    }
    client.draw(100).unwrap();
    assert_eq!(text(client.take_output()), "oldest 1; time 37; older 0; oldest 1; older 0");
}

#[test]
fn the_scene_holds_the_world_and_the_last_position() {
    let cgame = r#"if (command == 3) {
        static float early[3] = { 1, 1, 1 }, late[3] = { 4, 5, 6 };
        trap_S_UpdateEntityPosition(70, early); trap_S_UpdateEntityPosition(70, late);
        trap_S_AddLoopingSound(70, late, early, trap_S_RegisterSound("fly.wav", 0));
        words[2] = trap_R_RegisterModel("*3"); trap_R_AddRefEntityToScene(words);
        words[19] = 0; trap_R_RenderScene(words);
        words[2] = trap_R_RegisterModel("head.md3"); trap_R_AddRefEntityToScene(words);
        words[19] = 1; trap_R_RenderScene(words);
    }"#;
    let (mut client, _) = join(&mut booted(&Setup::default(), ""), cgame);
    client.draw(1).unwrap();
    client.draw(2).unwrap();
    let scene = client.scene();
    assert_eq!(scene.position(EntityNumber(70)), Some(Vec3::new(4.0, 5.0, 6.0)));
    let ([sound], [model]) = (scene.loops(), scene.entities()) else { panic!("{scene:?}") };
    assert_eq!((client.asset_name(sound.sound), sound.velocity), (Some("fly.wav"), Vec3::ONE));
    assert_eq!(client.asset_name(model.model), Some("*3"));
}

#[test]
fn commands_and_userinfo_go_to_the_server() {
    let cgame = r#"
        if (command == 0) { trap_Cvar_Register(0, "cg_hop", "1", 2); trap_SendClientCommand("hello"); }
        if (command == 2) { trap_Argv(0, text, 99); return text[0] == 'm'; }
    "#;
    let (mut client, _) = join(&mut booted(&Setup::default(), ""), cgame);
    client.init().unwrap();
    client.console_command("mine; +attack; team red; set x 1").unwrap();
    let [hello, team, userinfo] = &client.take_client_commands().unwrap()[..] else {
        panic!("three commands")
    };
    assert_eq!([hello, team], ["hello", "team red"]);
    assert!(
        userinfo.starts_with("userinfo \"\\name\\Player\\") && userinfo.ends_with("\\cg_hop\\1\"")
    );
    assert!(client.take_client_commands().unwrap().is_empty());
}

#[test]
fn both_sides_get_the_same_stand_ins() {
    let body = r#"if (command == 0) {
        say("skin", trap_FS_FOpenFile("models/players/any/head_default.skin", 0, 0));
        say("rows", trap_FS_FOpenFile("models/players/any/animation.cfg", &i, 0) > 0);
        say("other", trap_FS_FOpenFile("models/players/any/sounds.cfg", 0, 0));
    }"#;
    let mut server = booted(&Setup::default(), body);
    assert_eq!(text(server.take_output()), "skin 1; rows 1; other 0");
    let (mut client, _) = join(&mut server, body);
    client.init().unwrap();
    assert_eq!(text(client.take_output()), "skin 1; rows 1; other 0");
}

#[test]
fn the_server_can_empty_a_cvar_on_the_client() {
    let game = r#"if (!command) trap_Cvar_Register(0, "shared", "", 8);"#;
    let cgame = r#"trap_Cvar_Register(0, "shared", "cgame's own", 8);"#;
    let (mut client, _) = join(&mut booted(&Setup::default(), game), cgame);
    client.init().unwrap();
    assert_eq!(client.cvar("shared").as_deref(), Some(""));
}

#[test]
fn only_cgame_can_read_the_entities_twice() {
    let body = r#"if (!command) {
        for (a = 0; trap_GetEntityToken(text, 99); a++) {}
        for (b = 0; trap_GetEntityToken(text, 99); b++) {}
        say("first", a > 0); say("again", b == a);
    }"#;
    let mut server = booted(&Setup::default(), body);
    assert_eq!(text(server.take_output()), "first 1; again 0");
    let (mut client, _) = join(&mut server, body);
    client.init().unwrap();
    assert_eq!(text(client.take_output()), "first 1; again 1");
}

#[test]
fn cgame_finds_no_key_bound_and_no_extension() {
    let cgame = r#"
        trap_Key_SetCatcher(8); say("catcher", trap_Key_GetCatcher());
        say("key", trap_Key_GetKey("+attack"));
        trap_Cvar_VariableStringBuffer("//trap_GetValue", text, 9); say("extensions", text[0]);
    "#;
    let (mut client, _) = join(&mut booted(&Setup::default(), ""), cgame);
    client.init().unwrap();
    assert_eq!(text(client.take_output()), "catcher 8; key -1; extensions 0");
}

#[test]
fn a_mark_comes_back_only_where_there_is_a_surface() {
    let cgame = r#"
        static float points[3][3] = { { 0, 0, 0 }, { 8, 0, 0 }, { 0, 8, 0 } }, down[3] = { 0, 0, -20 };
        points[0][2] = points[1][2] = points[2][2] = a;
        say("fragments", trap_CM_MarkFragments(3, points, down, 9, words, 4, words + 100));
    "#;
    let (mut client, _) =
        join(&mut booted(&Setup::default(), ""), &format!("{cgame} say(\"points\", words[101]);"));
    [100, 1].into_iter().for_each(|height| client.draw(height).unwrap());
    assert_eq!(text(client.take_output()), "fragments 0; points 0; fragments 1; points 3");
}
