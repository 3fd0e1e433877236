//! A program written against every documented item of release 0.1.0. The types are spelt out, so
//! that a change to one stops it from compiling. Never adapt it to a later release.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::OsString;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use qvmkit_check::report::{
    Aim, Coverage, Divergence, Evidence, Finding, Gap, Kind, Layout, Match, Point, Quantity,
    Resend, SentTrajectory, Severity, Source, StateMismatch, Stop, Truncation, WeaponCoverage,
};
use qvmkit_check::{Check, CheckError, Pair, Report, Scenario, ScenarioError, Settings, Verdict};
use qvmkit_compiler::{
    Compiler, Diagnostic, Diagnostics, Disk, Files, Linked, MemoryFiles, Options, Project, Target,
};
use qvmkit_jit::Jit;
use qvmkit_vm::{
    Address, Backtrace, Caller, CodeAddress, Engine, EngineError, Fault, FaultKind, FormatError,
    Frame, Host, IgnoredSymbols, Instance, Interpreter, Intrinsic, Intrinsics, Limits, LoadError,
    Memory, Module, OpenError, Program, SourceLine, VerifyError,
};
use serde::Serialize;

use super::stored;
use crate::check::changes::{ACCEL, NO_HALF, tree};

type Outcome = Result<(), Box<dyn Error>>;

/// Each of the types has all of the traits, and may cross threads.
macro_rules! implements {
    ([$($traits:tt)*] $($type:ty),*) => {
        const _: () = {
            const fn has<T: Send + Sync + $($traits)*>() {}
            $(has::<$type>();)*
        };
    };
}

