//! The code generator: a checked program in, assembly out.
//!
//! Each function is lowered to a list of [steps](step) over a [graph] of values. Then its jumps
//! are [tidied](flow), the values worth keeping are [given temporaries](sharing), and its
//! instructions are [emitted](emit).
//!
//! Engines are tested on q3lcc's output alone, and Quake3e's JIT gets some other sequences wrong.
//! These are never emitted. The names are those of conformance cases.
//!
//! - A call's result that is used straight from the operand stack, or stored straight into a
//!   variable (`trap/float-result-used-at-once`, `cached/call-result-slot`).
//! - A local that is assigned to itself (`cached/self-assignment-at-a-label`).
//! - A `char` or `short` variable that is loaded twice in an expression (`cached/byte-both-ways`).
//! - A jump to itself, which becomes two, and a direct call of `vmMain`, which uses a pointer.
//!
//! The two compilers' output was compared by which instruction makes each operand of which, for
//! OpenArena, the test programs and 800 random ones. Only ours has a conversion of a constant, of a
//! negation or of a narrow load, a float operation on two constants, and a local's address as a left
//! operand (`unfolded/`). The interpreters and JITs of ioquake3 and Quake3e get those right.

mod data;
mod emit;
mod flow;
mod frame;
mod graph;
mod lower;
mod narrow_loads;
mod sharing;
mod simplify;
mod step;
mod unset;

use foldhash::HashMap;

use self::lower::Lowered;
use crate::assembly::{Assembly, Segment, Statement, Symbol, SymbolId};
use crate::c::check::tree::{Contents, Function, GlobalId, Linkage, Program};
use crate::c::context::{Context, Reported};
use crate::c::lex::{FileId, Name, Span};
use crate::diagnostic::Diagnostic;

/// Also returns the symbol of each global that has one.
pub(crate) fn generate(
    cx: &mut Context,
    program: &Program,
) -> Result<(Assembly, Vec<Option<SymbolId>>), Reported> {
    let mut unit = Unit {
        cx,
        program,
        assembly: Assembly::default(),
        symbols: vec![None; program.globals.len()],
        pending: Vec::new(),
        files: HashMap::default(),
    };
    // The entry point goes first, wherever it was written.
    let mut functions: Vec<_> = program.functions.iter().map(|function| function.global).collect();
    functions.sort_by_key(|id| program.globals[id.0].name != Some(Name::VM_MAIN));
    let objects = (0..program.globals.len()).map(GlobalId);
    for id in functions.into_iter().chain(objects) {
        let global = &program.globals[id.0];
        let is_optional = global.linkage == Linkage::None
            || (global.is_inline && global.linkage != Linkage::External);
        if !is_optional && !matches!(global.contents, Contents::Absent) {
            unit.symbol(id);
        }
    }
    let mut next = 0;
    while let Some(&id) = unit.pending.get(next) {
        unit.define(id);
        next += 1;
    }
    unit.push(Statement::Segment(Segment::Code));
    if unit.cx.diagnostics.has_errors() { Err(Reported) } else { Ok((unit.assembly, unit.symbols)) }
}

struct Unit<'a> {
    cx: &'a mut Context,
    program: &'a Program,
    assembly: Assembly,
    /// By global.
    symbols: Vec<Option<SymbolId>>,
    /// The globals that have symbols, in the order in which they are defined.
    pending: Vec<GlobalId>,
    files: HashMap<FileId, u32>,
}

impl Unit<'_> {
    fn push(&mut self, statement: Statement) {
        self.assembly.statements.push(statement);
    }

    /// The symbol of a global. Asking for it is what gets the global emitted.
    fn symbol(&mut self, id: GlobalId) -> SymbolId {
        if let Some(symbol) = self.symbols[id.0] {
            return symbol;
        }
        let global = &self.program.globals[id.0];
        let name = global.name.map_or("data".into(), |name| self.cx.text(name));
        let name = match global.linkage {
            _ if matches!(global.contents, Contents::Text(_)) => {
                format!("{}{}", Symbol::LITERAL, self.assembly.symbols.len())
            }
            // In assembly, a leading `$` would make it private.
            Linkage::External | Linkage::Offered if name.starts_with('$') => format!(".{name}"),
            Linkage::External | Linkage::Offered => name.into(),
            Linkage::Internal | Linkage::Inline => format!("${name}"),
            Linkage::None => format!("${name}.{}", self.assembly.symbols.len()),
        };
        let first_use = global.first_use.filter(|_| matches!(global.contents, Contents::Absent));
        let symbol =
            self.assembly.add_symbol(name, Some(self.cx.site(first_use.unwrap_or(global.span))));
        self.assembly.symbols[symbol.0 as usize].is_fallback = global.linkage == Linkage::Offered;
        self.pending.push(id);
        *self.symbols[id.0].insert(symbol)
    }

    fn new_label(&mut self) -> SymbolId {
        self.assembly.add_symbol(format!("${}", self.assembly.symbols.len()), None)
    }

    fn define(&mut self, id: GlobalId) {
        let (global, symbol) = (&self.program.globals[id.0], self.symbol(id));
        match &global.contents {
            Contents::Absent => {}
            Contents::Tentative => self.zeros(symbol, global.ty.size().unwrap_or(0)),
            Contents::Data(data) => self.data(symbol, data, &global.ty),
            Contents::Text(bytes) => self.text(symbol, bytes),
            Contents::Code(index) => {
                let function = &self.program.functions[*index];
                let mut lowered = lower::lower(self.program, function);
                lowered.steps = flow::tidy(lowered.steps, lowered.label_count);
                self.warn_of_unset(function, &lowered);
                emit::emit(self, symbol, function, &lowered);
            }
        }
    }

    fn warn_of_unset(&mut self, function: &Function, lowered: &Lowered) {
        // Mods compile `noreturn` away for the QVM, so such functions are known by their names.
        let never_returns = |id: GlobalId| {
            let name = self.program.globals[id.0].name.map(|name| self.cx.names.bytes(name));
            name.is_some_and(|name| name.ends_with(b"Error") || name == b"abort" || name == b"exit")
        };
        for (local, read) in unset::reads(function, lowered, never_returns) {
            let declared = function.locals[local].span;
            let site = self.cx.sources.site(declared);
            let name = &site.file.text()[site.range.start as usize..site.range.end as usize];
            let message =
                format!("`{}` may be read before it is set", String::from_utf8_lossy(name));
            let warning = Diagnostic::warning(message);
            self.cx.report(read, warning.note(self.cx.site(declared), "it is declared here"));
        }
    }

    /// The file and line of a span, as [`Statement::Line`] gives them.
    fn position(&mut self, span: Span) -> (u32, u32) {
        let origin = self.cx.sources.origin(span);
        let file = *self.files.entry(origin.file).or_insert_with(|| {
            self.assembly.files.push(self.cx.sources.file(origin.file).name());
            self.assembly.files.len() as u32 - 1
        });
        (file, self.cx.sources.line_number(origin))
    }
}
