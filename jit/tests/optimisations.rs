//! For each condition under which the JIT rewrites code, a well-defined program that goes wrong if the
//! condition is ignored. Each runs on every engine, and in each of the JIT's tiers.

use qvmkit_compiler::{Compiler, MemoryFiles, Target};
use qvmkit_jit::{Jit, Listing};
use qvmkit_vm::{
    Caller, Engine, Fault, FaultKind, Host, Instance, Interpreter, Intrinsic, Intrinsics, Limits,
    Module,
};

const PRELUDE: &str = "
    void bump(int *), *memset(void *, int, unsigned), *memcpy(void *, const void *, unsigned);
    static int test(int n);
    int vmMain(int n) { return test(n); }
";
const TRAPS: &str = "code\nequ bump -1\nequ memset -2\nequ memcpy -3\n";

/// Its one trap adds 1 to an integer.
struct Bumper;

impl Host for Bumper {
    fn trap(&mut self, _: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        let address = caller.arg_address(0);
        let value: i32 = caller.memory().read(address)?;
        caller.memory_mut().write(address, &(value + 1)).map(|()| 0)
    }
}

/// C, or assembly if it starts with a label: `;` ends its statements.
fn compile(source: &str) -> Module {
    let (name, text) = match source.starts_with("LABELV") {
        true => ("main.asm", format!("code\n{}\n", source.replace(';', "\n"))),
        false => ("main.c", format!("{PRELUDE}{source}")),
    };
    let files = MemoryFiles::from_iter([(name, &*text), ("traps.asm", TRAPS)]);
    let linked = Compiler::new().build(&files, &Target::new([name, "traps.asm"]));
    linked.unwrap_or_else(|errors| panic!("{errors}")).load().unwrap()
}

/// A `vmMain` with locals from 12 to 24 and its parameter at 32, for shapes that q3lcc makes and our
/// compiler does not. `same` returns its argument.
fn bytecode(body: &str) -> String {
    format!(
        "LABELV vmMain; ENTER 24; {body}; LEAVE 24; LABELV same; ENTER 8; LOCAL 16; LOAD4; LEAVE 8"
    )
}

fn intrinsics() -> Intrinsics {
    Intrinsics::none().with(1, Intrinsic::MemSet).with(2, Intrinsic::MemCopy)
}

/// The result of `test(n)`, or its fault and backtrace, on which all engines must agree.
#[track_caller]
fn run_with(limits: Limits, source: &str, n: i32) -> Result<i32, String> {
    let module = compile(source);
    let engines: [&dyn Engine; 5] = [
        &Interpreter,
        &Jit::new(),
        &Jit::exact(),
        &Jit::new().impatient(),
        &Jit::exact().impatient(),
    ];
    let endings = engines.map(|engine| {
        let mut instance = Instance::new(&engine.prepare(&module, &intrinsics()).unwrap(), limits);
        // Enough calls for an impatient JIT to have optimised everything.
        [(); 6].map(|()| {
            instance.reset();
            let result = instance.call(&mut Bumper, &[n]);
            result.map_err(|fault| format!("{fault}\n{}", fault.backtrace()))
        })
    });
    for (engine, calls) in endings.iter().enumerate() {
        calls.iter().for_each(|ending| assert_eq!(*ending, endings[0][0], "engine {engine}"));
    }
    endings[0][0].clone()
}

#[track_caller]
fn run(source: &str, n: i32) -> Result<i32, String> {
    run_with(Limits::default(), source, n)
}

fn clif(source: &str) -> String {
    let module = compile(source);
    let entry = module.symbols().unwrap().find_function("test").unwrap();
    Jit::new().listing(&module, &intrinsics(), entry, Listing::Clif).unwrap()
}

#[test]
fn a_pointer_reaches_slots_below_and_above_the_one_that_escaped() {
    let source = "int test(int n) {
        int a[3]; int *middle = &a[1];
        a[0] = 1; a[2] = 2;
        bump(middle - n); bump(middle + n);
        return a[0] * 10 + a[2];
    }";
    assert_eq!(run(source, 1), Ok(23));
}

