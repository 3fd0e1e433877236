//! The type checker: a syntax tree in, a checked program out.
//!
//! An error ends the checking of its expression or declarator, and no more. What could not be
//! declared is remembered as [`Meaning::Flawed`], so that its uses cause no further errors.

mod body;
mod call;
mod constant;
mod convert;
mod declaration;
mod declarator;
mod expression;
mod fold;
mod format;
mod function;
mod initializer;
mod member;
mod network;
mod operators;
mod statement;
mod switch;
mod tagged;
pub(crate) mod tree;

use foldhash::{HashMap, HashSet};

use self::body::Body;
use self::tree::{Contents, Definition, Global, GlobalId, Item, Linkage, Program, Variable};
use crate::c::context::{Context, Reported};
use crate::c::lex::{Name, Span};
use crate::c::parse::ast::{self, Ident};
use crate::c::scopes::Scopes;
use crate::c::types::Type;
use crate::diagnostic::{Diagnostic, did_you_mean};

type Checked<T> = Result<T, Reported>;

/// Fails if this or an earlier stage has reported an error.
pub(crate) fn check(cx: &mut Context, unit: ast::Unit) -> Checked<Program> {
    let mut checker = Checker {
        cx,
        program: Program::default(),
        names: Scopes::default(),
        tags: Scopes::default(),
        item: Item::default(),
        strings: HashMap::default(),
        excused: unit.skipped,
        body: None,
        in_static_initializer: false,
        initializer_steps: 0,
        warned_of_long_long: false,
        network_members: Vec::new(),
    };
    for (item, tokens) in unit.items {
        match &item {
            _ if checker.cx.diagnostics.is_full() => break,
            ast::Item::Declaration(declaration) => {
                checker.declaration(declaration, &mut Vec::new())
            }
            ast::Item::Function(function) => _ = checker.function(function),
        }
        checker.program.items.push(Item { tokens, ..std::mem::take(&mut checker.item) });
    }
    checker.finish_globals();
    checker.declare_helpers();
    if checker.cx.diagnostics.has_errors() { Err(Reported) } else { Ok(checker.program) }
}

struct Checker<'a> {
    cx: &'a mut Context,
    program: Program,
    names: Scopes<(Meaning, Span)>,
    tags: Scopes<(Type, Span)>,
    /// The one being checked.
    item: Item,
    /// Equal literals share storage.
    strings: HashMap<Vec<u8>, GlobalId>,
    /// Unknown names that need no error, because one has been reported for them or near them.
    excused: HashSet<Name>,
    /// The function being checked.
    body: Option<Body>,
    in_static_initializer: bool,
    initializer_steps: usize,
    warned_of_long_long: bool,
    /// The uses of members that cross the network, each with the tag of its struct.
    network_members: Vec<(Span, &'static str, Name)>,
}

#[derive(Clone)]
enum Meaning {
    Global(GlobalId),
    Variable { variable: Variable, ty: Type, is_register: bool },
    Constant(i32),
    Type(Type),
    Flawed,
}

impl Checker<'_> {
    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        Err(self.cx.error(span, message))
    }

    /// An error that points at an earlier declaration too.
    fn conflict(&mut self, span: Span, message: String, earlier: Span) -> Reported {
        let error = Diagnostic::error(message).earlier(self.cx.site(earlier));
        self.cx.report(span, error)
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.names.enter();
        self.tags.enter();
        let result = check(self);
        self.tags.leave();
        self.names.leave();
        result
    }

    /// Declares a name in the innermost scope.
    fn bind(&mut self, ident: Ident, meaning: Meaning) {
        if let Some((old, earlier)) = self.names.get_here(ident.name) {
            let repeats = match (old, &meaning) {
                (Meaning::Flawed, _) | (_, Meaning::Flawed) => true,
                (Meaning::Global(a), Meaning::Global(b)) => a == b,
                (Meaning::Type(_), Meaning::Type(_)) if self.cx.is_built_in(ident.span) => return,
                (Meaning::Type(_), Meaning::Type(_)) if self.cx.is_built_in(*earlier) => true,
                (Meaning::Type(a), Meaning::Type(b)) => a.is_compatible(b),
                _ => false,
            };
            if !repeats {
                let message = format!("`{}` is already declared", self.cx.text(ident.name));
                self.conflict(ident.span, message, *earlier);
            }
        }
        self.item.names.extend(self.names.is_file_scope().then_some(ident.name));
        self.names.bind(ident.name, (meaning, ident.span));
    }

    /// Notes what the current item defines, unless only a function's body can see that.
    fn note_definition(&mut self, tag: Option<Ident>, definition: Definition) {
        if self.names.is_file_scope() {
            self.item.names.extend(tag.map(|tag| tag.name));
            self.item.definitions.push(definition);
        }
    }

    /// Reports a name that is not declared, with the nearest that is.
    fn unknown(&mut self, ident: Ident, is_type: bool) -> Reported {
        if !self.excused.insert(ident.name) || self.cx.diagnostics.is_full() {
            return Reported;
        }
        let name = self.cx.text(ident.name);
        let message = match is_type {
            true => format!("unknown type `{name}`"),
            false => format!("`{name}` is not declared"),
        };
        let similar = self
            .names
            .iter()
            .filter(|(_, (meaning, _))| matches!(meaning, Meaning::Type(_)) == is_type);
        let words =
            ["char", "double", "float", "int", "long", "short", "signed", "unsigned", "void"];
        let words = words.into_iter().filter(|_| is_type).map(Into::into);
        let similar = similar.map(|(name, _)| self.cx.text(name)).chain(words);
        let help = well_known(&name).map(String::from).or_else(|| did_you_mean(&name, similar));
        self.cx.report(ident.span, Diagnostic::error(message).maybe_help(help))
    }

    fn add_global(
        &mut self,
        name: Option<Name>,
        linkage: Linkage,
        ty: Type,
        span: Span,
    ) -> GlobalId {
        let (contents, first_use, is_inline, is_implicit) = (Contents::Absent, None, false, false);
        let global =
            Global { name, linkage, ty, contents, span, first_use, is_inline, is_implicit };
        self.program.globals.push(global);
        GlobalId(self.program.globals.len() - 1)
    }

    fn global(&mut self, id: GlobalId) -> &mut Global {
        &mut self.program.globals[id.0]
    }
}

/// Help for the names that people expect to be there.
fn well_known(name: &str) -> Option<&'static str> {
    Some(match name {
        "int64_t" | "uint64_t" => "add `#include <stdint.h>`",
        "bool" | "true" | "false" => "add `#include <stdbool.h>`",
        "NULL" | "size_t" | "ptrdiff_t" | "wchar_t" => "add `#include <stddef.h>`",
        "va_list" => "add `#include <stdarg.h>`",
        "int8_t" | "int16_t" | "int32_t" | "intptr_t" => "add `#include <stdint.h>`",
        "uint8_t" | "uint16_t" | "uint32_t" | "uintptr_t" => "add `#include <stdint.h>`",
        _ => return None,
    })
}
