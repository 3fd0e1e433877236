//! Function definitions, and the variables and labels within them.

use foldhash::HashMap;

use super::statement::Cases;
use super::tree::{
    Block, Contents, Expr, ExprKind, Function, GlobalId, Label, Local, Stmt, Variable,
};
use super::{Checked, Checker, Meaning};
use crate::c::lex::{Name, Span};
use crate::c::parse::ast::{
    self, Declaration, Derivation, Ident, Initializer, Parameters, Storage,
};
use crate::c::types::Type;
use crate::diagnostic::{Diagnostic, count, did_you_mean};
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
    fn new(name: Name, result: Type, variadic_slot: Option<u32>) -> Self {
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
        match self
            .labels
            .insert(ident.name, NamedLabel { label, is_defined: true, span: ident.span })
        {
            Some(earlier) if earlier.is_defined => Err(earlier.span),
            _ => Ok(label),
        }
    }
}

impl Checker<'_> {
    pub(super) fn body(&mut self) -> &mut Body {
        self.body.as_mut().expect("statements and local variables are checked within a function")
    }

    pub(super) fn function(&mut self, function: &ast::Function) -> Checked<()> {
        let ast::Function { specifiers, declarator, body, .. } = function;
        let (Some(ident), [Derivation::Function(parameters), outer @ ..]) =
            (declarator.name, &declarator.derivations[..])
        else {
            unreachable!("the parser makes functions of function declarators only");
        };
        let declared = self.base_type(specifiers).and_then(|base| {
            let result = self.derive(base, outer, ident.span)?;
            let named = self.scoped(|this| this.named_parameters(parameters, function))?;
            let types = named.iter().map(|(_, ty)| ty.clone()).collect();
            let ty = self.function_type(result.clone(), parameters, types, ident.span)?;
            Ok((self.declare_linked(specifiers, ident, ty)?, result.unqualified(), named))
        });
        let (id, result, named) = declared.inspect_err(|_| self.bind(ident, Meaning::Flawed))?;
        self.begin_definition(id, ident)?;
        self.check_heading(id, ident, specifiers, named.len())?;
        let first_slot = u32::from(result.is_record());
        let slots = first_slot + named.len() as u32;
        let is_variadic = matches!(parameters, Parameters::Typed { variadic: true, .. });
        self.body = Some(Body::new(ident.name, result, is_variadic.then_some(slots)));
        let (block, ()) = self.block(|this, out| {
            for (slot, (ident, ty)) in (first_slot..).zip(named) {
                ident.into_iter().for_each(|ident| this.bind_parameter(ident, slot, &ty));
            }
            this.statements(&body.statements, out);
        });
        self.finish_function(id, block, body.end);
        Ok(())
    }

    /// What a definition must satisfy beyond being a declaration.
    fn check_heading(
        &mut self,
        id: GlobalId,
        ident: Ident,
        specifiers: &ast::Specifiers,
        parameters: usize,
    ) -> Checked<()> {
        let Some(signature) = self.global(id).ty.signature().cloned() else { return Ok(()) };
        let wanted = signature.parameters.as_ref().map_or(parameters, Vec::len);
        if wanted != parameters {
            return self
                .fail(ident.span, format!("the prototype has {}", count(wanted, "parameter")));
        }
        if !matches!(specifiers.storage, None | Some(Storage::Static | Storage::Extern)) {
            return self.fail(specifiers.span, "a function can only be `static` or `extern`");
        }
        if parameters + usize::from(signature.result.is_record()) > limits::ARGUMENTS {
            let message = format!("a function has at most {} parameters", limits::ARGUMENTS);
            return self.fail(ident.span, message);
        }
        if !signature.result.is_void() {
            self.size_of(&signature.result, ident.span, "a result")?;
        }
        Ok(())
    }

    fn bind_parameter(&mut self, ident: Ident, slot: u32, ty: &Type) {
        let variable = Variable::Parameter(slot);
        let meaning = match self.size_of(ty, ident.span, "a parameter") {
            Ok(_) => Meaning::Variable { variable, ty: ty.clone(), is_register: false },
            Err(_) => Meaning::Flawed,
        };
        self.bind(ident, meaning);
    }

    fn named_parameters(
        &mut self,
        parameters: &Parameters,
        function: &ast::Function,
    ) -> Checked<Vec<(Option<Ident>, Type)>> {
        let names = match parameters {
            Parameters::Named(names) => names,
            Parameters::Typed { list, .. } => {
                let names = list.iter().map(|parameter| parameter.declarator.name);
                return Ok(names.zip(self.parameter_types(parameters)?).collect());
            }
        };
        let mut types: HashMap<_, _> = names.iter().map(|ident| (ident.name, Type::INT)).collect();
        for declaration in &function.old_style {
            let Declaration::Names(specifiers, declarators) = declaration else { continue };
            let base = self.base_type(specifiers)?;
            for (declarator, initializer) in declarators {
                let ty = self.parameter_type(specifiers, base.clone(), declarator)?;
                match declarator.name.and_then(|ident| types.get_mut(&ident.name)) {
                    Some(slot) if initializer.is_none() => *slot = ty,
                    _ => return self.fail(declarator.span, "this does not declare a parameter"),
                }
            }
        }
        Ok(names.iter().map(|ident| (Some(*ident), types[&ident.name].clone())).collect())
    }

    fn finish_function(&mut self, global: GlobalId, body: Block, end: Span) {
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
            self.cx.report(label.span, error.help(help));
        }
        self.global(global).contents = Contents::Code(self.program.functions.len());
        let function =
            Function { global, result, locals, parameters_escape, label_count, body, end };
        self.program.functions.push(function);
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
}

/// A variable as an lvalue. The slot of a record parameter holds the address of the caller's copy.
pub(super) fn variable(variable: Variable, ty: Type, span: Span) -> Expr {
    let mut address = variable_address(variable, span);
    if matches!(variable, Variable::Parameter(_)) && ty.is_record() {
        address = Expr::place(address, ty.clone().pointer(), None, span);
    }
    Expr::place(address, ty, None, span)
}

pub(super) fn variable_address(variable: Variable, span: Span) -> Expr {
    Expr::new(ExprKind::VariableAddress(variable), super::address_type(), span)
}
