//! Calls, and the arguments that `...` stands for.

use super::tree::{Expr, ExprKind, Linkage, Variable};
use super::{Checked, Checker, Meaning};
use crate::c::lex::Span;
use crate::c::operator::Arithmetic;
use crate::c::parse::ast::{self, Ident, TypeName};
use crate::c::types::{Kind, Signature, Type, WORD};
use crate::diagnostic::{Diagnostic, count, did_you_mean};
use crate::limits;

/// The functions of `math.h` that mods get from traps or from their own library.
const MATH: [&str; 28] = [
    "acos", "asin", "atan", "atan2", "atof", "cbrt", "ceil", "cos", "cosh", "exp", "exp2", "fabs",
    "floor", "fmax", "fmin", "fmod", "hypot", "log", "log10", "log2", "pow", "round", "sin",
    "sinh", "sqrt", "tan", "tanh", "trunc",
];

fn is_math(name: &str) -> bool {
    MATH.contains(&name) || MATH.contains(&name.trim_end_matches('f'))
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        if let ast::ExprKind::Name(name) = callee.kind
            && self.names.get(name).is_none()
            && !self.excused.contains(&name)
        {
            self.declare_by_call(Ident { name, span: callee.span });
        }
        let function = self.value(callee);
        let arguments: Vec<_> = arguments.iter().map(|argument| self.value(argument)).collect();
        let function = function?;
        let Some(signature) = function.ty.pointee().and_then(Type::signature).cloned() else {
            return self.fail(callee.span, format!("`{}` is not a function", function.ty));
        };
        self.count_arguments(&function, &signature, arguments.len(), span)?;
        if !signature.result.is_void() {
            self.size_of(&signature.result, span, "a result")?;
        }
        let mut parameters = signature.parameters.iter().flatten();
        let arguments =
            arguments.into_iter().map(|argument| match (parameters.next(), argument?) {
                (Some(parameter), argument) => self.coerce(argument, parameter),
                (None, argument) if argument.ty.is_void() => {
                    self.fail(argument.span, "`void` cannot be an argument")
                }
                (None, argument) => Ok(argument.promote()),
            });
        let arguments = arguments.collect::<Vec<_>>().into_iter().collect::<Checked<Vec<_>>>()?;
        if signature.parameters.is_none() && signature.result.is_float() {
            self.warn_of_integers(callee, &arguments);
        }
        self.check_format(&function, &signature, &arguments);
        Ok(Expr::new(ExprKind::Call(function.into(), arguments), signature.result.clone(), span))
    }

    /// C89 takes an unknown name that is called for a function that returns `int`.
    fn declare_by_call(&mut self, ident: Ident) {
        let id = self.program.linked.get(&ident.name).copied().unwrap_or_else(|| {
            if self.cx.diagnostics.wants_warnings() {
                self.warn_undeclared(ident);
            }
            let signature = Signature { result: Type::INT, parameters: None, variadic: false };
            let ty = Kind::Function(signature.into()).into();
            let id = self.add_global(Some(ident.name), Linkage::External, ty, ident.span);
            self.global(id).is_implicit = true;
            self.program.linked.insert(ident.name, id);
            id
        });
        self.bind(ident, Meaning::Global(id));
    }

    fn warn_undeclared(&mut self, ident: Ident) {
        let name = self.cx.text(ident.name);
        let help = if is_math(&name) {
            format!("the bits of its float result will be read as an `int`; declare `{name}` first")
        } else {
            let similar =
                did_you_mean(&name, self.program.linked.keys().map(|&known| self.cx.text(known)));
            similar.unwrap_or_else(|| {
                "it is taken to return `int`, and its arguments are not converted".into()
            })
        };
        let warning = Diagnostic::warning(format!("`{name}` is called without a prototype"));
        self.cx.report(ident.span, warning.help(help));
    }

    /// `double sqrt();` is a declaration, but no prototype.
    fn warn_of_integers(&mut self, callee: &ast::Expr, arguments: &[Expr]) {
        if let ast::ExprKind::Name(name) = callee.kind
            && is_math(&self.cx.text(name))
            && let Some(integer) = arguments.iter().find(|argument| argument.ty.is_integer())
        {
            let name = self.cx.text(name);
            let message = format!("`{name}` has no prototype, so this integer is read as a float");
            self.cx.warn(integer.span, message);
        }
    }

    fn count_arguments(
        &mut self,
        function: &Expr,
        signature: &Signature,
        given: usize,
        span: Span,
    ) -> Checked<()> {
        if given + usize::from(signature.result.is_passed_by_address()) > limits::ARGUMENTS {
            return self.fail(span, format!("a call has at most {} arguments", limits::ARGUMENTS));
        }
        let wanted = signature.parameters.as_ref().map_or(given, Vec::len);
        if given == wanted || (signature.variadic && given > wanted) {
            return Ok(());
        }
        let global = match function.kind {
            ExprKind::GlobalAddress(id) => Some(&self.program.globals[id.0]),
            _ => None,
        };
        let name = global.and_then(|global| global.name);
        let name = name.map_or("this function".into(), |name| format!("`{}`", self.cx.text(name)));
        let (least, wanted) =
            (if signature.variadic { "at least " } else { "" }, count(wanted, "argument"));
        let error = Diagnostic::error(format!("{name} takes {least}{wanted}, not {given}"));
        let site = global.map(|global| self.cx.site(global.span));
        Err(self.cx.report(span, error.note(site, "declared here")))
    }

    pub(super) fn variadic_start(&mut self, span: Span) -> Checked<Expr> {
        let Some(slot) = self.body.as_ref().and_then(|body| body.variadic_slot) else {
            return self.fail(span, "`va_start` needs a function whose parameters end in `...`");
        };
        self.body().parameters_escape = true;
        Ok(Expr {
            ty: Type::from(self.cx.char()).pointer(),
            ..Expr::variable_address(Variable::Parameter(slot), span)
        })
    }

    /// `va_arg(list, type)`. A slot may hold the address of the argument.
    pub(super) fn variadic_next(
        &mut self,
        list: &ast::Expr,
        ty: &TypeName,
        span: Span,
    ) -> Checked<Expr> {
        let (list, ty) = (self.expression(list)?, self.type_name(ty)?);
        if list.ty.pointee().and_then(Type::size) != Some(1) {
            return self.fail(list.span, format!("expected `va_list`, found `{}`", list.ty));
        }
        self.size_of(&ty, span, "an argument")?;
        let step = Expr::int(WORD.into(), Type::INT, span);
        let mut address = self.update(list, Some(Arithmetic::Add), step, true, span)?;
        if ty.is_passed_by_address() {
            address = Expr::place(address, ty.clone().pointer(), None, span);
        }
        Ok(Expr { is_lvalue: false, ..Expr::place(address, ty, None, span) })
    }
}
