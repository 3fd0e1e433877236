//! The type that specifiers and a declarator spell.

use super::tree::{ExprKind, Variable};
use super::{Checked, Checker, Meaning};
use crate::c::context::Reported;
use crate::c::lex::{Name, Span};
use crate::c::parse::ast::{
    self, Declarator, Derivation, NamedType, Parameters, Specifiers, Storage, TypeName, TypeOrExpr,
};
use crate::c::types::{Integer, Kind, Precision, Signature, Type, WORD};
use crate::diagnostic::Diagnostic;
use crate::limits;

impl Checker<'_> {
    /// The type that the declarators of a declaration start from.
    pub(super) fn base_type(&mut self, specifiers: &Specifiers) -> Checked<Type> {
        self.alignment(specifiers)?;
        let ty = match specifiers.named.as_deref() {
            None => self.basic_type(&specifiers.words, specifiers.span)?,
            Some(NamedType::Typedef(ident)) => match self.names.get(ident.name) {
                Some((Meaning::Type(ty), _)) => ty.clone(),
                Some((Meaning::Flawed, _)) => return Err(Reported),
                Some(_) => {
                    let message = format!("`{}` is not a type", self.cx.text(ident.name));
                    return self.fail(ident.span, message);
                }
                None => return Err(self.unknown(*ident, true)),
            },
            Some(NamedType::Record { is_union, tag, members }) => {
                self.record(*is_union, *tag, members.as_deref(), specifiers.span)?
            }
            Some(NamedType::Enum { tag, constants }) => {
                self.enumeration(*tag, constants.as_deref())?
            }
            Some(NamedType::TypeOf(operand)) => self.type_of(operand)?,
        };
        Ok(ty.qualified(specifiers.constant))
    }

    /// The alignment that `_Alignas` asks for, or 1.
    pub(super) fn alignment(&mut self, specifiers: &Specifiers) -> Checked<u32> {
        specifiers.alignments.iter().try_fold(1, |most: u32, expr| {
            match self.integer_constant(expr)? {
                wanted @ (0 | 1 | 2 | 4) => Ok(most.max(wanted as u32)),
                _ => self.fail(
                    expr.span,
                    format!("alignments other than 1, 2 and {WORD} are not supported"),
                ),
            }
        })
    }

    fn basic_type(&mut self, words: &[Name], span: Span) -> Checked<Type> {
        let count = |word| words.iter().filter(|&&other| other == word).count();
        let (signed, unsigned) = (count(Name::SIGNED), count(Name::UNSIGNED));
        let mut rest: Vec<_> = words
            .iter()
            .copied()
            .filter(|&word| word != Name::SIGNED && word != Name::UNSIGNED)
            .collect();
        // Names sort as they were listed, which for these is by the alphabet.
        rest.sort();
        let integer = match (&rest[..], signed + unsigned) {
            ([Name::VOID], 0) => return Ok(Type::VOID),
            ([Name::FLOAT], 0) => return Ok(Kind::Float(Precision::Float).into()),
            ([Name::DOUBLE], 0) => return Ok(Kind::Float(Precision::Double).into()),
            ([Name::DOUBLE, Name::LONG], 0) => return Ok(Kind::Float(Precision::LongDouble).into()),
            ([Name::BOOL], 0) => Integer::Bool,
            ([Name::CHAR], 0) => self.cx.char(),
            ([Name::CHAR], 1) => Integer::SignedChar,
            ([Name::SHORT] | [Name::INT, Name::SHORT], 0 | 1) => Integer::Short,
            ([] | [Name::INT], 0 | 1) => Integer::Int,
            ([Name::LONG] | [Name::INT, Name::LONG], 0 | 1) => Integer::Long,
            ([Name::LONG, Name::LONG] | [Name::INT, Name::LONG, Name::LONG], 0 | 1) => {
                self.long_long(span)
            }
            ([Name::INT64], 0 | 1) => Integer::Int64,
            _ => return self.fail(span, "these words do not make a type"),
        };
        Ok(if unsigned > 0 { integer.unsigned() } else { integer }.into())
    }

    fn long_long(&mut self, span: Span) -> Integer {
        if self.cx.is_long_long_wide {
            return Integer::Int64;
        }
        if !std::mem::replace(&mut self.warned_of_long_long, true) {
            let help = "as with q3lcc; `--wide-long-long`, or `wide-long-long = true` in qvm.toml, \
                        gives it 64, which `int64_t` always has";
            self.cx.report(span, Diagnostic::warning("`long long` has only 32 bits").help(help));
        }
        Integer::LongLong
    }

    pub(super) fn type_name(&mut self, name: &TypeName) -> Checked<Type> {
        let base = self.base_type(&name.specifiers)?;
        self.derive(base, &name.declarator.derivations, name.declarator.span)
    }

    pub(super) fn type_of(&mut self, operand: &TypeOrExpr) -> Checked<Type> {
        match operand {
            TypeOrExpr::Type(name) => self.type_name(name),
            TypeOrExpr::Expr(expr) => match self.expression(expr)? {
                expr if expr.is_lvalue && matches!(expr.kind, ExprKind::Place(_, Some(_))) => {
                    self.fail(expr.span, "a bit-field has no size or type of its own")
                }
                expr => Ok(expr.ty),
            },
        }
    }

    pub(super) fn derive(
        &mut self,
        base: Type,
        derivations: &[Derivation],
        span: Span,
    ) -> Checked<Type> {
        derivations.iter().rev().try_fold(base, |ty, derivation| {
            let ty = match derivation {
                Derivation::Pointer { constant } => ty.pointer().qualified(*constant),
                Derivation::Array(length) => {
                    let length =
                        length.as_ref().map(|length| self.array_length(length)).transpose()?;
                    self.array_of(ty, length, span)?
                }
                Derivation::Function(Parameters::Named(names))
                    if let Some(name) = names.first() =>
                {
                    return Err(self.unknown(*name, true));
                }
                Derivation::Function(parameters) => {
                    let types = self.scoped(|this| this.parameter_types(parameters))?;
                    self.function_type(ty, parameters, types, span)?
                }
            };
            if ty.complexity() > limits::NESTING {
                return self.fail(span, format!("this type has over {} parts", limits::NESTING));
            }
            Ok(ty)
        })
    }

    fn array_length(&mut self, length: &ast::Expr) -> Checked<u32> {
        let value = self.value(length)?;
        match value.kind {
            _ if !value.ty.is_integer() => {
                self.fail(length.span, "the length of an array must be an integer")
            }
            ExprKind::Int(count) if count >= 0 => Ok(count.try_into().unwrap_or(u32::MAX)),
            ExprKind::Int(count) => {
                self.fail(length.span, format!("the length of this array is {count}"))
            }
            _ => {
                let help = "the length must be a constant, such as a macro or an enumerator";
                let error = Diagnostic::error("variable-length arrays are not supported");
                Err(self.cx.report(length.span, error.help(help)))
            }
        }
    }

    pub(super) fn array_of(
        &mut self,
        element: Type,
        length: Option<u32>,
        span: Span,
    ) -> Checked<Type> {
        // q3lcc accepts `extern struct later list[];`.
        if length.is_some() || !element.is_record() {
            self.size_of(&element, span, "an element of an array")?;
        }
        let array = element.array(length);
        self.limit_size(array.size().unwrap_or(0), span)?;
        Ok(array)
    }

    pub(super) fn limit_size(&mut self, size: u32, span: Span) -> Checked<()> {
        if size > limits::DATA_SIZE {
            return self.fail(span, format!("this is larger than {} MiB", limits::DATA_SIZE >> 20));
        }
        Ok(())
    }

    /// The size of a type, which `what` needs to have.
    pub(super) fn size_of(&mut self, ty: &Type, span: Span, what: &str) -> Checked<u32> {
        let fault = if ty.is_function() { "function" } else { "incomplete" };
        ty.size().ok_or_else(|| {
            self.cx.error(span, format!("{what} cannot have the {fault} type `{ty}`"))
        })
    }

    pub(super) fn function_type(
        &mut self,
        result: Type,
        parameters: &Parameters,
        types: Vec<Type>,
        span: Span,
    ) -> Checked<Type> {
        if matches!(result.kind, Kind::Array(..) | Kind::Function(_)) {
            return self.fail(span, format!("a function cannot return `{result}`"));
        }
        let (parameters, variadic) = match parameters {
            Parameters::Typed { variadic, .. } => (Some(types), *variadic),
            Parameters::Named(_) => (None, false),
        };
        let signature = Signature { result: result.unqualified(), parameters, variadic };
        Ok(Kind::Function(signature.into()).into())
    }

    /// The types in a prototype. Each name is bound for the parameters after it.
    pub(super) fn parameter_types(&mut self, parameters: &Parameters) -> Checked<Vec<Type>> {
        let Parameters::Typed { list, variadic } = parameters else { return Ok(Vec::new()) };
        let mut types = Vec::new();
        for (slot, TypeName { specifiers, declarator }) in (0..).zip(list) {
            let base = self.base_type(specifiers)?;
            if base.is_void()
                && list.len() == 1
                && !variadic
                && declarator.derivations.is_empty()
                && declarator.name.is_none()
            {
                break;
            }
            let ty = self.parameter_type(specifiers, base, declarator)?;
            if let Some(ident) = declarator.name {
                let variable = Variable::Parameter(slot);
                let meaning = Meaning::Variable { variable, ty: ty.clone(), is_register: false };
                if let Some(&(_, earlier)) = self.names.get_here(ident.name) {
                    let message = format!("`{}` is already declared", self.cx.text(ident.name));
                    return Err(self.conflict(ident.span, message, earlier));
                }
                self.names.bind(ident.name, (meaning, ident.span));
            }
            types.push(ty);
        }
        Ok(types)
    }

    /// An array or a function is passed as a pointer.
    pub(super) fn parameter_type(
        &mut self,
        specifiers: &Specifiers,
        base: Type,
        declarator: &Declarator,
    ) -> Checked<Type> {
        if specifiers.storage.is_some_and(|storage| storage != Storage::Register) {
            let message = "the only storage class of a parameter is `register`";
            return self.fail(specifiers.span, message);
        }
        // The first length means nothing, so it need not be constant.
        if let [Derivation::Array(_), rest @ ..] = &declarator.derivations[..] {
            let element = self.derive(base, rest, declarator.span)?;
            self.array_of(element.clone(), None, declarator.span)?;
            return Ok(element.pointer());
        }
        let ty = self.derive(base, &declarator.derivations, declarator.span)?;
        match &ty.kind {
            Kind::Array(element, _) => Ok((**element).clone().pointer()),
            Kind::Function(_) => Ok(ty.pointer()),
            Kind::Void => self.fail(specifiers.span, "a parameter cannot have the type `void`"),
            _ => Ok(ty),
        }
    }
}
