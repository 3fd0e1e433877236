//! Hands each kind of expression to its checker, and checks the kinds that have no file.

use super::tree::{Expr, ExprKind, GlobalId, Linkage, Variable};
use super::{Checked, Checker, Meaning};
use crate::c::context::Reported;
use crate::c::lex::{Span, Token, TokenKind};
use crate::c::parse::ast::{self, ExprKind as Syntax, Ident, Initializer, StmtKind, TypeName};
use crate::c::types::{Integer, Type};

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
            Syntax::Fallback(operands) => self.fallback(operands, span),
            Syntax::Comma(list) => self.comma(list, span),
            Syntax::Call(callee, arguments) => self.call(callee, arguments, span),
            Syntax::Index(operands) => self.index(operands, false, span),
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
            || self.program.linked.get(&name).filter(|id| self.program.globals[id.0].is_implicit);
        match meaning.or_else(|| implicit().copied().map(Meaning::Global)) {
            Some(Meaning::Global(id)) => Ok(self.global_place(id, span)),
            Some(Meaning::Variable { variable: which, ty, .. }) => {
                Ok(Expr::variable(which, ty, span))
            }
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
        let address = Expr::new(ExprKind::GlobalAddress(id), Type::ADDRESS, span);
        Expr::place(address, global.ty.clone(), None, span)
    }

    fn comma(&mut self, list: &[ast::Expr], span: Span) -> Checked<Expr> {
        let list = list.iter().map(|expr| self.value(expr)).collect::<Checked<Vec<_>>>()?;
        let ty = list.last().map_or(Type::VOID, |last| last.ty.clone());
        Ok(Expr::new(ExprKind::Comma(list), ty, span))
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
        steps.push(Expr::variable_address(Variable::Local(local), span));
        Ok(Expr::place(Expr::new(ExprKind::Comma(steps), Type::ADDRESS, span), ty, None, span))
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
