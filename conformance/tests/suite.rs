//! The suite is whole, the interpreter passes it, and a broken interpreter does not.

use qvmkit_conformance::{Case, Ending, Outcome, suite};
use qvmkit_vm::Opcode::{self, *};
use qvmkit_vm::{Engine, EngineError, Instruction, Interpreter, Intrinsics, Module, Program};

fn case<'a>(suite: &'a [Case], name: &str) -> &'a Case {
    let found = suite.iter().find(|case| case.name() == name);
    found.unwrap_or_else(|| panic!("there is no case {name}"))
}

#[test]
fn names_are_unique_and_every_case_checks_something() {
    let suite = suite();
    assert!(suite.windows(2).all(|pair| pair[0].name() < pair[1].name()));
    assert!(suite.iter().all(|case| case.check_count() > 0 && case.about().ends_with('.')));
}

#[test]
fn the_interpreter_passes() {
    for case in suite() {
        let outcome = case.run(&Interpreter);
        assert!(outcome.is_pass(), "{}: {outcome}", case.name());
    }
}

/// Opcodes that an engine might take for each other.
#[rustfmt::skip]
const LOOKALIKES: &[(Opcode, Opcode)] = &[
    (Undef, Ignore), (Break, Undef), (Call, Bcom), (Jump, Pop), (Eq, Eqf), (Ne, Nef),
    (Lti, Ltu), (Lei, Leu), (Gti, Gtu), (Gei, Geu), (Ltf, Lef), (Gtf, Gef),
    (Load2, Load1), (Load4, Load2), (Store2, Store1), (Store4, Store2), (Sex8, Sex16), (Negi, Bcom),
    (Add, Bor), (Sub, Bxor), (Divi, Divu), (Modi, Modu), (Muli, Mulf), (Mulu, Mulf), (Band, Bor),
    (Lsh, Rshu), (Rshi, Rshu), (Negf, Negi), (Addf, Subf), (Divf, Mulf), (Cvif, Cvfi),
];

/// The interpreter, with one opcode done wrong.
struct Broken(Opcode);

impl Broken {
    fn misread(&self, Instruction { opcode, operand }: Instruction) -> Instruction {
        let (opcode, operand) = match (self.0, opcode) {
            // The verifier wants these two to agree.
            (Enter, Enter | Leave) => (opcode, operand + 4),
            (broken, _) if broken != opcode => (opcode, operand),
            (Leave, _) => (Undef, 0),
            (Push, _) => (Const, 1),
            (Pop, _) => (Arg, 8),
            (Const, _) => (Const, if operand == -129 { 127 } else { operand }),
            (Local | Arg, _) => (opcode, operand & 0x7f),
            (BlockCopy, _) => (opcode, operand & !4),
            _ => {
                let mut pairs = LOOKALIKES.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
                (pairs.find(|pair| pair.0 == opcode).unwrap().1, operand)
            }
        };
        Instruction::new(opcode, operand)
    }
}

impl Engine for Broken {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        let mut image = module.image().clone();
        image.code.iter_mut().for_each(|instruction| *instruction = self.misread(*instruction));
        Interpreter.prepare(&Module::new(image).unwrap(), intrinsics)
    }
}

#[test]
fn each_opcode_has_a_case_that_fails_when_it_is_broken() {
    let suite = suite();
    for &opcode in Opcode::ALL {
        let name = if opcode == Push { "push-value".into() } else { opcode.name().to_lowercase() };
        let outcome = case(&suite, &format!("opcode/{name}")).run(&Broken(opcode));
        assert!(!outcome.is_pass(), "{opcode} can be broken unnoticed");
    }
}

#[test]
fn a_wrong_result_comes_with_the_code_that_gave_it() {
    let outcome = case(&suite(), "opcode/rshi").run(&Broken(Rshi));
    let report = "7fffffff, expected 0xffffffff, a = 0xffffffff, b = 0x1: \
                  LOCAL a; LOAD4; LOCAL b; LOAD4; RSHI";
    assert_eq!(outcome, Outcome::Wrong(report.to_owned()));
}

#[test]
fn an_error_counts_only_if_it_comes_at_the_right_time() {
    let suite = suite();
    let judge = |name, output, ending| case(&suite, name).judge(output, ending).kind();
    let (began, stopped) = ("conformance: begin x\n", || Ending::Stopped(String::new()));
    assert_eq!(judge("opcode/undef", began, stopped()), "pass");
    assert_eq!(judge("opcode/undef", "", stopped()), "refused");
    assert_eq!(judge("opcode/undef", began, Ending::Died(String::new())), "died");
    assert_eq!(judge("opcode/unknown", "", stopped()), "pass");
    assert_eq!(judge("opcode/unknown", began, stopped()), "error");
    assert_eq!(judge("opcode/add", began, Ending::Finished), "wrong");
    assert_eq!(judge("opcode/add", "conformance: pass x\n", Ending::Finished), "wrong");
}
