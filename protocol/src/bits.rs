//! The stream of bits that a message is.
//!
//! A value of n bits goes as its lowest n mod 8 bits, and then each byte above them as its Huffman
//! code. Nothing is ever aligned.

use crate::huffman::{self, LONGEST_CODE};
use crate::{DecodeError, MAX_CONFIGSTRING};

/// Whole floats of a small size are sent as integers of this width.
const SMALL_FLOAT_BITS: u32 = 13;
const SMALL_FLOAT_BIAS: i32 = 1 << (SMALL_FLOAT_BITS - 1);

/// The engine keeps format specifiers and bytes beyond ASCII off the wire.
pub fn narrow_text(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().map(|&byte| if byte == b'%' || !byte.is_ascii() { b'.' } else { byte })
}

#[derive(Default)]
pub(crate) struct Writer {
    bytes: Vec<u8>,
    /// The bits that do not fill a byte yet, and their number.
    rest: u32,
    rest_len: u32,
}

impl Writer {
    /// The number of bits written.
    pub(crate) fn len(&self) -> usize {
        self.bytes.len() * 8 + self.rest_len as usize
    }

    /// A client wants a last byte even if no bit is in it.
    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.bytes.push(self.rest as u8);
        self.bytes
    }

    /// Passes the flag on, to decide what follows it.
    pub(crate) fn flag(&mut self, is_set: bool) -> bool {
        self.plain(is_set.into(), 1);
        is_set
    }

    pub(crate) fn value(&mut self, value: i32, width: u32) {
        let odd = width % 8;
        self.plain(value.cast_unsigned() & ((1 << odd) - 1), odd);
        for shift in (odd..width).step_by(8) {
            let (code, len) = huffman::code((value >> shift) as u8);
            self.plain(code, len);
        }
    }

    pub(crate) fn float(&mut self, value: f32) {
        let whole = value as i32;
        let is_small =
            whole as f32 == value && (-SMALL_FLOAT_BIAS..SMALL_FLOAT_BIAS).contains(&whole);
        if self.flag(!is_small) {
            self.value(value.to_bits().cast_signed(), 32);
        } else {
            self.value(whole + SMALL_FLOAT_BIAS, SMALL_FLOAT_BITS);
        }
    }

    /// Text that is too long for any reader is sent empty.
    pub(crate) fn text(&mut self, text: &[u8]) {
        let text = if text.len() > MAX_CONFIGSTRING { &[] } else { text };
        narrow_text(text).chain([0]).for_each(|byte| self.value(byte.into(), 8));
    }

    fn plain(&mut self, bits: u32, len: u32) {
        self.rest |= bits << self.rest_len;
        self.rest_len += len;
        while self.rest_len >= 8 {
            self.bytes.push(self.rest as u8);
            (self.rest, self.rest_len) = (self.rest >> 8, self.rest_len - 8);
        }
    }
}

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub(crate) fn flag(&mut self) -> Result<bool, DecodeError> {
        Ok(self.plain(1)? != 0)
    }

    /// It is not sign-extended.
    pub(crate) fn value(&mut self, width: u32) -> Result<i32, DecodeError> {
        let odd = width % 8;
        let mut value = self.plain(odd)?;
        for shift in (odd..width).step_by(8) {
            value |= u32::from(self.byte()?) << shift;
        }
        Ok(value.cast_signed())
    }

    pub(crate) fn byte(&mut self) -> Result<u8, DecodeError> {
        let byte = huffman::byte(self.peek(LONGEST_CODE)).ok_or(DecodeError::NoSuchCode)?;
        self.plain(huffman::code(byte).1).map(|_| byte)
    }

    pub(crate) fn float(&mut self) -> Result<f32, DecodeError> {
        Ok(match self.flag()? {
            true => f32::from_bits(self.value(32)?.cast_unsigned()),
            false => (self.value(SMALL_FLOAT_BITS)? - SMALL_FLOAT_BIAS) as f32,
        })
    }

    pub(crate) fn text(&mut self) -> Result<Vec<u8>, DecodeError> {
        let mut text = Vec::new();
        while let byte @ 1.. = self.byte()? {
            text.push(byte);
        }
        Ok(narrow_text(&text).collect())
    }

    fn plain(&mut self, len: u32) -> Result<u32, DecodeError> {
        let bits = self.peek(len);
        self.position += len as usize;
        if self.position <= self.bytes.len() * 8 { Ok(bits) } else { Err(DecodeError::CutOff) }
    }

    /// Past the end, all bits are zero.
    fn peek(&self, len: u32) -> u32 {
        let ahead = self.bytes.get(self.position / 8..).unwrap_or_default();
        let window = match ahead.first_chunk() {
            Some(&word) => u32::from_le_bytes(word),
            None => ahead.iter().rfold(0, |window, &byte| window << 8 | u32::from(byte)),
        };
        (window >> (self.position % 8)) & ((1 << len) - 1)
    }
}
