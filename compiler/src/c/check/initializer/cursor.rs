//! Which part of an object the next value in braces belongs to.
//!
//! The cursor, which is a path from the braces' object down to one part, moves on after each value.
//! It descends where braces were left out, climbs when an aggregate is full, and jumps where a
//! designator says.

use super::values::Part;
use crate::c::check::{Checked, Checker};
use crate::c::context::Reported;
use crate::c::lex::Span;
use crate::c::parse::ast::{self, Designator, Ident};
use crate::c::types::Kind;
use crate::limits;

/// One step of the cursor's path.
#[derive(Clone)]
pub(super) struct Level {
    pub(super) aggregate: Part,
    pub(super) index: u32,
}

impl Level {
    pub(super) fn new(aggregate: Part) -> Self {
        Self { aggregate, index: 0 }
    }

    /// The part at the cursor, unless the aggregate is full.
    pub(super) fn part(&self) -> Option<Part> {
        let Part { ty, offset, .. } = &self.aggregate;
        if let Kind::Array(element, length) = &ty.kind {
            let offset = offset.saturating_add(self.index.saturating_mul(element.size()?));
            let part = Part { ty: (**element).clone(), offset, bits: None };
            return length.is_none_or(|length| self.index < length).then_some(part);
        }
        let member = ty.layout()?.members.get(self.index as usize)?.clone();
        Some(Part { ty: member.ty, offset: offset + member.offset, bits: member.bits })
    }

    fn is_union(&self) -> bool {
        self.aggregate.ty.layout().is_some_and(|layout| layout.is_union)
    }

    pub(super) fn advance(&mut self) {
        self.index = if self.is_union() { u32::MAX } else { self.index.saturating_add(1) };
    }
}

impl Checker<'_> {
    /// Moves the cursor to the part for the next value. Returns how many more a range covers.
    pub(super) fn seek(
        &mut self,
        path: &mut Vec<Level>,
        designators: &[Designator],
        span: Span,
    ) -> Checked<u32> {
        while designators.is_empty() && path.len() > 1 && path[path.len() - 1].part().is_none() {
            path.pop();
            path.last_mut().into_iter().for_each(Level::advance);
        }
        let mut repeats = 0;
        for (position, designator) in designators.iter().enumerate() {
            if repeats > 0 {
                return self.fail(span, "a range must be the last designator");
            }
            match path.last().and_then(Level::part) {
                Some(part) if position > 0 => path.push(Level::new(part)),
                _ => path.truncate(1),
            }
            match designator {
                Designator::Member(ident) => self.seek_member(path, *ident)?,
                Designator::Index(range) => {
                    repeats = self.seek_index(path.last_mut().ok_or(Reported)?, range)?
                }
            }
        }
        Ok(repeats)
    }

    fn seek_member(&mut self, path: &mut Vec<Level>, member: Ident) -> Checked<()> {
        while let Some(level) = path.last_mut() {
            let ty = &level.aggregate.ty;
            let Some(layout) = ty.layout() else {
                return self.fail(member.span, format!("`{ty}` has no members"));
            };
            let Some(index) = layout.index_of(member.name) else {
                return Err(self.no_member(ty, &layout, member));
            };
            level.index = index as u32;
            match level.part() {
                Some(anonymous) if layout.members[index].name.is_none() => {
                    path.push(Level::new(anonymous))
                }
                _ => break,
            }
        }
        Ok(())
    }

    fn seek_index(&mut self, level: &mut Level, range: &ast::Range) -> Checked<u32> {
        let (ty, span) = (&level.aggregate.ty, range.first.span);
        let Kind::Array(element, length) = &ty.kind else {
            return self.fail(span, format!("`{ty}` is not an array"));
        };
        let (first, last) = self.range(range)?;
        let length = length.unwrap_or(limits::DATA_SIZE / element.size().unwrap_or(1).max(1));
        if first < 0 || first > last || last >= length.into() {
            return self.fail(span, format!("this index is outside `{ty}`"));
        }
        level.index = first as u32;
        Ok((last - first) as u32)
    }
}
