//! What an initialiser puts where.

use std::ops::Range;

use crate::c::check::tree::{Data, Expr, Word};
use crate::c::types::{Bits, Type, WORD};

/// An object within the one being initialised.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) ty: Type,
    pub(super) offset: u32,
    pub(super) bits: Option<Bits>,
}

impl Part {
    pub(super) fn bytes(&self) -> Range<u32> {
        let size = if self.bits.is_some() { WORD } else { self.ty.size().unwrap_or(0) };
        self.offset..self.offset + size
    }
}

/// Constants, and the values that are stored over them at run time.
#[derive(Default)]
pub(super) struct Values {
    pub(super) data: Data,
    pub(super) stores: Vec<(Part, Expr)>,
    /// Even constants are to be stored.
    pub(super) only_stores: bool,
    /// No store reaches past this offset.
    stores_end: u32,
}

impl Values {
    /// Whether a constant at `offset` might be overwritten by a store that it should override.
    pub(super) fn is_behind_stores(&self, offset: u32) -> bool {
        offset < self.stores_end
    }

    pub(super) fn store(&mut self, part: Part, value: Expr) {
        self.stores_end = self.stores_end.max(part.bytes().end);
        self.stores.push((part, value));
    }

    /// Forgets what was given for some bytes. Returns how much work that was.
    pub(super) fn clear(&mut self, bytes: Range<u32>) -> usize {
        let words = self.data.words.range(word_at(bytes.start)..bytes.end.max(bytes.start));
        let words: Vec<_> = words.map(|(&offset, _)| offset).collect();
        for byte in words.iter().flat_map(|&word| word..word + WORD).filter(|at| bytes.contains(at))
        {
            self.data.set_bytes(byte, &[0]);
        }
        if !self.is_behind_stores(bytes.start) {
            return words.len();
        }
        self.stores.retain(|(part, _)| part.offset < bytes.start || part.bytes().end > bytes.end);
        words.len() + self.stores.len()
    }

    /// Whether the stores alone, in order, set all of `size` bytes.
    pub(super) fn stores_cover(&self, size: u32) -> bool {
        let end = self.stores.iter().try_fold(0, |end, (part, _)| {
            (part.offset == end && part.bits.is_none()).then(|| part.bytes().end)
        });
        end == Some(size)
    }
}

impl Data {
    pub(in crate::c::check) fn of_bytes(bytes: &[u8]) -> Self {
        let mut data = Self::default();
        data.set_bytes(0, bytes);
        data
    }

    /// The bits from `offset` to the end of its word, unless that holds an address.
    pub(in crate::c::check) fn number_at(&self, offset: u32) -> Option<u32> {
        let word = self.words.get(&word_at(offset)).copied().unwrap_or_default();
        word.base.is_none().then_some(word.value >> (offset % WORD * 8))
    }

    pub(super) fn set_bytes(&mut self, offset: u32, bytes: &[u8]) {
        let (mut at, mut rest) = (offset, bytes);
        while !rest.is_empty() {
            let (part, after) = rest.split_at(rest.len().min((WORD - at % WORD) as usize));
            let pack = |byte: fn(u8) -> u8| {
                part.iter().rfold(0, |word, &b| word << 8 | u32::from(byte(b))) << (at % WORD * 8)
            };
            self.set_bits(word_at(at), pack(|_| u8::MAX), pack(|byte| byte));
            (at, rest) = (at + part.len() as u32, after);
        }
        self.size = self.size.max(at);
    }

    pub(super) fn set_scalar(&mut self, part: &Part, word: Word) {
        let bytes = part.bytes();
        match (part.bits, word.base) {
            (Some(bits), _) => self.set_bits(part.offset, bits.mask(), word.value << bits.shift),
            (None, Some(_)) => _ = self.words.insert(part.offset, word),
            (None, None) => self.set_bytes(part.offset, &word.value.to_le_bytes()[..bytes.len()]),
        }
        self.size = self.size.max(bytes.end);
    }

    fn set_bits(&mut self, offset: u32, mask: u32, bits: u32) {
        let old = self.words.get(&offset).map_or(0, |word| word.value);
        match old & !mask | bits & mask {
            0 => self.words.remove(&offset),
            value => self.words.insert(offset, Word { base: None, value }),
        };
    }
}

fn word_at(offset: u32) -> u32 {
    offset - offset % WORD
}