#[test]
fn an_index_may_start_outside_its_array() {
    for start in [-40, 4, 28, 100] {
        let body = format!(
            "LOCAL 12; CONST 1; STORE4; LOCAL {start}; LOCAL 32; LOAD4; ADD; CONST 7; STORE4; LOCAL 12; LOAD4"
        );
        assert_eq!(run(&bytecode(&body), 12 - start), Ok(7), "{start}");
    }
}

#[test]
fn a_pointer_just_past_the_last_local_exposes_it() {
    let body = "LOCAL 20; CONST 1; STORE4; LOCAL 12; LOCAL 24; STORE4;
        LOCAL 12; LOAD4; LOCAL 32; LOAD4; SUB; CONST 5; STORE4; LOCAL 20; LOAD4";
    assert_eq!(run(&bytecode(body), 4), Ok(5));
}

#[test]
fn a_copy_of_odd_length_is_not_split_into_words() {
    let body = "LOCAL 12; CONST -1; STORE4; CONST 4; LOCAL 12; BLOCK_COPY 3; CONST 4; LOAD4";
    assert_eq!(run(&bytecode(body), 0), Ok(0x00ff_ffff));
}

#[test]
fn a_split_copy_still_faults_at_the_end_of_memory() {
    let source =
        "struct s { int a, b; }; int test(int n) { struct s t = *(struct s *)n; return t.b; }";
    assert!(run(source, -4).unwrap_err().contains("past the end of memory"));
}

#[test]
fn varargs_walk_over_parameters_that_are_never_named() {
    let source = "#include <stdarg.h>
        static int sum(int count, ...) {
            va_list ap; int total = 0;
            va_start(ap, count);
            while (count--) total += va_arg(ap, int);
            return total;
        }
        int test(int n) { return sum(3, n, 20, 300); }";
    assert_eq!(run(source, 1), Ok(321));
}

#[test]
fn a_callee_that_is_passed_too_few_arguments_finds_the_last_ones() {
    let source = "static int second();
        int test(int n) { int first = second(1, n); return first * 10 + second(2); }
        static int second(int a, int b) { b++; return b; }";
    assert_eq!(run(source, 3), Ok(45));
}

#[test]
fn a_caller_that_reads_its_outgoing_slot_sees_what_the_callee_wrote() {
    let source = "LABELV vmMain; ENTER 16; LOCAL 24; LOAD4; ARG 8; CONST twice; CALL; POP; LOCAL 8; LOAD4; LEAVE 16;
        LABELV twice; ENTER 8; LOCAL 16; LOCAL 16; LOAD4; CONST 2; MULI; STORE4; CONST 0; LEAVE 8";
    assert_eq!(run(source, 21), Ok(42));
}

#[test]
fn slots_that_overlap_are_not_promoted() {
    let source = "int test(int n) {
        union { int word; char bytes[4]; } a, b;
        a.word = n; a.bytes[1] = 2;
        b.word = n; b.bytes[0] = 3;
        return a.word ^ b.word;
    }";
    assert_eq!(run(source, 0x7070_7070), Ok(0x7273));
}

#[test]
fn a_promoted_narrow_slot_drops_the_high_bits() {
    let source =
        "int test(int n) { unsigned char c = n; short s = n; if (n) return c + s; return 0; }";
    assert_eq!(run(source, 0x1_8101), Ok(1 - 0x7eff));
}

#[test]
fn copies_and_fills_see_and_change_promoted_slots() {
    let source = "struct small { int a, b; } g; struct big { int a[40]; } h;
        int test(int n) {
            struct small s, t; struct big b;
            s.a = n; s.b = 2; g = s; g.b++; t = g;
            b.a[0] = 1; b.a[39] = 4; h = b; h.a[39]++; b = h;
            memset(&s, 1, sizeof s);
            return t.a + t.b * 10 + b.a[39] * 100 + (s.b == 0x01010101) * 1000;
        }";
    assert_eq!(run(source, 1), Ok(1531));
}

#[test]
fn a_remembered_word_is_forgotten_when_it_may_have_changed() {
    let source = "int g;
        int test(int n) {
            int x = 1, *p = n ? &x : &g, *q = n ? &g : &x, sum;
            g = 1; *p = 2; *q = 3;
            sum = x * 10 + g;
            bump(&x); bump(&g);
            sum = sum * 100 + x * 10 + g;
            ((char *)&g)[1] = 1;
            return sum + (g >> 8) * 10000;
        }";
    assert_eq!(run(source, 1), Ok(12334));
}