implements!([Error] OpenError, LoadError, Fault, FaultKind, CheckError, ScenarioError);
implements!([Error + Clone] EngineError, Diagnostics);
implements!([Error + Clone + Eq] FormatError, VerifyError, IgnoredSymbols);
implements!([From<FormatError> + From<VerifyError> + From<io::Error>] LoadError);
implements!([From<FaultKind> + From<EngineError>] Fault);
implements!([Default + From<Diagnostic>] Diagnostics);
implements!([Copy + Debug + Default + Display + Hash + Ord] Address, CodeAddress);
implements!([Clone + Debug + Display + Eq] Backtrace, Frame, SourceLine);
implements!([Clone + Debug + Display] Diagnostic);
implements!([Hash] SourceLine, Intrinsic, Options);
implements!([Copy + Debug + Eq] Intrinsic, Limits);
implements!([Clone + Debug + Default + Eq] Backtrace, Intrinsics, Limits, Options);
implements!([Clone + Debug + Default + Engine] Interpreter, Jit);
implements!([Copy] Interpreter, Point, SentTrajectory);
implements!([Clone + Debug + Default + Files] Disk, MemoryFiles);
implements!([Clone + Debug + Default] Target, Settings, Scenario, Coverage, WeaponCoverage);
implements!([Clone + Debug] Module, Program, Linked, Project, Pair);
implements!([Debug + Default] Compiler);
implements!([Debug] Instance, Memory, Caller<'static>);
implements!([Clone] Check);
implements!([Clone + Debug + Serialize] Report, Finding, Evidence, Stop, Layout, Divergence);
implements!([Clone + Debug + Serialize] StateMismatch, Truncation, Resend, Aim);
implements!([Clone + Debug + Serialize + PartialEq] Match, Coverage, WeaponCoverage, Point);
implements!([Clone + Debug + Serialize + PartialEq] SentTrajectory);
implements!([Clone + Debug + Serialize + Eq] Source, Gap);
implements!([Copy + Debug + Serialize + Ord] Verdict, Severity, Kind, Quantity);

/// Each type has these public fields.
macro_rules! fields {
    ($($type:ty { $($field:tt: $field_type:ty),* })*) => {
        $($(const _: fn(&$type) -> &$field_type = |value| &value.$field;)*)*
    };
}

fields! {
    Address { 0: u32 }
    CodeAddress { 0: u32 }
    OpenError { path: PathBuf, source: LoadError }
    Frame { at: CodeAddress, entry: CodeAddress, name: Option<String>, line: Option<SourceLine> }
    SourceLine { file: Arc<str>, line: u32 }
    Report {
        version: u32, verdict: Verdict, game: Source, cgame: Source, matches: Vec<Match>,
        findings: Vec<Finding>, coverage: Coverage
    }
    Source { origin: String, notes: Vec<String> }
    Match { map: String, verdict: Verdict, seconds: f64, digest: String }
    Finding {
        kind: Kind, severity: Severity, summary: String, details: Vec<String>, advice: String,
        differing_symbols: Vec<String>, maps: Vec<String>, evidence: Evidence
    }
    Stop {
        module: &'static str, time: i32, message: String, backtrace: Vec<String>,
        trajectory: Option<SentTrajectory>
    }
    Layout { name: &'static str, game_growth: i32, cgame_growth: i32 }
    Divergence {
        subject: String, entity: i32, scene: String, quantity: Quantity,
        trajectory: Option<SentTrajectory>, first: Point, max_error: f32, count: u64,
        series: Vec<Point>
    }
    Point { time: i32, server: [f32; 3], cgame: [f32; 3], error: f32 }
    SentTrajectory { kind: i32, time: i32, duration: i32, base: [f32; 3], delta: [f32; 3] }
    StateMismatch {
        field: &'static str, scene: String, time: i32, weapon: i32, server: f64, cgame: f64,
        count: u64
    }
    Truncation {
        subject: String, field: &'static str, bits: u32, sent: i32, received: i32,
        effect: Option<Divergence>
    }
    Resend {
        weapon: i32, snapshots: u64, rewrites: u64, bits_per_rewrite: f64, bits_per_second: f64
    }
    Aim { weapon: i32, velocity: [f32; 3], degrees: f32, units_at_1000: f32 }
    Coverage {
        snapshots: u64, weapons: BTreeMap<i32, WeaponCoverage>, entities: BTreeMap<String, u64>,
        trajectories: BTreeMap<i32, u64>, predictions: u64, moves: BTreeMap<String, u64>,
        skipped: BTreeMap<String, u64>, gaps: Vec<Gap>, notes: Vec<String>
    }
    WeaponCoverage {
        missile: Option<String>, flights: u64, bounces: u64, positions: u64, velocities: u64,
        lead_ms: i32
    }
    Gap { subject: String, reason: String }
}

/// Each variant can be made from these values.
macro_rules! variants {
    ($type:ident: $($variant:ident($($value:ty),*)),*) => {
        $(const _: fn($($value),*) -> $type = $type::$variant;)*
    };
}

variants!(Evidence: Stop(Stop), Layout(Layout), Divergence(Divergence), State(StateMismatch));
variants!(Evidence: Truncation(Truncation), Resend(Resend), Aim(Aim));
variants!(LoadError: Format(FormatError), Verify(VerifyError), TooMuchMemory(u64), Io(io::Error));
variants!(FaultKind: BadCall(CodeAddress), BadJump(CodeAddress), UnterminatedString(Address));
variants!(FaultKind: UnknownTrap(u32), OutOfFuel(u64), TimedOut(Duration), Engine(EngineError));
variants!(FaultKind: Host(Box<dyn Error + Send + Sync>));
const _: LoadError = LoadError::TooLarge;
const _: [FaultKind; 5] = [
    FaultKind::DivisionByZero,
    FaultKind::StackOverflow,
    FaultKind::Undefined,
    FaultKind::NestedTooDeeply,
    FaultKind::OutOfBounds { address: Address(0), len: 0usize },
];
const _: [Intrinsic; 9] = {
    use Intrinsic::*;
    [MemSet, MemCopy, Sin, Cos, Acos, Atan2, Sqrt, Floor, Ceil]
};

#[test]
fn names_and_orders_stay() {
    use Kind::*;
    let kinds = [Layout, ModuleError, Truncation, Position, Velocity, Prediction, Resend, Aim];
    let names = "layout module-error truncation position velocity prediction resend aim";
    assert!(kinds.is_sorted() && kinds.map(Kind::name).join(" ") == names);

    let quantities = [Quantity::Position, Quantity::Rotation, Quantity::Velocity];
    assert_eq!(quantities.map(Quantity::unit), ["units", "units", "units/s"]);

    // These two may be matched with no wildcard.
    let verdicts = [Verdict::Agree, Verdict::Inconclusive, Verdict::Disagree];
    let names = verdicts.map(|verdict| match verdict {
        Verdict::Agree | Verdict::Inconclusive | Verdict::Disagree => verdict.name(),
    });
    assert!(verdicts.is_sorted() && names == ["agree", "inconclusive", "disagree"]);
    let severities = [Severity::Advice, Severity::Warning, Severity::Error];
    let names = severities.map(|severity| match severity {
        Severity::Advice | Severity::Warning | Severity::Error => severity.name(),
    });
    assert!(severities.is_sorted() && names == ["advice", "warning", "error"]);
}

/// Wraps another engine, which is all that one from outside can do.
struct Wrapper(Jit);

impl Engine for Wrapper {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        self.0.prepare(module, intrinsics)
    }
}

struct Console(Vec<u8>);

impl Host for Console {
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        match number {
            0 => {
                let text: &[u8] = caller.memory().c_str(caller.arg_address(0))?;
                self.0.extend(text);
                Ok(0)
            }
            1 => caller.call(self, &[caller.arg(0)]),
            2 => {
                let (value, to): (f32, Address) = (caller.arg_f32(0), caller.arg_address(1));
                caller.memory_mut().write(to, &value)?;
                Intrinsic::Floor.call(caller)
            }
            _ => Err(Fault::host(io::Error::other("refused"))),
        }
    }
}

