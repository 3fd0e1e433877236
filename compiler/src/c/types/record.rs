//! Structs and unions, and where their members lie.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::{Kind, Title, Type, WORD};
use crate::c::lex::Name;

pub(crate) struct Record {
    pub(crate) is_union: bool,
    pub(crate) title: Title,
    /// Its `{` has been seen.
    pub(crate) is_begun: Cell<bool>,
    layout: RefCell<Option<Rc<Layout>>>,
}

impl Record {
    pub(crate) fn layout(&self) -> Option<Rc<Layout>> {
        self.layout.borrow().clone()
    }

    pub(crate) fn complete(&self, mut layout: Layout) {
        layout.size = layout.size.next_multiple_of(WORD);
        self.layout.replace(Some(layout.into()));
    }
}

/// All the records of a translation unit. They point at one another in cycles, which this breaks.
#[derive(Default)]
pub(crate) struct Records(Vec<Rc<Record>>);

impl Records {
    pub(crate) fn add(&mut self, is_union: bool, title: Title) -> Rc<Record> {
        let (is_begun, layout) = Default::default();
        let record = Rc::new(Record { is_union, title, is_begun, layout });
        self.0.push(Rc::clone(&record));
        record
    }
}

impl Drop for Records {
    fn drop(&mut self) {
        self.0.iter().for_each(|record| drop(record.layout.take()));
    }
}

#[derive(Clone)]
pub(crate) struct Member {
    /// `None` for an anonymous struct or union.
    pub(crate) name: Option<Name>,
    pub(crate) ty: Type,
    pub(crate) offset: u32,
    pub(crate) bits: Option<Bits>,
}

/// Where a bit-field lies in its word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bits {
    /// How many bits lie below it.
    pub(crate) shift: u32,
    pub(crate) width: u32,
    pub(crate) signed: bool,
}

impl Bits {
    /// The field's bits, in place.
    pub(crate) fn mask(self) -> u32 {
        u32::MAX >> (u32::BITS - self.width) << self.shift
    }
}

#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) is_union: bool,
    pub(crate) members: Vec<Member>,
    pub(crate) size: u32,
    pub(crate) has_constant: bool,
    /// A member was left out because of an error.
    pub(crate) is_flawed: bool,
    /// How deeply records and arrays nest within it.
    pub(crate) depth: u32,
    /// The member of each name, or the anonymous member that holds it.
    indices: HashMap<Name, usize>,
    /// The unused low bits of the last word, if that holds bit-fields.
    spare_bits: u32,
}

impl Layout {
    pub(crate) fn new(is_union: bool) -> Self {
        Self { is_union, ..Self::default() }
    }

    pub(crate) fn index_of(&self, name: Name) -> Option<usize> {
        self.indices.get(&name).copied()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = Name> {
        self.indices.keys().copied()
    }

    /// The member of this name, looking through anonymous ones.
    pub(crate) fn find(&self, name: Name) -> Option<Member> {
        let member = &self.members[self.index_of(name)?];
        if member.name.is_some() {
            return Some(member.clone());
        }
        let inner = member.ty.layout()?.find(name)?;
        Some(Member {
            offset: member.offset + inner.offset,
            ty: inner.ty.qualified(member.ty.constant),
            ..inner
        })
    }

    /// Adds a member. Fails with a name that is already taken.
    pub(crate) fn add(&mut self, name: Option<Name>, ty: Type, alignment: u32) -> Result<(), Name> {
        let offset = self.reserve(ty.size().unwrap_or(0), alignment);
        self.push(Member { name, ty, offset, bits: None })
    }

    /// Adds a bit-field. Each word is filled from its top, and shared with no other kind of member.
    pub(crate) fn add_bits(
        &mut self,
        name: Option<Name>,
        ty: Type,
        width: u32,
    ) -> Result<(), Name> {
        if width == 0 {
            self.reserve(0, WORD);
            return Ok(());
        }
        let mut offset = self.size.saturating_sub(WORD);
        if self.is_union || width > self.spare_bits {
            offset = self.reserve(WORD, WORD);
            self.spare_bits = u32::BITS;
        }
        self.spare_bits -= width;
        let signed = match &ty.kind {
            Kind::Enum(enumeration) => enumeration.has_negatives.get(),
            _ => ty.representation().is_signed(),
        };
        let bits = Some(Bits { shift: self.spare_bits, width, signed });
        if name.is_some() { self.push(Member { name, ty, offset, bits }) } else { Ok(()) }
    }

    fn reserve(&mut self, size: u32, alignment: u32) -> u32 {
        let offset = if self.is_union { 0 } else { self.size.next_multiple_of(alignment) };
        self.size = self.size.max(offset + size);
        self.spare_bits = 0;
        offset
    }

    fn push(&mut self, member: Member) -> Result<(), Name> {
        let inner = member.ty.layout().filter(|_| member.name.is_none());
        let names = member.name.into_iter().chain(inner.iter().flat_map(|layout| layout.names()));
        let taken =
            names.filter(|&name| self.indices.insert(name, self.members.len()).is_some()).min();
        self.has_constant |= member.ty.is_read_only();
        self.depth = self.depth.max(depth(&member.ty) + 1);
        self.members.push(member);
        taken.map_or(Ok(()), Err)
    }
}

fn depth(ty: &Type) -> u32 {
    match &ty.kind {
        Kind::Array(element, _) => depth(element) + 1,
        _ => ty.layout().map_or(0, |layout| layout.depth),
    }
}