#[test]
fn an_address_that_an_inlined_callee_keeps_still_escapes() {
    let source = "int *kept;
        static void keep(int *p) { *p = 1; kept = p; }
        int test(int n) { int x; keep(&x); *kept += n; return x; }";
    assert_eq!(run(source, 5), Ok(6));
}

#[test]
fn a_temp_with_two_values_is_no_constant() {
    let source = "int test(int n) { int a = 1, b = 2, k = 3, *p = &a; if (n) { p = &b; k = 4; } *p += k; return a * 10 + b; }";
    assert_eq!([run(source, 0), run(source, 1)], [Ok(42), Ok(16)]);
}

#[test]
fn an_argument_survives_a_loop_before_its_call() {
    let body = "LOCAL 32; LOAD4; ARG 8;
        LABELV $again; LOCAL 32; LOCAL 32; LOAD4; CONST 1; SUB; STORE4; LOCAL 32; LOAD4; CONST 0; GTI $again;
        CONST same; CALL";
    assert_eq!([run(&bytecode(body), 1), run(&bytecode(body), 2_000_000)], [Ok(1), Ok(2_000_000)]);
}

#[test]
fn a_loop_that_is_taken_over_keeps_its_locals_and_parameters() {
    let private = "int test(int n) { int i, k = 7; float f = 0.5f; unsigned sum = 1;
        n++; for (i = 0; i < 2000000; i++) sum += k + n; return sum + (int)(f * 2); }";
    assert_eq!(run(private, 2), Ok(20_000_002));
    let escaped = "int *kept; int test(int n) { int i, x = 0;
        kept = &x; for (i = 0; i < 2000000; i++) { *kept += n; x++; } return x; }";
    assert_eq!(run(escaped, 2), Ok(6_000_000));
}

#[test]
fn an_index_is_masked_unless_it_cannot_leave_memory() {
    let source = "int table[4] = { 1, 2, 3, 4 };
        int test(int n) {
            return table[n & 3] + table[n & 0x3ff00003] * 10 + (table + 2)[(n & 1) - 2] * 100
                + table[(unsigned)n >> 30] * 1000;
        }";
    assert_eq!(run(source, 0x7ff0_0002), Ok(2133));
}

#[test]
fn a_backtrace_goes_through_inlined_calls() {
    let source = "static int inner(int n) { return 1 / n; }
        static int outer(int n) { return inner(n) + 1; }
        int test(int n) { return outer(n) + 1; }";
    let fault = run(source, 0).unwrap_err();
    let names: Vec<_> =
        fault.lines().skip(1).filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(names, ["inner", "outer", "test", "vmMain"]);
}

#[test]
fn fuel_runs_out_at_the_same_place_in_inlined_loops() {
    let source = "static int spin(int n) { while (n % 7) n++; return n; }
        int test(int n) { for (;;) n = spin(n) + 1; }";
    for fuel in [100, 1234, 5_000_001] {
        let fault = run_with(Limits::default().with_fuel(Some(fuel)), source, 1).unwrap_err();
        assert!(fault.starts_with(&FaultKind::OutOfFuel(fuel).to_string()));
    }
}

#[test]
fn recursion_is_bounded_by_the_guest_stack_alone() {
    let source =
        "char padding[1 << 20]; int test(int n) { return n ? test(n - 1) + 1 : padding[0]; }";
    assert_eq!(run(source, 30_000), Ok(30_000));
    assert!(run(source, 1_000_000).unwrap_err().starts_with("stack overflow"));
}

#[test]
fn a_vector_that_only_inlined_callees_see_never_touches_memory() {
    let source = "static void twice(float *v) { v[0] *= 2; v[1] *= 2; }
        int test(int n) { float v[2]; v[0] = n; v[1] = 3; twice(v); return v[0] + v[1]; }";
    assert_eq!(run(source, 1), Ok(8));
    // The only stores of 64 bits are of the fuel.
    let code = clif(source).replace("store.i64", "");
    assert!(!code.contains("store"), "{code}");
}

