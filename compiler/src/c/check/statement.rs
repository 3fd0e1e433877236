//! Statements. `break` and `continue` become jumps to labels here.

use super::tree::{Expr, Label, Loop, Stmt};
use super::{Checked, Checker};
use crate::c::lex::Span;
use crate::c::parse::ast::{self, Ident, StmtKind};
use crate::c::types::Type;

impl Checker<'_> {
    pub(super) fn statements(&mut self, statements: &[ast::Stmt], out: &mut Vec<Stmt>) {
        for statement in statements {
            _ = self.statement(statement, out);
        }
    }

    pub(super) fn governed(&mut self, statement: &ast::Stmt) -> Vec<Stmt> {
        let mut out = Vec::new();
        _ = self.statement(statement, &mut out);
        out
    }

    pub(super) fn statement(
        &mut self,
        ast::Stmt { kind, span }: &ast::Stmt,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let statement = match kind {
            StmtKind::Empty => return Ok(()),
            StmtKind::Declaration(declaration) => {
                self.declaration(declaration, out);
                return Ok(());
            }
            StmtKind::Labeled(labels, statement) => {
                self.labels(labels, out);
                return self.statement(statement, out);
            }
            StmtKind::Switch(value, body) => return self.switch(value, body, out),
            StmtKind::Expr(expr) => Stmt::Expr(self.value(expr)?),
            StmtKind::Block(block) => {
                Stmt::Block(self.block(|this, out| this.statements(&block.statements, out)).0)
            }
            StmtKind::If(arms, otherwise) => {
                self.conditional_statement(arms, otherwise.as_deref())?
            }
            StmtKind::Loop(parts) => {
                Stmt::Block(self.block(|this, out| this.repetition(parts, *span, out)).0)
            }
            StmtKind::Goto(ident) => Stmt::Goto(self.body().label(*ident), *span),
            StmtKind::Break => match self.body().break_target {
                Some(label) => Stmt::Goto(label, *span),
                None => return self.fail(*span, "`break` is outside any loop or `switch`"),
            },
            StmtKind::Continue => match self.body().continue_target {
                Some(label) => Stmt::Goto(label, *span),
                None => return self.fail(*span, "`continue` is outside any loop"),
            },
            StmtKind::Return(value) => Stmt::Return(self.returned(value.as_ref(), *span)?, *span),
        };
        out.push(statement);
        Ok(())
    }

    fn conditional_statement(
        &mut self,
        arms: &[(ast::Expr, ast::Stmt)],
        otherwise: Option<&ast::Stmt>,
    ) -> Checked<Stmt> {
        let arms: Vec<_> =
            arms.iter().map(|(test, body)| (self.condition(test), self.governed(body))).collect();
        let otherwise = otherwise.map(|body| self.governed(body)).unwrap_or_default();
        let arms =
            arms.into_iter().map(|(test, body)| Ok((test?, body))).collect::<Checked<_>>()?;
        Ok(Stmt::If(arms, otherwise))
    }

    fn repetition(&mut self, parts: &ast::Loop, span: Span, out: &mut Vec<Stmt>) -> Checked<()> {
        self.statements(parts.setup.as_slice(), out);
        if let Some(ast::Stmt { kind: StmtKind::Declaration(declaration), .. }) = &parts.setup {
            self.loop_declaration(declaration);
        }
        let always = Expr::int(1, Type::INT, span);
        let condition = parts.condition.as_ref().map_or(Ok(always), |test| self.condition(test));
        let step = parts.step.as_ref().map(|step| self.value(step)).transpose();

        let state = self.body();
        let (again, end) = (state.new_label(), state.new_label());
        let outer = (state.continue_target.replace(again), state.break_target.replace(end));
        let mut body = self.governed(&parts.body);
        (self.body().continue_target, self.body().break_target) = outer;

        body.push(Stmt::Label(again));
        body.extend(step?.map(Stmt::Expr));
        let repetition = Loop { condition: condition?, tests_first: parts.tests_first, body };
        out.extend([Stmt::Loop(repetition.into()), Stmt::Label(end)]);
        Ok(())
    }

    pub(super) fn labels(&mut self, labels: &[(ast::Label, Span)], out: &mut Vec<Stmt>) {
        for (label, span) in labels {
            let label = match label {
                ast::Label::Named(name) => self.named_label(Ident { name: *name, span: *span }),
                ast::Label::Case(range) => {
                    self.range(range).and_then(|range| self.case(Some(range), *span))
                }
                ast::Label::Default => self.case(None, *span),
            };
            out.extend(label.map(Stmt::Label));
        }
    }

    fn named_label(&mut self, ident: Ident) -> Checked<Label> {
        self.body().define_label(ident).map_err(|earlier| {
            let message = format!("there is already a label `{}`", self.cx.text(ident.name));
            self.conflict(ident.span, message, earlier)
        })
    }

    fn returned(&mut self, value: Option<&ast::Expr>, span: Span) -> Checked<Option<Expr>> {
        let result = self.body().result.clone();
        match value.map(|value| self.value(value)).transpose()? {
            None if !result.is_void() => {
                let message =
                    format!("this `return` has no value, but the function returns `{result}`");
                self.cx.warn(span, message);
                Ok(None)
            }
            Some(value) if !result.is_void() => self.coerce(value, &result).map(Some),
            Some(value) if !value.ty.is_void() => {
                self.fail(value.span, "a `void` function cannot return a value")
            }
            value => Ok(value),
        }
    }
}
