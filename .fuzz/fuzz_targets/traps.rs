#![no_main]

use arbitrary::Arbitrary;
use qvmkit_fuzz::limits;
use qvmkit_syscalls::abi::UserCmd;
use qvmkit_syscalls::{Client, Server, Setup, Side, Userinfo};
use qvmkit_vm::Opcode::{Arg, Call, Const, Enter, Leave, Pop};
use qvmkit_vm::{Engine, Fault, Image, Instruction, Interpreter, Module, Program, STACK_SIZE};

const FRAME: i32 = 8 + 4 * 16;
/// `trap_LocateGameData`, with entities and players that overlap the fuzzer's memory.
const LOCATE: (u8, [i32; 5]) = (15, [0, 8, 1024, 8192, 512]);
const NAMES: [&str; 8] =
    ["", "a.cfg", "maps/arena.bsp", "../x", "sv_fps", "*1", "map_restart\n", "\\name\\x"];

#[derive(Arbitrary, Debug)]
struct Input {
    side_is_game: bool,
    calls: Vec<(u8, Vec<Argument>)>,
    memory: Vec<u8>,
}

#[derive(Arbitrary, Debug)]
enum Argument {
    Small(i8),
    Entity(u8),
    Name(u8),
    Float(f32),
    NearTheEnd(u8),
    Any(i32),
}

impl Argument {
    fn value(&self) -> i32 {
        match *self {
            Self::Small(value) => value.into(),
            Self::Entity(number) => i32::from(number % 10) * 1024,
            Self::Name(index) => name_address(usize::from(index) % NAMES.len()) as i32,
            Self::Float(value) => value.to_bits() as i32,
            Self::NearTheEnd(distance) => -1 - i32::from(distance),
            Self::Any(value) => value,
        }
    }
}

fn name_address(index: usize) -> usize {
    16384 + 32 * index
}

/// A module that makes the same calls at every entry.
fn program(calls: &[(u8, Vec<i32>)], memory: &[u8], setup: &Setup, side: Side) -> Program {
    let mut code = vec![(Enter, FRAME)];
    for (trap, arguments) in calls {
        let slots = (8..FRAME).step_by(4).zip(arguments);
        code.extend(slots.flat_map(|(slot, &value)| [(Const, value), (Arg, slot)]));
        code.extend([(Const, -1 - i32::from(*trap)), (Call, 0), (Pop, 0)]);
    }
    code.extend([(Const, 0), (Leave, FRAME)]);
    let mut data = memory.to_vec();
    data.resize(name_address(NAMES.len()), 0);
    for (index, name) in NAMES.iter().enumerate() {
        data[name_address(index)..][..name.len()].copy_from_slice(name.as_bytes());
    }
    let code =
        code.into_iter().map(|(opcode, operand)| Instruction::new(opcode, operand)).collect();
    let module =
        Module::new(Image { code, data, bss_len: 2 * STACK_SIZE, ..Image::default() }).unwrap();
    Interpreter.prepare(&module, &setup.intrinsics(side)).unwrap()
}

fn play(input: &Input) -> Result<(), Fault> {
    let setup = Setup::default().with_limits(limits());
    let fuzzed =
        input.calls.iter().map(|(trap, list)| (*trap, list.iter().map(Argument::value).collect()));
    let (mut game_calls, mut cgame_calls) = (vec![(LOCATE.0, LOCATE.1.to_vec())], Vec::new());
    if input.side_is_game { &mut game_calls } else { &mut cgame_calls }.extend(fuzzed);

    let mut server = Server::new(&program(&game_calls, &input.memory, &setup, Side::Game), &setup);
    server.boot()?;
    let Ok(player) = server.connect(&Userinfo::default())? else { return Ok(()) };
    let cgame = program(&cgame_calls, &input.memory, &setup, Side::Cgame);
    let mut client = Client::new(&cgame, &setup, &Userinfo::default());
    server.message(player).into_iter().for_each(|gamestate| client.receive(&gamestate, 0));
    client.init()?;
    server.think(player, UserCmd::default())?;
    server.frame()?;
    server.message(player).into_iter().for_each(|message| client.receive(&message, 0));
    client.draw(server.time())?;
    server.shutdown()
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    if let Err(fault) = play(&input) {
        std::hint::black_box(fault.to_string());
    }
});
