//! Builds modules from C, with every trap of their side declared.

use qvmkit_compiler::{Compiler, MemoryFiles, Target};
use qvmkit_protocol::{Decoder, Encoder, Message};
use qvmkit_syscalls::abi::{ClientNumber, UserCmd};
use qvmkit_syscalls::{Client, Server, Setup, Side, Userinfo};
use qvmkit_vm::{Engine, Interpreter, Module, Program};

/// `vmMain` comes first, so helpers are declared before it and defined after it.
const HEAD: &str = "
typedef struct { int number, rest[103], linked, links, flags, single, bmodel; float mins[3], maxs[3];
    int contents; float absmin[3], absmax[3], origin[3], angles[3]; int owner; } entity_t;
entity_t entities[300];
int players[8][120], words[14000];
float zero[3];
char text[4096];
void say(const char *word, int number), locate(void), link(int slot, int flags);
";

const HELPERS: &str = "
void say(const char *word, int number) {
    char digits[16], *at = digits + 13;
    unsigned rest = number < 0 ? -number : number;
    at[0] = ';'; at[1] = ' '; at[2] = 0;
    do *--at = '0' + rest % 10; while (rest /= 10);
    if (number < 0) *--at = '-';
    *--at = ' ';
    trap_Print(word); trap_Print(at);
}
#ifdef GAME
void locate(void) { trap_LocateGameData(entities, 300, sizeof *entities, players, sizeof *players); }
void link(int slot, int flags) {
    entities[slot].number = slot; entities[slot].flags = flags; entities[slot].origin[2] = 50;
    trap_LinkEntity(entities + slot);
}
#endif
";

/// A module whose `vmMain(command, a, b, c)` has this body.
pub(crate) fn module(side: Side, body: &str) -> Module {
    let traps =
        || (0..600).filter_map(|number| Some((side.trap_name(number)?, -1 - number as i32)));
    let declarations: String = traps().map(|(name, _)| format!("int {name}();\n")).collect();
    let addresses: String =
        traps().map(|(name, address)| format!("equ {name} {address}\n")).collect();
    let define = side.to_string().to_uppercase();
    let source = format!(
        "#define {define}\n{declarations}{HEAD}\
         int vmMain(int command, int a, int b, int c) {{\nint i;\n{body}\nreturn 0;\n}}{HELPERS}"
    );
    let files = MemoryFiles::from_iter([
        ("main.c", source.as_str()),
        ("traps.asm", &format!("code\n{addresses}")),
    ]);
    let built = Compiler::new().build(&files, &Target::new(["main.c", "traps.asm"]));
    built.unwrap_or_else(|errors| panic!("{errors}")).load().unwrap()
}

pub(crate) fn program(side: Side, body: &str) -> Program {
    Interpreter.prepare(&module(side, body), &Setup::default().intrinsics(side)).unwrap()
}

/// A server whose game has located its entities, and then done `body` for each command.
pub(crate) fn booted(setup: &Setup, body: &str) -> Server {
    let mut server =
        Server::new(&program(Side::Game, &format!("if (command == 0) locate();\n{body}")), setup);
    server.boot().unwrap();
    server
}

/// Connects a client that has no cgame, and lets it into the level.
pub(crate) fn enter(server: &mut Server) -> ClientNumber {
    join(server, "").1
}

/// Connects a client whose cgame has this body and has not been started.
pub(crate) fn join(server: &mut Server, body: &str) -> (Client, ClientNumber) {
    let number = server.connect(&Userinfo::default()).unwrap().unwrap();
    let mut client =
        Client::new(&program(Side::Cgame, body), &Setup::default(), &Userinfo::default());
    client.receive(&message(server, number), 0);
    server.think(number, input(server.time())).unwrap();
    (client, number)
}

/// The server's next message, as it comes out of the network.
pub(crate) fn message(server: &mut Server, client: ClientNumber) -> Message {
    let sent = server.message(client).unwrap();
    Decoder::default().decode(sent.number, &Encoder::default().encode(&sent)).unwrap()
}

pub(crate) fn input(time: i32) -> UserCmd {
    UserCmd { time, ..UserCmd::default() }
}

pub(crate) fn text(output: Vec<u8>) -> String {
    String::from_utf8(output).unwrap().trim_end_matches("; ").to_owned()
}