#[test]
fn many_switches_share_a_jump_table() {
    let switch = "switch (n % 5) { case 0: n += 3; break; case 1: n += 6; break; case 2: n += 1; break; case 3: n += 11; break; case 4: n += 2; }";
    let source = |count| format!("int test(int n) {{ {} return n; }}", switch.repeat(count));
    assert_eq!(clif(&source(40)).matches("br_table").count(), 1);
    // The second needs tables of tables, and the third is too long to optimise.
    for count in [40, 150, 800] {
        assert_eq!(
            run(&source(count), 0),
            Ok((0..count).fold(0, |n, _| n + [3, 6, 1, 11, 2][n as usize % 5]))
        );
    }
}

#[test]
fn a_short_switch_is_a_search_and_a_long_one_a_jump_table() {
    for (count, has_table) in [(5_i32, false), (64, false), (65, true)] {
        let cases: String = (0..count).map(|n| format!("case {n}: return {};", n * n)).collect();
        let source = format!("int test(int n) {{ switch (n) {{ {cases} }} return -1; }}");
        for (n, expected) in [(1, 1), (count - 1, (count - 1).pow(2)), (count, -1)] {
            assert_eq!(run(&source, n), Ok(expected), "{n} of {count}");
        }
        assert_eq!(clif(&source).contains("br_table"), has_table, "{count}");
    }
}

#[test]
fn the_fields_of_a_struct_share_one_mask() {
    let source = "struct { int a, b, c; } cells[2] = { { 1, 2, 3 }, { 4, 5, 6 } };
        int test(int n) { int a = cells[n].a; return a + (n ? cells[n].b * 10 : cells[n].c * 100); }";
    assert_eq!([run(source, 0), run(source, 1)], [Ok(301), Ok(54)]);
    assert_eq!(masks_in_use(source), 1);
}

/// How many masked addresses the loads of `test` start from.
fn masks_in_use(source: &str) -> usize {
    let code = clif(source);
    let is_used = |line: &&str| {
        let index = line.split_whitespace().nth(1).unwrap();
        code.lines().any(|user| user.contains("iadd") && user.ends_with(&format!(" {index}")))
    };
    code.lines().filter(|line| line.contains("uextend")).filter(is_used).count()
}

#[test]
fn a_mask_is_not_shared_with_an_access_that_was_not_made() {
    // `table[n - 3]` would lie below address 0, and so at the other end of memory.
    let source = "int table[4] = { 1, 2, 3, 4 };
        int test(int n) { int sum = 0; if (n >= 3) sum = table[n - 3]; return sum + (table + 3)[n]; }";
    assert_eq!(run(source, -3), Ok(1));
}

#[test]
fn a_shared_mask_reaches_no_further_than_the_spare_bytes() {
    // From the last byte of memory. Had these stores reached the mailbox, the trap would crash.
    let stores: String = (4080..4140).map(|at| format!("*(int *)(n + {at}) = -1;")).collect();
    let source = format!(
        "char padding[8192]; int test(int n) {{ int x = 1; *(char *)n = 0; {stores} bump(&x); return x; }}"
    );
    assert_eq!(run(&source, -1), Ok(2));
}

#[test]
fn a_choice_of_constants_is_no_branch() {
    let source = "int test(int n) { float f = n; return (f < 2) + (n > 4 ? 20 : 30); }";
    assert_eq!([run(source, 1), run(source, 5)], [Ok(31), Ok(20)]);
    assert_eq!(clif(source).matches("select").count(), 2);
}

#[test]
fn arms_that_differ_in_more_than_a_constant_stay_branches() {
    let places =
        "int test(int n) { int a = n, b = n; if (n) a = 3; else b = 4; return a * 10 + b; }";
    assert_eq!([run(places, 0), run(places, 1)], [Ok(4), Ok(31)]);
    let ways_on = bytecode(
        "LOCAL 32; LOAD4; CONST 0; EQ $zero; LOCAL 12; CONST 3; STORE4; CONST $double; JUMP;
        LABELV $zero; LOCAL 12; CONST 4; STORE4; CONST $end; JUMP;
        LABELV $double; LOCAL 12; LOCAL 12; LOAD4; CONST 2; MULI; STORE4; LABELV $end; LOCAL 12; LOAD4",
    );
    assert_eq!([run(&ways_on, 0), run(&ways_on, 1)], [Ok(4), Ok(6)]);
}