/// A tree of one file.
struct OneFile(&'static str);

impl Files for OneFile {
    fn read(&self, _path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.into())
    }

    fn list(&self, _folder: &Path) -> Vec<OsString> {
        vec!["main.c".into()]
    }
}

#[test]
fn a_module_is_compiled_and_embedded() -> Outcome {
    const SOURCE: &str = "
        int again(int), refuse(void); float keep(float, float *), sqrt(float);
        int vmMain(int command) {
            return command == 0 ? again(1) : command == 1 ? keep(sqrt(X), (float *)4) : refuse();
        }";
    let mut files: MemoryFiles = [("main.c", SOURCE)].into_iter().collect();
    files.insert("traps.asm", "code\nequ again -2\nequ keep -3\nequ refuse -4\nequ sqrt -5\n");
    let options = Options::new().define("X=6.25f").undefine("Q3_VM").include("none").timestamp(0);
    let target = Target::new(["main.c", "traps.asm"]).with_options(&options);
    let linked: Linked = Compiler::new().build(&files, &target)?;
    let (bytes, map, debug): (Vec<u8>, &str, String) =
        (linked.to_bytes(), linked.map_file(), linked.debug_file());
    assert!(map.contains("vmMain") && linked.warnings().iter().next().is_none());
    let named = Module::parse(&bytes)?
        .with_symbol_files(|extension: &str| (extension == "debug").then(|| debug.clone().into()));
    let ignored: &[IgnoredSymbols] = named.ignored_symbols();
    assert_eq!(ignored, []);

    let intrinsics = Intrinsics::none().with(4, Intrinsic::Sqrt);
    assert_eq!(intrinsics.get(4), Some(Intrinsic::Sqrt));
    let limits = Limits::default().with_time(Some(Limits::DEFAULT_TIME)).with_fuel(Some(1000u64));
    let engines: [&dyn Engine; 3] = [&Interpreter, &Jit::exact(), &Wrapper(Jit::new())];
    for engine in engines {
        let program = engine.prepare(&linked.load()?, &intrinsics)?;
        let (mut instance, mut console) = (Instance::new(&program, limits), Console(Vec::new()));
        let _: [&Module; 2] = [program.module(), instance.module()];
        assert_eq!(instance.call(&mut console, &[0])?, 2);
        let kept = Address(0).offset(4u32);
        assert!(!kept.is_null() && instance.memory().read::<f32>(kept)? == 2.5);
        instance.memory_mut().bytes_mut(kept, 1usize)?[0] = 9;
        assert_eq!(instance.memory().bytes(kept, 1usize)?, [9]);
        instance.reset();
        assert_eq!(instance.memory().as_bytes()[4], 0);
        let fault = instance.call(&mut console, &[2]).unwrap_err();
        assert!(fault.host_error::<io::Error>().is_some());
    }
    Ok(())
}

