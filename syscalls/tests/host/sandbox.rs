//! Whatever a module passes to a trap, it is answered or stopped, and the host survives.

use std::collections::BTreeSet;

use qvmkit_syscalls::{HostError, Server, Setup, Side};
use qvmkit_vm::Fault;

use crate::support::{booted, enter, join, program};

#[track_caller]
fn assert_stopped(result: Result<(), Fault>, call: &str, message: &str) {
    let fault = result.err().unwrap_or_else(|| panic!("{call} was allowed"));
    assert!(fault.to_string().contains(message), "{call} gave: {fault}");
    assert!(!fault.backtrace().frames().is_empty(), "{call} has no backtrace");
}

/// Each call is made when the console is given an unknown command.
fn assert_game_stopped(cases: &[(&str, &str)]) {
    for (call, message) in cases {
        let mut server = booted(&Setup::default(), &format!("if (command == 9) {{ {call}; }}"));
        enter(&mut server);
        assert_stopped(server.console_command("go"), call, message);
    }
}

#[test]
fn a_game_is_stopped_at_a_bad_argument() {
    assert_game_stopped(&[
        ("trap_Print(0)", "trap_Print: `text` is a null pointer"),
        ("trap_Print(0x40000000)", "points outside the module's memory, at 0x40000000"),
        ("trap_Argv(0, text, 0x7fffffff)", "`buffer` runs past the end"),
        ("trap_Argv(0, text, -1)", "has a size of -1"),
        ("trap_Argv(0, text, 0)", "has a size of 0"),
        ("strncpy(text, \"x\", -4)", "has a size of -4"),
        ("trap_Trace(words, 0, 0, 0, zero, 0, 1)", "`start` is a null pointer"),
        ("trap_Trace(words, zero, 0, 0, zero, 5000, 1)", "entity number 5000 is out of range"),
        ("trap_EntitiesInBox(zero, zero, words, 0x40000000)", "`list` runs past the end"),
        ("trap_LocateGameData(entities, 1025, 4, players, 4)", "count 1025 is out of range"),
        (
            "trap_LocateGameData(entities, 1024, 1 << 22, players, 4)",
            "`entities` runs past the end",
        ),
        ("entities[0].number = -1; trap_LinkEntity(entities)", "entity number -1 is out of range"),
        ("trap_LinkEntity((char *)entities + 1)", "not aligned"),
        ("trap_SetBrushModel(entities, \"*999\")", "brush model 999 is out of range"),
        ("trap_SetBrushModel(entities, \"door\")", "not a brush model's name"),
        ("trap_AreasConnected(0, 300)", "area 300 is out of range"),
        ("trap_SetConfigstring(1024, \"\")", "configstring 1024 is out of range"),
        ("trap_GetUsercmd(8, words)", "client number 8 is out of range"),
        ("trap_SendConsoleCommand(3, \"\")", "3 is out of range"),
        ("words[0] = 9999; trap_Cvar_Update(words)", "cvar handle 9999 is out of range"),
        ("trap_FS_Read(text, 1, 5)", "file handle 5 is not open"),
        ("trap_FS_Write(text, -1, 1)", "`buffer` has a size of -1"),
        ("trap_FS_FCloseFile(-1)", "file handle -1 is out of range"),
        ("trap_PC_ReadToken(64, words)", "script handle 64 is out of range"),
        ("((int (*)())-201)()", "bots are not supported"),
        ("((int (*)())-47)()", "trap 46, which a game module does not have"),
        ("trap_Error(\"\\033[2Jgone\\n\")", "trap_Error: \\u{1b}[2Jgone"),
    ]);
}

#[test]
fn sloppiness_that_engines_allow_is_allowed() {
    let calls = r#"if (!command) {
        a = trap_FS_FOpenFile("absent", &i, 0); trap_FS_Read(text, a, i); trap_FS_FCloseFile(i);
        trap_SendServerCommand(70, "print"); trap_SendServerCommand(-3000, "print");
        trap_DropClient(5000, 0); trap_SendConsoleCommand(0, 0); trap_Cvar_Update(words);
        trap_Trace(words, zero, 0, 0, zero, -1, 1); say("length", a);
    }"#;
    assert_eq!(booted(&Setup::default(), calls).take_output(), b"length -1; ");
}

#[test]
fn a_game_cannot_hoard() {
    let name = "text[0] = 'a' + i % 26; text[1] = 'a' + i / 26 % 26; text[2] = 'a' + i / 676;";
    let fill = "memset(words, 'x', 50000);";
    assert_game_stopped(&[
        (&format!("for (i = 0;; i++) {{ {name} trap_Cvar_Set(text, \"\"); }}"), "4096 cvars"),
        (&format!("{fill} trap_Cvar_Set(\"a\", words)"), "bytes in a cvar's value"),
        (&format!("{fill} trap_Cvar_Set(words, \"\")"), "bytes in a cvar's name"),
        (&format!("{fill} trap_SetConfigstring(9, words)"), "bytes in a configstring"),
        ("for (;;) trap_SendConsoleCommand(2, \"x\")", "bytes of waiting console commands"),
        ("trap_SendConsoleCommand(0, \"go\")", "nested too deeply"),
        ("for (;;) trap_FS_FOpenFile(\"a\", &i, 1)", "63 open files"),
        (
            "trap_FS_FOpenFile(\"a\", &i, 1); for (;;) trap_FS_Write(words, 50000, i)",
            "all written files",
        ),
        (
            "trap_FS_FOpenFile(\"a\", &i, 1); trap_FS_Seek(i, 1 << 30, 2); trap_FS_Write(text, 1, i)",
            "all written files",
        ),
        (
            &format!(
                "for (i = 0;; i++) {{ {name} trap_FS_FOpenFile(text, &a, 1); trap_FS_FCloseFile(a); }}"
            ),
            "1024 written files",
        ),
    ]);
}