#[test]
fn a_recursive_call_is_inlined_and_keeps_its_frames() {
    let source = "int test(int n) { return n > 1 ? test(n - 2) + 1 : 10 / n; }";
    assert_eq!(run(source, 21), Ok(20));
    assert_eq!(run(source, 4).unwrap_err().matches("test").count(), 3);
    assert!(clif(source).matches("sdiv").count() > 1);
}

/// A module that is too large to be compiled whole.
fn large(source: &str) -> Module {
    compile(&format!("{source} int idle(int n) {{ {} return n; }}", "n *= n;".repeat(4000)))
}

/// The pieces of code that are made for `test(n)` in a large module, by the names of their functions.
/// One that takes a call over has a `+`.
fn compiled(name: &str, source: &str, n: i32) -> Vec<String> {
    let module = large(source);
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("map");
    let jit = Jit::exact().with_perf_map(std::fs::File::create(&path).unwrap());
    let program = jit.prepare(&module, &intrinsics()).unwrap();
    Instance::new(&program, Limits::default()).call(&mut Bumper, &[n]).unwrap();
    let piece = |line: &str| {
        let [_, _, function, at] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let entry = module.symbols().unwrap().find_function(function).unwrap();
        format!("{function}{}", if at == format!("@{entry}") { "" } else { "+" })
    };
    std::fs::read_to_string(path).unwrap().lines().map(piece).collect()
}

#[test]
fn only_a_long_call_is_taken_over_and_nothing_is_compiled_twice() {
    let source = "int brief(int n) { int i; for (i = 0; i < 20; i++) n += i; return n; }
        int test(int n) { int sum = 0; while (n--) sum += brief(n); return sum; }";
    let mut pieces = compiled("long_call", source, 300_000);
    pieces.sort();
    assert_eq!(pieces, ["brief", "test+"]);
    assert_eq!(compiled("short_call", source, 10), [""; 0]);
}

#[test]
fn a_loop_that_is_handed_over_is_paid_for_once() {
    // The second call of `spin` finds code for its loop waiting.
    let module = large(
        "int rounds;
        int spin(int n) { while (n--) rounds++; return n; }
        int test(int n) { for (;;) spin(n); }",
    );
    let memory_after = |engine: &dyn Engine| {
        let program = engine.prepare(&module, &intrinsics()).unwrap();
        let mut instance = Instance::new(&program, Limits::default().with_fuel(Some(30_000_000)));
        instance.call(&mut Bumper, &[500_000]).unwrap_err();
        instance.memory().as_bytes().to_vec()
    };
    assert!(memory_after(&Interpreter) == memory_after(&Jit::exact()));
}

#[test]
fn a_long_function_recurses_as_deep_as_in_the_interpreter() {
    let body = "a[0] = a[3] + n / d; a[3] = a[1] + n / d;".repeat(100);
    let source = format!(
        "int a[8], d = 3; int test(int n) {{ if (n) {{ test(n - 1); {body} }} return n; }}"
    );
    assert_eq!(run(&source, 2500), Ok(2500));
    assert!(run(&source, 100_000).unwrap_err().starts_with("stack overflow"));
}

#[test]
fn an_inlined_call_that_is_not_made_needs_no_stack() {
    let source = "
        int never, calls;
        int wide(int n) { int cells[200]; cells[n] = n; return cells[0]; }
        int leaf(void) { int i; for (i = 0; i < 300000; i++) if (never) wide(i); return ++calls; }
        int test(int n) { return n ? test(n - 1) : leaf(); }";
    let program = Interpreter.prepare(&compile(source), &intrinsics()).unwrap();
    let fits =
        |&n: &i32| Instance::new(&program, Limits::default()).call(&mut Bumper, &[n]).is_ok();
    let too_deep = Vec::from_iter(0..20_000).partition_point(fits) as i32;
    assert_eq!(run(source, too_deep - 1), Ok(1));
    assert!(run(source, too_deep).unwrap_err().starts_with("stack overflow"));
}

