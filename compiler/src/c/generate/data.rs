//! Objects with static storage.
//!
//! String literals and arrays of `char` go into lit. Everything else is packed into words, since
//! q3asm would tear apart an object that mixed bytes with words.

use super::Unit;
use crate::assembly::{Operand, Segment, Statement, SymbolId};
use crate::c::check::tree::{Data, Word};
use crate::c::types::{Type, WORD};

impl Unit<'_> {
    pub(super) fn begin_object(&mut self, segment: Segment, symbol: SymbolId) {
        self.push(Statement::Segment(segment));
        self.push(Statement::Align(WORD));
        self.push(Statement::Label(symbol));
    }

    pub(super) fn zeros(&mut self, symbol: SymbolId, size: u32) {
        self.begin_object(Segment::Bss, symbol);
        self.push(Statement::Skip(size.max(1).next_multiple_of(WORD)));
    }

    pub(super) fn text(&mut self, symbol: SymbolId, bytes: &[u8]) {
        self.push(Statement::Segment(Segment::Lit));
        self.push(Statement::Label(symbol));
        self.push(Statement::Bytes(bytes.to_vec()));
    }

    pub(super) fn data(&mut self, symbol: SymbolId, data: &Data, ty: &Type) {
        if data.words.is_empty() {
            return self.zeros(symbol, data.size);
        }
        let is_bytes = ty.alignment() == 1;
        self.begin_object(if is_bytes { Segment::Lit } else { Segment::Data }, symbol);
        let mut end = 0;
        for (&offset, &Word { base, value }) in &data.words {
            self.skip(offset - end);
            let symbol = base.map(|base| self.symbol(base));
            self.push(match is_bytes {
                true => Statement::Bytes(value.to_le_bytes().into()),
                false => Statement::Word(Operand { symbol, offset: value as i32 }),
            });
            end = offset + WORD;
        }
        self.skip(data.size.next_multiple_of(WORD).saturating_sub(end));
    }

    fn skip(&mut self, bytes: u32) {
        if bytes > 0 {
            self.push(Statement::Skip(bytes));
        }
    }
}