#[test]
fn a_console_that_feeds_itself_is_stopped() {
    let mut server =
        booted(&Setup::default(), r#"if (command == 9) trap_SendConsoleCommand(2, "go\n");"#);
    let fault = server.console_command("go").unwrap_err();
    assert_eq!(fault.to_string(), "the console: the limit is 10000 console commands in one frame");
}

#[test]
fn a_cgame_is_stopped_at_a_bad_argument() {
    let mut server = booted(&Setup::default().with_cvar("sv_maxclients", "16"), "");
    let cases = [
        ("trap_GetSnapshot(1, words)", "snapshot 1 is in the future"),
        ("trap_GetUserCmd(1, words)", "user command 1 is in the future"),
        ("trap_GetServerCommand(-5)", "server command -5 is no longer kept"),
        ("trap_GetGameState(&i)", "`out` runs past the end"),
        ("trap_CM_InlineModel(200)", "brush model 200 is out of range"),
        ("trap_CM_BoxTrace(words, zero, zero, 0, 0, -1, 1)", "brush model -1 is out of range"),
        ("trap_S_UpdateEntityPosition(1024, zero)", "entity number 1024 is out of range"),
        ("for (;;) trap_SendClientCommand(\"x\")", "more than 64 commands"),
        ("words[0] = 8; trap_R_AddRefEntityToScene(words)", "reType 8 is out of range"),
    ];
    for (call, message) in cases {
        assert_stopped(join(&mut server, &format!("{call};")).0.init(), call, message);
    }
}

#[test]
fn a_game_without_players_cannot_take_a_client() {
    let mut server = Server::new(&program(Side::Game, ""), &Setup::default());
    server.boot().unwrap();
    let fault = server.connect(&Default::default()).unwrap_err();
    assert!(fault.to_string().ends_with("has not called trap_LocateGameData"));
}

/// Each frame scribbles on memory, then calls a random trap with arguments that are likely to get
/// past its first checks.
const RANDOM_CALLS: &str = r#"
#define NEXT ((state = state * 1664525 + 1013904223) >> 8)
    static unsigned state = 1;
    static const char *texts[] = { "", "*1", "a", "a.cfg", "/", "map_restart 0\n", "exec a\n", "a(b) b b" };
    static int odd[] = { 0x7fffffff, 0x80000000, 0x7fc00000, 0x7f800000, 1023, 1024, 254, 255 };
    int args[9], number;
    if (command != FRAME) return 0;
    /* A restart clears the generator, and it should not then repeat itself. */
    state += a;
    for (i = 0; i < 9; i++) {
        switch (NEXT % 8) {
        case 0: case 1: args[i] = NEXT % 5 - 1; break;
        case 2: args[i] = (int)texts[NEXT % 8]; break;
        case 3: args[i] = odd[NEXT % 8]; break;
        case 4: args[i] = NEXT % 600; break;
        case 5: args[i] = (int)(words + NEXT % 200); break;
        default: args[i] = (int)(entities + NEXT % 4);
        }
    }
    words[NEXT % 200] = odd[NEXT % 8];
    ((int *)entities)[NEXT % 516] = args[8];
    number = NEXT % 118;
    if (number > 113) number += 578 - 114;
    ((int (*)())(-1 - number))(args[0], args[1], args[2], args[3], args[4], args[5], args[6], args[7], args[8]);
"#;

#[test]
fn random_calls_never_panic() {
    const CALLS: i32 = 30_000;
    let mut refused = BTreeSet::new();
    let mut note = |result: Result<(), Fault>| {
        if let Some(HostError::BadCall { call, .. }) =
            result.as_ref().err().and_then(Fault::host_error)
        {
            refused.insert(*call);
        }
    };
    let mut server =
        booted(&Setup::default(), &format!("\n#define FRAME (a > 400 ? 8 : -1)\n{RANDOM_CALLS}"));
    let (mut client, number) = join(&mut server, &format!("\n#define FRAME 3\n{RANDOM_CALLS}"));
    for time in 0..CALLS {
        note(server.frame());
        server.message(number).into_iter().for_each(|message| client.receive(&message, 0));
        note(client.draw(time));
        note(client.take_client_commands().map(drop));
    }
    assert!(refused.len() > 50, "the calls reached too few traps: {refused:?}");
}
