//! Statements. `break`, `continue` and `case` all become labels here.

use std::collections::BTreeMap;

use super::tree::{Case, Expr, Label, Loop, Stmt, Switch};
use super::{Checked, Checker};
use crate::c::lex::Span;
use crate::c::parse::ast::{self, Ident, StmtKind};
use crate::c::types::{Integer, Type};

/// The labels of the innermost `switch` so far.
pub(super) struct Cases {
    ty: Integer,
    /// By first value.
    cases: BTreeMap<i64, (Case, Span)>,
    default: Option<(Label, Span)>,
}

impl Checker<'_> {
    pub(super) fn statements(&mut self, statements: &[ast::Stmt], out: &mut Vec<Stmt>) {
        for statement in statements {
            _ = self.statement(statement, out);
        }
    }

    fn governed(&mut self, statement: &ast::Stmt) -> Vec<Stmt> {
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

    fn switch(&mut self, value: &ast::Expr, body: &ast::Stmt, out: &mut Vec<Stmt>) -> Checked<()> {
        let value = self.value(value).and_then(|value| match value.ty.is_integer() {
            true => Ok(value.promote()),
            false => {
                self.fail(value.span, format!("`switch` needs an integer, not `{}`", value.ty))
            }
        });
        let ty = value.as_ref().map_or(Integer::Int, |value| value.ty.representation());

        let state = self.body();
        let end = state.new_label();
        let outer_cases = state.cases.replace(Cases { ty, cases: BTreeMap::new(), default: None });
        let outer_break = state.break_target.replace(end);
        let body = self.governed(body);
        self.body().break_target = outer_break;
        let found = std::mem::replace(&mut self.body().cases, outer_cases);

        let default =
            found.as_ref().and_then(|found| found.default).map_or(end, |(label, _)| label);
        let cases =
            found.iter().flat_map(|found| found.cases.values()).map(|(case, _)| *case).collect();
        out.push(Stmt::Switch(Switch { value: value?, cases, default }.into()));
        out.extend(body);
        out.push(Stmt::Label(end));
        Ok(())
    }

    pub(super) fn labels(&mut self, labels: &[(ast::Label, Span)], out: &mut Vec<Stmt>) {
        for (label, span) in labels {
            let label = match label {
                ast::Label::Named(name) => self
                    .body()
                    .define_label(Ident { name: *name, span: *span })
                    .map_err(|earlier| {
                        self.conflict(
                            *span,
                            format!("there is already a label `{}`", self.cx.text(*name)),
                            earlier,
                        )
                    }),
                ast::Label::Case(range) => {
                    self.range(range).and_then(|range| self.case(Some(range), *span))
                }
                ast::Label::Default => self.case(None, *span),
            };
            out.extend(label.map(Stmt::Label));
        }
    }

    pub(super) fn range(&mut self, range: &ast::Range) -> Checked<(i64, i64)> {
        let first = self.integer_constant(&range.first)?;
        Ok((first, range.last.as_ref().map_or(Ok(first), |last| self.integer_constant(last))?))
    }

    /// Adds a `case`, or without a range the `default`.
    fn case(&mut self, range: Option<(i64, i64)>, span: Span) -> Checked<Label> {
        let label = self.body().new_label();
        let Some(Cases { ty, cases, default }) = &mut self.body().cases else {
            return self.fail(span, "this label is outside any `switch`");
        };
        let (earlier, what) = match range.map(|(first, last)| (ty.wrap(first), ty.wrap(last))) {
            None => {
                (default.replace((label, span)).map(|(_, earlier)| earlier), "a `default`".into())
            }
            Some((first, last)) if first > last => return self.fail(span, "this range is empty"),
            Some((first, last)) => {
                let overlap =
                    cases.range(..=last).next_back().filter(|(_, (case, _))| case.last >= first);
                let earlier = overlap.map(|(_, (_, earlier))| *earlier);
                cases.insert(first, (Case { first, last, label }, span));
                (earlier, format!("a case for {first}"))
            }
        };
        match earlier {
            Some(earlier) => {
                Err(self.conflict(span, format!("this `switch` already has {what}"), earlier))
            }
            None => Ok(label),
        }
    }

    fn returned(&mut self, value: Option<&ast::Expr>, span: Span) -> Checked<Option<Expr>> {
        let result = self.body().result.clone();
        match value.map(|value| self.value(value)).transpose()? {
            None if !result.is_void() => {
                self.cx.warn(
                    span,
                    format!("this `return` has no value, but the function returns `{result}`"),
                );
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