#[test]
fn a_fault_has_a_kind_and_a_backtrace() -> Outcome {
    let program = Interpreter.prepare(&Module::open(stored("stored.qvm"))?, &Intrinsics::none())?;
    let mut console = Console(Vec::new());
    let fault = Instance::new(&program, Limits::default()).call(&mut console, &[0]).unwrap_err();
    let frames: &[Frame] = fault.backtrace().frames();
    assert!(matches!(fault.kind(), FaultKind::DivisionByZero) && console.0 == b"Stored\n");
    assert_eq!(frames[0].name.as_deref(), Some("average"));
    Ok(())
}

#[test]
fn a_project_is_found_and_errors_have_places() -> Outcome {
    let files = MemoryFiles::over(Disk::at(stored("mod")));
    let project = Project::find(&files, &Options::default())?;
    let targets: Vec<(&str, &Target)> = project.targets().collect();
    assert!(targets[0].0 == "qagame" && project.out() == Path::new("build"));
    assert!(project.warnings().iter().next().is_none());
    let built: Vec<Linked> = Compiler::new().build_all(&files, project.target("qagame"))?;
    assert_eq!(built.len(), 1);

    let target = Target::new(["main.c"]);
    let errors = Compiler::new().build(&OneFile("\nint x = y;"), &target).unwrap_err();
    let error: &Diagnostic = errors.iter().next().unwrap();
    assert!(error.is_error() && error.message().contains("`y`") && !errors.is_bad_input());
    assert_eq!(error.location(), Some((Path::new("main.c"), 2u32)));
    assert!(Compiler::new().build(&MemoryFiles::new(), &target).unwrap_err().is_bad_input());
    Ok(())
}

#[test]
fn a_pair_is_checked() -> Outcome {
    let built = tree().build(&[ACCEL], &[NO_HALF]);
    let [game, cgame] = ["vm/qagame.qvm", "vm/cgame.qvm"].map(|name| built.path().join(name));
    let settings = Settings::default()
        .with_data(built.path())
        .with_map("arena")
        .with_cvar("sv_fps", "25")
        .with_limits(Limits::default());
    let checks = [
        Check::new(&Pair::open(built.path())?, &Interpreter)?,
        Check::new(&Pair::new(Module::open(&game)?, Module::open(&cgame)?), &Interpreter)?,
        Check::with_settings(&Pair::open_files(&game, &cgame)?, &Jit::new(), &settings)?,
    ];
    let scenario = Scenario::open(stored("scenario.toml"))?.with_lag(50u16)?;
    for check in checks {
        let report: Report = check.play(&scenario)?;
        let divergence: Option<&Divergence> = report.findings[0].divergence();
        assert_eq!(report.verdict, Verdict::Disagree);
        assert_eq!(divergence.map(|divergence| divergence.quantity), Some(Quantity::Position));
    }
    assert!(Scenario::parse("version = 1").is_err());
    Ok(())
}