#[test]
fn a_function_too_long_to_compile_is_interpreted_between_compiled_ones() {
    let body = "total += n;".repeat(8000);
    let source = format!(
        "int total;
         int inner(int n) {{ return 1000 / n; }}
         int huge(int n) {{ {body} bump(&total); return total + inner(n); }}
         int test(int n) {{ int kept = n * 3; return huge(n) + kept; }}"
    );
    assert_eq!(run(&source, 2), Ok(16_507));
    let backtrace = run(&source, 0).unwrap_err();
    assert!(backtrace.contains("1: huge") && backtrace.contains("3: vmMain"), "{backtrace}");
}

#[test]
fn a_runaway_recursion_is_folded_down_to_its_two_ends() {
    let source = "
        int pong(int n);
        int ping(int n) { return pong(n) + 1; }
        int pong(int n) { return ping(n) + 1; }
        int test(int n) { return ping(n) + 1; }";
    let fault = run(source, 0).unwrap_err();
    let names: Vec<_> = fault.lines().filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert!(names.len() == 7 && names.ends_with(&["test", "vmMain"]), "{fault}");
    let folded: usize = names[4].parse().unwrap();
    assert!(fault.contains(&format!("{}: vmMain", folded + 4)), "{fault}");
}

#[test]
fn the_exact_jit_keeps_the_bits_of_a_nan() {
    let source = "
        union { unsigned bits; float value; } a = {0x7fc00001}, b = {0xffc00002}, result;
        float two = 2;
        int test(int n) {
            result.value = n == 0 ? -a.value * -two : n == 1 ? a.value + b.value : b.value * a.value;
            return result.bits;
        }";
    let engines: [&dyn Engine; 2] = [&Interpreter, &Jit::exact()];
    for engine in engines {
        let program = engine.prepare(&compile(source), &intrinsics()).unwrap();
        let mut instance = Instance::new(&program, Limits::default());
        let bits = [0, 1, 2].map(|n| instance.call(&mut Bumper, &[n]).unwrap() as u32);
        assert_eq!(bits, [0xffc0_0001, 0x7fc0_0001, 0xffc0_0002]);
    }
}

#[test]
fn a_nan_that_is_loaded_wins_over_a_constant_one() {
    let source = bytecode(&format!("LOCAL 32; LOAD4; CONST {}; ADDF", 0x7fc0_0002));
    let program = Jit::exact().prepare(&compile(&source), &intrinsics()).unwrap();
    let sum = Instance::new(&program, Limits::default()).call(&mut Bumper, &[0x7fc0_0001]);
    assert_eq!(sum.unwrap(), 0x7fc0_0001);
}

#[test]
fn a_backtrace_goes_through_both_tiers() {
    let source = "int cold(int n) { return 9 / n; }
        int hot(int n) { return n > 0 ? n : cold(n); }
        static int test(int n) { int sum = 0; for (;;) sum += hot(n--); return sum; }";
    let fault = run(source, 300_000).unwrap_err();
    assert!(["cold", "hot", "test"].iter().all(|name| fault.matches(name).count() == 1), "{fault}");
}

#[cfg(target_os = "linux")]
#[test]
fn no_page_is_both_writable_and_executable() {
    let source = "static int test(int n) { int sum = 0; while (n--) sum += n; return sum; }";
    let compiling = std::thread::spawn(|| [(); 10].map(|()| run(source, 4)));
    while !compiling.is_finished() {
        assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains(" rwx"));
    }
    assert_eq!(compiling.join().unwrap()[9], Ok(6));
}

/// With `BLESS=1`, this writes what it would compare with.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_generated_code_is_as_it_was_reviewed() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots");
    for name in ["loop", "vector"] {
        let [source, snapshot] = ["c", "clif"].map(|kind| folder.join(name).with_extension(kind));
        let code = clif(&std::fs::read_to_string(source).unwrap());
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&snapshot, &code).unwrap();
        }
        assert_eq!(code, std::fs::read_to_string(snapshot).unwrap(), "{name}");
    }
}
