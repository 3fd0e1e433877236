//! The variables and labels of the function being checked.

use foldhash::HashMap;

use super::switch::Cases;
use super::tree::{Block, Contents, Function, GlobalId, Label, Local, Stmt, Variable};
use super::{Checked, Checker, Meaning};
use crate::c::lex::{Name, Span};
use crate::c::parse::ast::{Ident, Initializer};
use crate::c::types::Type;
use crate::diagnostic::{Diagnostic, did_you_mean};
use crate::limits;

/// What is known of the function being checked.
pub(super) struct Body {
    pub(super) name: Name,
    pub(super) result: Type,
    /// The slot of the first argument that `...` stands for.
    pub(super) variadic_slot: Option<u32>,
    pub(super) locals: Vec<Local>,
    pub(super) parameters_escape: bool,
    /// The locals of the innermost block.
    block_locals: Vec<usize>,
    label_count: usize,
    labels: HashMap<Name, NamedLabel>,
    pub(super) break_target: Option<Label>,
    pub(super) continue_target: Option<Label>,
    pub(super) cases: Option<Cases>,
}

struct NamedLabel {
    label: Label,
    is_defined: bool,
    /// Its definition, or else its first use.
    span: Span,
}

impl Body {
    pub(super) fn new(name: Name, result: Type, variadic_slot: Option<u32>) -> Self {
        Self {
            name,
            result,
            variadic_slot,
            locals: Vec::new(),
            parameters_escape: false,
            block_locals: Vec::new(),
            label_count: 0,
            labels: HashMap::default(),
            break_target: None,
            continue_target: None,
            cases: None,
        }
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    pub(super) fn new_local(&mut self, ty: &Type, span: Span) -> usize {
        self.locals.push(Local { size: ty.size().unwrap_or(0), escapes: !ty.is_scalar(), span });
        self.block_locals.push(self.locals.len() - 1);
        self.locals.len() - 1
    }

    pub(super) fn label(&mut self, Ident { name, span }: Ident) -> Label {
        if let Some(known) = self.labels.get(&name) {
            return known.label;
        }
        let label = self.new_label();
        self.labels.insert(name, NamedLabel { label, is_defined: false, span });
        label
    }

    /// Fails with an earlier definition.
    pub(super) fn define_label(&mut self, ident: Ident) -> Result<Label, Span> {
        let label = self.label(ident);
        let defined = NamedLabel { label, is_defined: true, span: ident.span };
        match self.labels.insert(ident.name, defined) {
            Some(earlier) if earlier.is_defined => Err(earlier.span),
            _ => Ok(label),
        }
    }
}

impl Checker<'_> {
    pub(super) fn body(&mut self) -> &mut Body {
        self.body.as_mut().expect("statements and local variables are checked within a function")
    }

    /// Checks something in a scope of its own.
    pub(super) fn block<T>(
        &mut self,
        check: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> T,
    ) -> (Block, T) {
        let outer = std::mem::take(&mut self.body().block_locals);
        let mut statements = Vec::new();
        let result = self.scoped(|this| check(this, &mut statements));
        let locals = std::mem::replace(&mut self.body().block_locals, outer);
        (Block { locals, statements }, result)
    }

    pub(super) fn define_local(
        &mut self,
        ident: Ident,
        ty: Type,
        is_register: bool,
        initializer: Option<&Initializer>,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        if !(ty.is_unsized_array() && initializer.is_some()) {
            self.size_of(&ty, ident.span, "a variable")?;
        }
        let local = self.body().new_local(&ty, ident.span);
        let meaning = |ty| Meaning::Variable { variable: Variable::Local(local), ty, is_register };
        self.bind(ident, meaning(ty.clone()));
        let Some(initializer) = initializer else { return Ok(()) };
        let initialized = self.initialize_local(local, ty, initializer, ident.span);
        // The initialiser may have given an array its length.
        let settled = initialized.as_ref().map_or(Meaning::Flawed, |(ty, _)| meaning(ty.clone()));
        self.names.bind(ident.name, (settled, ident.span));
        out.extend(initialized?.1.into_iter().map(Stmt::Expr));
        Ok(())
    }

    pub(super) fn finish_function(&mut self, global: GlobalId, body: Block, end: Span) {
        let Some(Body { result, locals, parameters_escape, label_count, labels, .. }) =
            self.body.take()
        else {
            return;
        };
        let mut missing: Vec<_> = labels
            .iter()
            .filter(|(name, l)| !l.is_defined && !self.excused.contains(name))
            .collect();
        missing.sort_by_key(|(_, label)| label.label.0);
        for (&name, label) in missing.into_iter().take(limits::DIAGNOSTICS) {
            let name = self.cx.text(name);
            let defined = labels.iter().filter(|(_, label)| label.is_defined);
            let help = did_you_mean(&name, defined.map(|(&name, _)| self.cx.text(name)));
            let error = Diagnostic::error(format!("this function has no label `{name}`"));
            self.cx.report(label.span, error.maybe_help(help));
        }
        self.global(global).contents = Contents::Code(self.program.functions.len());
        let function =
            Function { global, result, locals, parameters_escape, label_count, body, end };
        self.program.functions.push(function);
    }
}
