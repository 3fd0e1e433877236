//! Delta compression: an entity or a player, as its changes from an earlier state.

use crate::bits::{Reader, Writer};
use crate::fields::{ENTITY, Field, PLAYER, PLAYER_ARRAYS, Width, words, words_mut};
use crate::{DecodeError, EntityNumber, EntityState, PlayerState};

const ENTITY_NUMBER_BITS: u32 = 10;
const ARRAY_LEN: u32 = 16;

/// The bits that a snapshot spends on turning `old` into `new`. No change costs nothing.
pub fn entity_delta_bits(old: &EntityState, new: &EntityState) -> usize {
    let mut out = Writer::default();
    out.entity_if_changed(old, new);
    out.len()
}

/// The fields up to the last that differs.
fn changed_prefix(fields: &'static [Field], old: &[i32], new: &[i32]) -> &'static [Field] {
    let last = fields.iter().rposition(|field| old[field.word] != new[field.word]);
    &fields[..last.map_or(0, |last| last + 1)]
}

impl Writer {
    pub(crate) fn entity_number(&mut self, number: EntityNumber) {
        self.value(number.0, ENTITY_NUMBER_BITS);
    }

    pub(crate) fn removal(&mut self, number: EntityNumber) {
        self.entity_number(number);
        self.flag(true);
    }

    pub(crate) fn entity_if_changed(&mut self, old: &EntityState, new: &EntityState) {
        if words(old) != words(new) {
            self.entity(old, new);
        }
    }

    pub(crate) fn entity(&mut self, old: &EntityState, new: &EntityState) {
        self.entity_number(new.number);
        self.flag(false);
        let (old, new) = (words(old), words(new));
        let fields = changed_prefix(ENTITY, old, new);
        if !self.flag(!fields.is_empty()) {
            return;
        }
        self.value(fields.len() as i32, 8);
        for &Field { word, width, .. } in fields {
            let is_zero = if width == Width::Float { new[word] << 1 == 0 } else { new[word] == 0 };
            if self.flag(old[word] != new[word]) && self.flag(!is_zero) {
                self.field(new[word], width);
            }
        }
    }

    pub(crate) fn player(&mut self, old: &PlayerState, new: &PlayerState) {
        let (old, new) = (words(old), words(new));
        let has_changed = |field: &Field| old[field.word] != new[field.word];
        let fields = changed_prefix(PLAYER, old, new);
        self.value(fields.len() as i32, 8);
        for field in fields {
            if self.flag(has_changed(field)) {
                self.field(new[field.word], field.width);
            }
        }

        let masks = PLAYER_ARRAYS.map(|array| {
            array.iter().rfold(0, |mask, field| mask << 1 | i32::from(has_changed(field)))
        });
        if !self.flag(masks != [0; _]) {
            return;
        }
        for (array, mask) in PLAYER_ARRAYS.into_iter().zip(masks) {
            if self.flag(mask != 0) {
                self.value(mask, ARRAY_LEN);
                let changed = array.iter().filter(|field| has_changed(field));
                changed.for_each(|field| self.field(new[field.word], field.width));
            }
        }
    }

    fn field(&mut self, word: i32, width: Width) {
        match width {
            Width::Unsigned(bits) | Width::Signed(bits) => self.value(word, bits),
            Width::Float => self.float(f32::from_bits(word.cast_unsigned())),
        }
    }
}

impl Reader<'_> {
    pub(crate) fn entity_number(&mut self) -> Result<EntityNumber, DecodeError> {
        self.value(ENTITY_NUMBER_BITS).map(EntityNumber)
    }

    /// What follows an entity's number. `None` is a removal.
    pub(crate) fn entity(
        &mut self,
        mut state: EntityState,
    ) -> Result<Option<EntityState>, DecodeError> {
        if self.flag()? {
            return Ok(None);
        }
        let fields = if self.flag()? { self.prefix_of(ENTITY)? } else { &[] };
        for field in fields {
            if self.flag()? {
                let word = if self.flag()? { self.field(field.width)? } else { 0 };
                words_mut(&mut state)[field.word] = word;
            }
        }
        Ok(Some(state))
    }

    pub(crate) fn player(&mut self, mut state: PlayerState) -> Result<PlayerState, DecodeError> {
        let words = words_mut(&mut state);
        for field in self.prefix_of(PLAYER)? {
            if self.flag()? {
                words[field.word] = self.field(field.width)?;
            }
        }
        if self.flag()? {
            for array in PLAYER_ARRAYS {
                let mask = if self.flag()? { self.value(ARRAY_LEN)? } else { 0 };
                for (_, field) in array.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 != 0) {
                    words[field.word] = self.field(field.width)?;
                }
            }
        }
        Ok(state)
    }

    fn prefix_of(&mut self, fields: &'static [Field]) -> Result<&'static [Field], DecodeError> {
        let count = self.byte()?;
        fields.get(..count.into()).ok_or(DecodeError::OutOfRange("field count", count.into()))
    }

    fn field(&mut self, width: Width) -> Result<i32, DecodeError> {
        match width {
            Width::Unsigned(bits) | Width::Signed(bits) => Ok(width.narrow(self.value(bits)?)),
            Width::Float => Ok(self.float()?.to_bits().cast_signed()),
        }
    }
}
