//! Structs, unions and enums.

use std::rc::Rc;

use super::tree::Definition;
use super::{Checked, Checker, Meaning};
use crate::c::context::Reported;
use crate::c::lex::{Name, Span};
use crate::c::parse::ast::{self, Declarator, Ident, Members, Specifiers};
use crate::c::types::{Enum, Integer, Kind, Layout, Title, Type};
use crate::limits;

impl Checker<'_> {
    /// The type that a tag already names. A definition looks in the innermost scope only.
    fn known_tag(&self, tag: Option<Ident>, defines: bool) -> Option<(Ident, Type, Span)> {
        let tag = tag?;
        let (ty, span) =
            if defines { self.tags.get_here(tag.name) } else { self.tags.get(tag.name) }?;
        Some((tag, ty.clone(), *span))
    }

    fn title(&self, tag: Option<Ident>) -> Title {
        Title::new(tag.map(|tag| self.cx.text(tag.name).into()))
    }

    fn new_tag(&mut self, tag: Option<Ident>, kind: Kind) {
        if let Some(tag) = tag {
            self.tags.bind(tag.name, (kind.into(), tag.span));
        }
    }

    fn tag_conflict(&mut self, tag: Ident, known: &Type, earlier: Span) -> Reported {
        let message = format!("the tag `{}` already belongs to `{known}`", self.cx.text(tag.name));
        self.conflict(tag.span, message, earlier)
    }

    /// `struct tag;` alone makes a new type, whatever the tag means further out.
    pub(super) fn forward_record(&mut self, is_union: bool, tag: Ident) {
        if self.tags.get_here(tag.name).is_none() {
            let title = self.title(Some(tag));
            let record = self.program.records.add(is_union, title);
            self.new_tag(Some(tag), Kind::Record(record));
        }
    }

    pub(super) fn record(
        &mut self,
        is_union: bool,
        tag: Option<Ident>,
        members: Option<&[Members]>,
        span: Span,
    ) -> Checked<Type> {
        let record = match self.known_tag(tag, members.is_some()) {
            Some((tag, known, earlier)) => match &known.kind {
                Kind::Record(record)
                    if record.is_union == is_union
                        && !(members.is_some() && record.is_begun.get()) =>
                {
                    Rc::clone(record)
                }
                _ => return Err(self.tag_conflict(tag, &known, earlier)),
            },
            None => {
                let title = self.title(tag);
                let record = self.program.records.add(is_union, title);
                self.new_tag(tag, Kind::Record(Rc::clone(&record)));
                record
            }
        };
        if let Some(members) = members {
            record.is_begun.set(true);
            let layout = self.layout(is_union, members);
            if layout.depth > limits::NESTING {
                return Err(self.cx.too_deep(span));
            }
            self.limit_size(layout.size, span)?;
            record.complete(layout);
            let ty = Kind::Record(Rc::clone(&record)).into();
            self.note_definition(tag, Definition::Record(ty, span));
        }
        Ok(Kind::Record(record).into())
    }

    fn layout(&mut self, is_union: bool, members: &[Members]) -> Layout {
        let mut layout = Layout::new(is_union);
        for declaration in members {
            match declaration {
                _ if layout.size > limits::DATA_SIZE => break,
                Members::Assertion(assertion) => _ = self.assertion(assertion),
                Members::Names(specifiers, declarators) => {
                    layout.is_flawed |= self.members(&mut layout, specifiers, declarators).is_err();
                }
            }
        }
        layout
    }

    fn members(
        &mut self,
        layout: &mut Layout,
        specifiers: &Specifiers,
        declarators: &[(Declarator, Option<ast::Expr>)],
    ) -> Checked<()> {
        let (base, alignment) = (self.base_type(specifiers)?, self.alignment(specifiers)?);
        if specifiers.storage.is_some() {
            return self.fail(specifiers.span, "a member cannot have a storage class");
        }
        // With a tag, it only declares the tag.
        let is_untagged =
            matches!(specifiers.named.as_deref(), Some(ast::NamedType::Record { tag: None, .. }));
        if declarators.is_empty() && is_untagged {
            let added = layout.add(None, base.clone(), base.alignment());
            return self.report_duplicate(added, specifiers.span);
        }
        for (Declarator { name, derivations, span }, width) in declarators {
            let (name, ty) =
                (name.map(|ident| ident.name), self.derive(base.clone(), derivations, *span)?);
            if !layout.is_union
                && layout.members.last().is_some_and(|last| last.ty.is_unsized_array())
            {
                return self.fail(*span, "no member can follow an array without a length");
            }
            let added = if let Some(width) = width {
                // A bit-field lies within one word.
                let ty = match ty.integer() {
                    Some(Integer::Int64) => Type::INT.qualified(ty.constant),
                    Some(Integer::UnsignedInt64) => {
                        Type::from(Integer::UnsignedInt).qualified(ty.constant)
                    }
                    _ => ty,
                };
                let width = self.bit_width(&ty, width, name.is_some())?;
                layout.add_bits(name, ty, width)
            } else {
                if !ty.is_unsized_array() {
                    self.size_of(&ty, *span, "a member")?;
                }
                let alignment = alignment.max(ty.alignment());
                layout.add(name, ty, alignment)
            };
            self.report_duplicate(added, *span)?;
            self.limit_size(layout.size, *span)?;
        }
        Ok(())
    }

    fn report_duplicate(&mut self, added: Result<(), Name>, span: Span) -> Checked<()> {
        added.or_else(|name| {
            self.fail(span, format!("there is already a member `{}`", self.cx.text(name)))
        })
    }

    fn bit_width(&mut self, ty: &Type, width: &ast::Expr, is_named: bool) -> Checked<u32> {
        let most = match ty.integer() {
            None => {
                return self.fail(width.span, format!("a bit-field cannot have the type `{ty}`"));
            }
            Some(Integer::Bool) => 1,
            Some(integer) => 8 * integer.size(),
        };
        match self.integer_constant(width)? {
            bits if (is_named.into()..=most.into()).contains(&bits) => Ok(bits as u32),
            _ => self
                .fail(width.span, format!("a bit-field of type `{ty}` has from 1 to {most} bits")),
        }
    }

    pub(super) fn enumeration(
        &mut self,
        tag: Option<Ident>,
        constants: Option<&[(Ident, Option<ast::Expr>)]>,
    ) -> Checked<Type> {
        let enumeration = match self.known_tag(tag, constants.is_some()) {
            Some((tag, known, earlier)) => match &known.kind {
                Kind::Enum(found) if !(constants.is_some() && found.is_defined.get()) => {
                    Rc::clone(found)
                }
                _ => return Err(self.tag_conflict(tag, &known, earlier)),
            },
            None => {
                let new = Rc::new(Enum { title: self.title(tag), ..Enum::default() });
                self.new_tag(tag, Kind::Enum(Rc::clone(&new)));
                new
            }
        };
        let (mut next, mut values) = (0, Vec::new());
        for (ident, value) in constants.unwrap_or_default() {
            let value = match value {
                Some(value) => self.integer_constant(value).map_or(next, |value| value as i32),
                None => next,
            };
            enumeration.is_defined.set(true);
            enumeration.has_negatives.update(|before| before || value < 0);
            self.bind(*ident, Meaning::Constant(value));
            values.push((*ident, value));
            next = value.wrapping_add(1);
        }
        self.warn_of_outgrown_enum(&values);
        let ty = Type::from(Kind::Enum(enumeration));
        if constants.is_some() {
            self.note_definition(tag, Definition::Enum(ty.clone(), values));
        }
        Ok(ty)
    }
}
