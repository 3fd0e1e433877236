//! Telling what a module is for.

use qvmkit_mods::ModuleKind;
use qvmkit_syscalls::Side;
use qvmkit_vm::Opcode::{Arg, Call, Const, Enter, Leave, Pop};
use qvmkit_vm::{Image, Instruction, Module, STACK_SIZE};

/// A module that calls each of these traps with so many arguments.
fn calling(calls: &[(i32, i32)]) -> Module {
    let mut code = vec![(Enter, 64)];
    for &(number, count) in calls {
        code.extend((0..count).flat_map(|argument| [(Const, 0), (Arg, 8 + 4 * argument)]));
        code.extend([(Const, -1 - number), (Call, 0), (Pop, 0)]);
    }
    code.extend([(Const, 0), (Leave, 64)]);
    let code =
        code.into_iter().map(|(opcode, operand)| Instruction::new(opcode, operand)).collect();
    Module::new(Image { code, bss_len: STACK_SIZE, ..Image::default() }).unwrap()
}

#[test]
fn a_module_is_known_by_its_calls() {
    let game = [(3, 4), (15, 5), (18, 2), (24, 7), (30, 1), (36, 2), (19, 3)];
    let cgame = [(3, 4), (25, 7), (41, 1), (44, 1), (52, 2), (55, 2), (37, 1)];
    let ui = [(3, 2), (4, 1), (5, 3), (20, 1), (27, 9), (43, 1), (50, 4), (51, 1)];
    let foreign = game.map(|(number, count)| (number + 2, count));
    let cases: [(&[_], _); 5] = [
        (&game, ModuleKind::Game),
        (&cgame, ModuleKind::Cgame),
        (&ui, ModuleKind::Ui),
        (&foreign, ModuleKind::Foreign),
        (&[(2, 0), (106, 1)], ModuleKind::Unknown),
    ];
    for (calls, kind) in cases {
        let module = calling(calls);
        assert_eq!(ModuleKind::of(&module), kind);
        for side in [Side::Game, Side::Cgame] {
            let is_allowed = kind == side.into() || kind == ModuleKind::Unknown;
            assert_eq!(ModuleKind::expect(side, &module).is_ok(), is_allowed, "{kind} as {side}");
        }
    }
}

#[test]
fn one_odd_call_does_not_condemn_a_small_module() {
    assert_eq!(ModuleKind::expect(Side::Game, &calling(&[(52, 2)])), Ok(()));
}
