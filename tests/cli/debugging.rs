//! `--strict`, `--profile`, `--lockstep` and `--perf-map`.

use std::fs;
use std::path::PathBuf;

use qvmkit_testkit::{qvm, testdata, write};
use qvmkit_vm::{
    Caller, Engine, EngineError, Fault, Host, Instance, Interpreter, Intrinsics, Limits, Lockstep,
    Module, Program,
};
use tempfile::TempDir;

/// Line 1 of every program.
const PRELUDE: &str = "void trap_Print(const char *); float sqrt(float); void *memset(void *, int, unsigned); \
    static int test(int); int vmMain(int command) { return command ? 0 : test(0); }\n";

fn build(folder: &TempDir, name: &str, source: &str) -> PathBuf {
    let source = write(folder.path().join("t.c"), format!("{PRELUDE}{source}"));
    let module = folder.path().join(name);
    qvm!("cc", "-o", module, source, testdata("lcc/syscalls.asm")).exits(0);
    module
}

/// Each warning of `--strict`, and the source line of its innermost frame.
fn warnings(source: &str) -> Vec<(String, u32)> {
    let folder = TempDir::new().unwrap();
    let run = qvm!("run", "--strict", build(&folder, "t.qvm", source)).exits(0);
    let lines: Vec<_> = run.stderr.lines().collect();
    let found = lines.windows(2).filter_map(|pair| {
        let message = pair[0].strip_prefix("warning: game: ")?;
        let line = pair[1].split_once("t.c:")?.1.split(|c: char| !c.is_ascii_digit()).next()?;
        Some((message.to_owned(), line.parse().ok()?))
    });
    found.collect()
}

