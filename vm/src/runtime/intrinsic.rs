//! Traps so plain that an engine can serve them itself, without a round trip to the host.

use super::{Caller, Fault};

/// A C library function that a host may leave to the engine.
///
/// Math is done in 64 bits and rounded once, with the same result on every platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Intrinsic {
    /// `memset(to, byte, len)`; returns `to`.
    MemSet,
    /// `memcpy(to, from, len)`, where the ranges may overlap; returns `to`.
    MemCopy,
    /// `sin(x)`.
    Sin,
    /// `cos(x)`.
    Cos,
    /// `acos(x)`.
    Acos,
    /// `atan2(y, x)`.
    Atan2,
    /// `sqrt(x)`.
    Sqrt,
    /// `floor(x)`.
    Floor,
    /// `ceil(x)`.
    Ceil,
}

impl Intrinsic {
    /// Serves the trap that `caller` is making.
    #[inline]
    pub fn call(self, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        let (to, len) = (caller.arg_address(0), caller.arg(2) as u32);
        if !self.is_math() {
            // Here it is the host that writes, and that goes in the journal.
            caller.memory_mut().bytes_mut(to, len as usize)?;
        }
        self.serve(caller)
    }

    #[inline]
    pub(super) fn serve(self, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        let (to, len) = (caller.arg_address(0), caller.arg(2) as u32);
        match self {
            Self::MemSet => caller.instance.fill(to, caller.arg(1) as u8, len)?,
            Self::MemCopy => caller.instance.copy(to, caller.arg_address(1), len)?,
            _ => return Ok(self.math(caller.arg_f32(0), caller.arg_f32(1)).to_bits() as i32),
        }
        Ok(to.0 as i32)
    }

    /// Whether it computes with floats. The others write the range in their first and third argument.
    #[doc(hidden)]
    #[inline]
    pub fn is_math(self) -> bool {
        !matches!(self, Self::MemSet | Self::MemCopy)
    }

    /// The result of a math function of one or two arguments.
    #[doc(hidden)]
    #[inline]
    pub fn math(self, first: f32, second: f32) -> f32 {
        let wide = f64::from(first);
        match self {
            Self::Sin => libm::sin(wide) as f32,
            Self::Cos => libm::cos(wide) as f32,
            Self::Acos => libm::acos(wide) as f32,
            Self::Atan2 => libm::atan2(wide, f64::from(second)) as f32,
            Self::Sqrt => first.sqrt(),
            // A rounding instruction makes a NaN quiet, but the code that stands in for one may not.
            Self::Floor | Self::Ceil if first.is_nan() => f32::from_bits(first.to_bits() | 1 << 22),
            Self::Floor => first.floor(),
            Self::Ceil => first.ceil(),
            Self::MemSet | Self::MemCopy => unreachable!("{self:?} is not a math function"),
        }
    }
}

/// Which trap numbers stand for which [`Intrinsic`].
///
/// The [`Host`](crate::Host) is never asked for these traps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Intrinsics(Vec<(u32, Intrinsic)>);

impl Intrinsics {
    /// Every trap goes to the host.
    pub fn none() -> Self {
        Self::default()
    }

    /// Adds one.
    #[must_use]
    pub fn with(mut self, trap: u32, intrinsic: Intrinsic) -> Self {
        self.0.retain(|&(known, _)| known != trap);
        self.0.push((trap, intrinsic));
        self.0.sort_unstable_by_key(|&(known, _)| known);
        self
    }

    /// What the trap stands for.
    #[inline]
    pub fn get(&self, trap: u32) -> Option<Intrinsic> {
        let &(known, intrinsic) = self.0.iter().find(|&&(known, _)| known >= trap)?;
        (known == trap).then_some(intrinsic)
    }
}
