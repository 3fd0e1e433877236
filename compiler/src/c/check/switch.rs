//! `switch`, whose cases become labels.

use std::collections::BTreeMap;

use super::tree::{Case, Label, Stmt, Switch};
use super::{Checked, Checker};
use crate::c::lex::Span;
use crate::c::parse::ast;
use crate::c::types::Integer;

/// The labels of the innermost `switch` so far.
pub(super) struct Cases {
    ty: Integer,
    /// By first value.
    cases: BTreeMap<i64, (Case, Span)>,
    default: Option<(Label, Span)>,
}

impl Checker<'_> {
    pub(super) fn switch(
        &mut self,
        value: &ast::Expr,
        body: &ast::Stmt,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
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

    /// Adds a `case`, or without a range the `default`.
    pub(super) fn case(&mut self, range: Option<(i64, i64)>, span: Span) -> Checked<Label> {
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

    pub(super) fn range(&mut self, range: &ast::Range) -> Checked<(i64, i64)> {
        let first = self.integer_constant(&range.first)?;
        Ok((first, range.last.as_ref().map_or(Ok(first), |last| self.integer_constant(last))?))
    }
}