#[test]
fn strict_reports_each_hazard_once_at_its_line() {
    let found = warnings(
        "struct s { int a, b[8]; }; float f; int i;
        static int test(int zero) { struct s *null = (struct s *)zero; char *text = \"text\";
            for (int n = 0; n < 3; n++) i += null->b[n];
            i += *(int *)(zero + 0x7000000);
            text[1] = 'E';
            memset(text, 0, 2);
            f = (float)zero / zero;
            f = sqrt(zero - 1);
            if (f + 1 < 2) i++;
            f = 3e9f; return (int)f;
        }",
    );
    let expected = [
        ("null pointer", 4),
        ("outside the module's memory", 5),
        ("string literal", 6),
        ("string literal", 7),
        ("NaN is born", 8),
        ("NaN is born", 9),
        ("compares a NaN", 10),
        ("3e9 does not fit", 11),
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for ((message, line), (words, expected_line)) in found.iter().zip(expected) {
        assert!(message.contains(words) && *line == expected_line, "{message} at {line}");
    }
}

#[test]
fn strict_takes_neither_index_zero_for_null_nor_an_array_for_a_literal() {
    let source = "int words[4] = { 1 }; char named[8] = \"abc\"; struct { int a; char name[4]; } s = { 1, \"x\" };
        static int test(int zero) { static char local[8] = \"abc\"; char *p = named;
            named[zero] = named[6] = local[zero] = s.name[zero] = 'x';
            words[zero] += p[zero] + \"digits\"[zero];
            return words[zero]++;
        }";
    assert_eq!(warnings(source), []);
}

#[test]
fn strict_gives_the_deepest_stack() {
    let folder = TempDir::new().unwrap();
    let source = "static int deep(int n) { char pad[1000]; pad[0] = n; return n ? deep(n - 1) + pad[0] : 0; }
        static int test(int zero) { return deep(4); }";
    let run = qvm!("run", "--strict", build(&folder, "t.qvm", source)).exits(0);
    let bytes = run.stderr.split_once("deepest here: ").unwrap().1.split(' ').next().unwrap();
    assert!((5000..5300).contains(&bytes.parse::<u32>().unwrap()), "{bytes}");
    assert_eq!(run.stderr.matches(": deep ").count(), 5);
}

#[test]
fn the_profile_ranks_functions_and_counts_their_calls() {
    let folder = TempDir::new().unwrap();
    let source = "int sum; static void work(int n) { while (n--) sum += n; }
        static void light(void) { sum++; }
        static int test(int zero) { for (int i = 0; i < 7; i++) { work(100000); light(); } return 0; }";
    let graph = folder.path().join("graph.svg");
    let run = qvm!("run", build(&folder, "t.qvm", source), "--profile", graph).exits(0);
    let first_row: Vec<_> = run.stderr.lines().nth(2).unwrap().split_whitespace().collect();
    assert_eq!(first_row[2..], ["7", "work"]);
    let svg = fs::read_to_string(graph).unwrap();
    assert!(svg.contains("<svg") && svg.contains("<title>work ("));
}

#[test]
fn lockstep_passes_a_whole_match() {
    let folder = TempDir::new().unwrap();
    qvm!("build", testdata("rockets"), "-o", folder.path()).exits(0);
    qvm!("check", folder.path(), "--lockstep").exits(0).prints("agree");
}

/// A broken engine: it runs another module than the one that it is given.
struct Impostor(Module);

impl Engine for Impostor {
    fn prepare(&self, _: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        Interpreter.prepare(&self.0, intrinsics)
    }
}

struct Deaf;

impl Host for Deaf {
    fn trap(&mut self, _: u32, _: &mut Caller<'_>) -> Result<i32, Fault> {
        Ok(0)
    }
}

#[test]
fn lockstep_names_the_function_in_which_the_engines_part() {
    let source = "int g, h;
        static void stores(void) { g = 11; }
        static void traps(void) { memset(&h, 22, 0); }
        static int test(int zero) { stores(); traps(); return 33; }";
    let folder = TempDir::new().unwrap();
    let module = Module::open(build(&folder, "right.qvm", source)).unwrap();
    for (number, message, function) in [
        ("11", "is 0xb in the first, 0x63 in the second", "stores"),
        ("22", "argument 1 of trap 100 is 0x16 in the first, 0x63 in the second", "traps"),
        ("33", "the first returns 0x21\nthe second returns 0x63", "vmMain"),
    ] {
        let wrong =
            Module::open(build(&folder, "wrong.qvm", &source.replace(number, "99"))).unwrap();
        let program =
            Lockstep::new(Interpreter, Impostor(wrong)).prepare(&module, &Intrinsics::none());
        let fault =
            Instance::new(&program.unwrap(), Limits::default()).call(&mut Deaf, &[0]).unwrap_err();
        assert!(fault.to_string().contains(message), "{fault}");
        assert_eq!(fault.backtrace().frames()[0].name.as_deref(), Some(function));
    }
}

#[test]
fn lockstep_refuses_an_engine_that_expects_other_memory() {
    let folder = TempDir::new().unwrap();
    let [small, large] = [1, 1 << 20].map(|size| {
        let source = format!("char a[{size}]; static int test(int zero) {{ return a[zero]; }}");
        Module::open(build(&folder, "t.qvm", &source)).unwrap()
    });
    let program = Lockstep::new(Impostor(large), Interpreter).prepare(&small, &Intrinsics::none());
    assert!(program.unwrap_err().to_string().contains("another module"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_perf_map_names_each_function() {
    let mut command = qvmkit_testkit::command();
    command
        .args(["run", "--perf-map"])
        .arg(testdata("lcc/calls.qvm"))
        .stdout(std::process::Stdio::null());
    let mut child = command.spawn().unwrap();
    assert!(child.wait().unwrap().success());
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let fields: Vec<_> = map.lines().next().unwrap().split(' ').collect();
    assert!(fields[..2].iter().all(|field| u64::from_str_radix(field, 16).is_ok_and(|n| n > 0)));
    assert_eq!(fields[2], "vmMain");
}
