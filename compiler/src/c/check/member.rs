//! `.` and `->`.

use super::tree::Expr;
use super::{Checked, Checker};
use crate::c::context::Reported;
use crate::c::lex::Span;
use crate::c::parse::ast::{self, Ident};
use crate::c::types::{Layout, Type};
use crate::diagnostic::{Diagnostic, did_you_mean};

impl Checker<'_> {
    pub(super) fn member(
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
        self.note_member(&ty, member, span);
        let is_lvalue = arrow || record.is_lvalue;
        let base = if arrow { record } else { self.address(record, Type::ADDRESS) };
        let (address, ty) = (base.offset(found.offset), found.ty.qualified(ty.constant));
        Ok(Expr { is_lvalue, ..Expr::place(address, ty, found.bits, span) })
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
        self.cx.report(span, Diagnostic::error(message).maybe_help(help))
    }

    pub(super) fn no_member(&mut self, ty: &Type, layout: &Layout, member: Ident) -> Reported {
        if layout.is_flawed || self.excused.contains(&member.name) || self.cx.diagnostics.is_full()
        {
            return Reported;
        }
        let name = self.cx.text(member.name);
        let help = did_you_mean(&name, layout.names().map(|name| self.cx.text(name)));
        let error = Diagnostic::error(format!("`{}` has no member `{name}`", ty.unqualified()));
        self.cx.report(member.span, error.maybe_help(help))
    }
}
