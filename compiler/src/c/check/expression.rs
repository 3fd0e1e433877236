//! Expressions other than operators and calls.

use super::function::{variable, variable_address};
use super::tree::{Contents, Data, Expr, ExprKind, GlobalId, Linkage, Variable};
use super::{Checked, Checker, Meaning, address_type};
use crate::c::context::Reported;
use crate::c::lex::{Span, Token, TokenKind};
use crate::c::literal::{self, FloatSuffix, Number};
use crate::c::parse::ast::{self, ExprKind as Syntax, Ident, Initializer, StmtKind, TypeName};
use crate::c::types::{Integer, Kind, Layout, Precision, Type};
use crate::diagnostic::{Diagnostic, did_you_mean};

/// The characters of a string literal, with the zero at its end.
pub(super) struct Text {
    pub(super) element: Integer,
    pub(super) bytes: Vec<u8>,
}

impl Checker<'_> {
    /// An expression as it stands: it may be an lvalue, an array or a function.
    pub(super) fn expression(
        &mut self,
        &ast::Expr { ref kind, span }: &ast::Expr,
    ) -> Checked<Expr> {
        let size = |bytes: u32| Expr::int(bytes.into(), Integer::UnsignedInt.into(), span);
        match kind {
            Syntax::Name(name) => self.name(Ident { name: *name, span }),
            Syntax::Number(text) => self.number(Token::new(TokenKind::Number, *text, span)),
            Syntax::Character(text) => {
                self.character(Token::new(TokenKind::Character, *text, span))
            }
            Syntax::String(tokens) => {
                let text = self.text(tokens);
                Ok(self.string(text, span))
            }
            Syntax::FunctionName => self.function_name(span),
            Syntax::Unary(op, operand) => self.unary(*op, operand, span),
            Syntax::Binary(op, operands) => self.binary(*op, operands, span),
            Syntax::Assign(op, operands) => self.assign(*op, operands, span),
            Syntax::Step { op, postfix, target } => self.step(*op, *postfix, target, span),
            Syntax::Conditional(operands) => self.conditional(operands, span),
            Syntax::Comma(list) => self.comma(list, span),
            Syntax::Call(callee, arguments) => self.call(callee, arguments, span),
            Syntax::Index(operands) => self.index(operands, span),
            Syntax::Member { record, member, arrow } => self.member(record, **member, *arrow, span),
            Syntax::Cast(ty, value) => {
                let (ty, value) = (self.type_name(ty), self.value(value));
                self.cast(&ty?, value?, span)
            }
            Syntax::CompoundLiteral(ty, initializer) => {
                self.compound_literal(ty, initializer, span)
            }
            Syntax::SizeOf(operand) => {
                let ty = self.type_of(operand)?;
                self.size_of(&ty, span, "the operand of `sizeof`").map(size)
            }
            Syntax::AlignOf(operand) => Ok(size(self.type_of(operand)?.alignment())),
            Syntax::Generic(selector, choices) => self.generic_selection(selector, choices),
            Syntax::Statements(block) => self.statement_expression(block, span),
            Syntax::VariadicStart => self.variadic_start(span),
            Syntax::VariadicNext(list, ty) => self.variadic_next(list, ty, span),
        }
    }

    fn name(&mut self, ident @ Ident { name, span }: Ident) -> Checked<Expr> {
        let meaning = self.names.get(name).map(|(meaning, _)| meaning.clone());
        // A function stays known after the block in which a call declared it.
        let implicit =
            || self.linked.get(&name).filter(|id| self.program.globals[id.0].is_implicit);
        match meaning.or_else(|| implicit().copied().map(Meaning::Global)) {
            Some(Meaning::Global(id)) => Ok(self.global_place(id, span)),
            Some(Meaning::Variable { variable: which, ty, .. }) => Ok(variable(which, ty, span)),
            Some(Meaning::Constant(value)) => Ok(Expr::int(value.into(), Type::INT, span)),
            Some(Meaning::Type(_)) => {
                self.fail(span, format!("`{}` is a type, not a value", self.cx.text(name)))
            }
            Some(Meaning::Flawed) => Err(Reported),
            None => Err(self.unknown(ident, false)),
        }
    }

    pub(super) fn global_place(&mut self, id: GlobalId, span: Span) -> Expr {
        let global = self.global(id);
        global.first_use.get_or_insert(span);
        Expr::place(
            Expr::new(ExprKind::GlobalAddress(id), address_type(), span),
            global.ty.clone(),
            None,
            span,
        )
    }

    fn number(&mut self, token: Token) -> Checked<Expr> {
        match literal::number(self.cx, token)? {
            Number::Integer(integer) if integer.longs > 1 || integer.value > u32::MAX.into() => {
                let error = Diagnostic::error("64-bit integers are not supported");
                Err(self
                    .cx
                    .report(token.span, error.help("a QVM has 32-bit values only".to_owned())))
            }
            Number::Integer(literal::Integer { value, unsigned, longs }) => {
                let ty = if longs == 0 { Integer::Int } else { Integer::Long };
                let ty = if unsigned || value > i32::MAX as u64 { ty.unsigned() } else { ty };
                Ok(Expr::int(value as i64, ty.into(), token.span))
            }
            Number::Float(value, suffix) => {
                if (value as f32).is_infinite() {
                    self.cx
                        .warn(token.span, "this becomes infinity: every floating type has 32 bits");
                }
                let precision = match suffix {
                    FloatSuffix::Float => Precision::Float,
                    FloatSuffix::None => Precision::Double,
                    FloatSuffix::Long => Precision::LongDouble,
                };
                Ok(Expr::new(ExprKind::Float(value), Kind::Float(precision).into(), token.span))
            }
        }
    }

    fn character(&mut self, token: Token) -> Checked<Expr> {
        let ty =
            if literal::is_wide(self.cx, token) { Integer::UnsignedShort } else { Integer::Int };
        Ok(Expr::int(literal::character(self.cx, token)?.into(), ty.into(), token.span))
    }

    pub(super) fn text(&mut self, tokens: &[Token]) -> Text {
        let wide = tokens.iter().any(|&token| literal::is_wide(self.cx, token));
        let element = if wide { Integer::UnsignedShort } else { Integer::Char };
        let mut bytes = Vec::new();
        for &token in tokens {
            if self.spend_on_data(self.cx.names.bytes(token.text).len() / 4, token.span).is_err() {
                break;
            }
            for unit in literal::units(self.cx, token, wide) {
                bytes.extend(&unit.to_le_bytes()[..element.size() as usize]);
            }
        }
        bytes.resize(bytes.len() + element.size() as usize, 0);
        Text { element, bytes }
    }

    fn string(&mut self, Text { element, bytes }: Text, span: Span) -> Expr {
        let ty = Type::from(element).array(Some(bytes.len() as u32 / element.size()));
        let is_plain = element == Integer::Char;
        if let Some(&id) = self.strings.get(&bytes).filter(|_| is_plain) {
            return self.global_place(id, span);
        }
        let id = self.add_global(None, Linkage::None, ty, span);
        self.global(id).contents = if is_plain {
            self.strings.insert(bytes.clone(), id);
            Contents::Text(bytes)
        } else {
            Contents::Data(Data::of_bytes(&bytes))
        };
        self.global_place(id, span)
    }

    fn function_name(&mut self, span: Span) -> Checked<Expr> {
        let Some(body) = &self.body else {
            return self.fail(span, "`__func__` is outside any function");
        };
        let bytes = [self.cx.names.bytes(body.name), &[0]].concat();
        Ok(self.string(Text { element: Integer::Char, bytes }, span))
    }

    fn comma(&mut self, list: &[ast::Expr], span: Span) -> Checked<Expr> {
        let list = list.iter().map(|expr| self.value(expr)).collect::<Checked<Vec<_>>>()?;
        let ty = list.last().map_or(Type::VOID, |last| last.ty.clone());
        Ok(Expr::new(ExprKind::Comma(list), ty, span))
    }

    fn member(
        &mut self,
        record: &ast::Expr,
        member: Ident,
        arrow: bool,
        span: Span,
    ) -> Checked<Expr> {
        let record = if arrow { self.value(record) } else { self.expression(record) }?;
        let ty = if arrow { record.ty.pointee() } else { Some(&record.ty) };
        let Some((ty, layout)) = ty.and_then(|ty| Some((ty.clone(), ty.layout()?))) else {
            return Err(self.not_a_record(&record, arrow, span));
        };
        let Some(found) = layout.find(member.name) else {
            return Err(self.no_member(&ty, &layout, member));
        };
        let is_lvalue = arrow || record.is_lvalue;
        let base = if arrow { record } else { self.address(record, address_type()) };
        let place = Expr::place(
            base.offset(found.offset),
            found.ty.qualified(ty.constant),
            found.bits,
            span,
        );
        Ok(Expr { is_lvalue, ..place })
    }

    fn not_a_record(&mut self, operand: &Expr, arrow: bool, span: Span) -> Reported {
        let ty = &operand.ty;
        let (message, help) = match (arrow, ty.pointee()) {
            (false, Some(target)) if target.is_record() => {
                (format!("`{ty}` is a pointer"), Some("use `->`"))
            }
            (true, None) if ty.is_record() => (format!("`{ty}` is not a pointer"), Some("use `.`")),
            (_, target) if target.unwrap_or(ty).is_record() => (
                format!("`{}` is incomplete here, so it has no members", target.unwrap_or(ty)),
                None,
            ),
            _ => (format!("`{ty}` has no members"), None),
        };
        self.cx.report(span, Diagnostic::error(message).help(help.map(String::from)))
    }

    pub(super) fn no_member(&mut self, ty: &Type, layout: &Layout, member: Ident) -> Reported {
        if layout.is_flawed || self.excused.contains(&member.name) || self.cx.diagnostics.is_full()
        {
            return Reported;
        }
        let name = self.cx.text(member.name);
        let help = did_you_mean(&name, layout.names().map(|name| self.cx.text(name)));
        let error = Diagnostic::error(format!("`{}` has no member `{name}`", ty.unqualified()));
        self.cx.report(member.span, error.help(help))
    }

    fn compound_literal(
        &mut self,
        ty: &TypeName,
        initializer: &Initializer,
        span: Span,
    ) -> Checked<Expr> {
        let ty = self.type_name(ty)?;
        let Some(body) = self.body.as_mut().filter(|_| !self.in_static_initializer) else {
            let id = self.add_global(None, Linkage::None, ty, span);
            self.initialize_global(id, initializer)?;
            return Ok(self.global_place(id, span));
        };
        let local = body.new_local(&ty, span);
        body.locals[local].escapes = true;
        let (ty, mut steps) = self.initialize_local(local, ty, initializer, span)?;
        steps.push(variable_address(Variable::Local(local), span));
        Ok(Expr::place(Expr::new(ExprKind::Comma(steps), address_type(), span), ty, None, span))
    }

    fn generic_selection(
        &mut self,
        selector: &ast::Expr,
        choices: &[(Option<TypeName>, ast::Expr)],
    ) -> Checked<Expr> {
        let (wanted, mut chosen) = (self.value(selector)?.ty, None);
        for (ty, choice) in choices {
            match ty {
                Some(ty) if self.type_name(ty)?.is_compatible(&wanted) => {
                    return self.expression(choice);
                }
                Some(_) => {}
                None => chosen = Some(choice),
            }
        }
        match chosen {
            Some(choice) => self.expression(choice),
            None => {
                self.fail(selector.span, format!("this `_Generic` has no choice for `{wanted}`"))
            }
        }
    }

    fn statement_expression(&mut self, block: &ast::Block, span: Span) -> Checked<Expr> {
        if self.body.is_none() {
            return self.fail(span, "statements cannot stand outside a function");
        }
        let (block, value) = self.block(|this, out| {
            let Some((mut last, before)) = block.statements.split_last() else { return Ok(None) };
            this.statements(before, out);
            if let StmtKind::Labeled(labels, inner) = &last.kind {
                this.labels(labels, out);
                last = inner;
            }
            match &last.kind {
                StmtKind::Expr(value) => this.value(value).map(Some),
                _ => this.statement(last, out).map(|()| None),
            }
        });
        let value = value?.map(Box::new);
        let ty = value.as_ref().map_or(Type::VOID, |value| value.ty.clone());
        Ok(Expr::new(ExprKind::Statements(block.into(), value), ty, span))
    }
}
