//! The Rust functions that generated code calls without the driver. They cannot fail.

use qvmkit_vm::Intrinsic;

/// # Safety
/// Both ranges lie in guest memory.
pub(crate) unsafe extern "C" fn copy(to: *mut u8, from: *const u8, len: usize) {
    // SAFETY: the caller has checked the ranges.
    unsafe { to.copy_from(from, len) }
}

/// # Safety
/// The range lies in guest memory.
pub(crate) unsafe extern "C" fn fill(to: *mut u8, byte: usize, len: usize) {
    // SAFETY: the caller has checked the range.
    unsafe { to.write_bytes(byte as u8, len) }
}

/// A function that computes a math intrinsic.
pub(crate) fn math(intrinsic: Intrinsic) -> extern "C" fn(f32, f32) -> f32 {
    macro_rules! one_of {
        ($($name:ident)*) => {
            match intrinsic {
                $(Intrinsic::$name => {
                    extern "C" fn helper(first: f32, second: f32) -> f32 {
                        Intrinsic::$name.math(first, second)
                    }
                    helper
                })*
                _ => unreachable!("{intrinsic:?} needs no helper"),
            }
        };
    }
    one_of!(Sin Cos Acos Atan2 Floor Ceil)
}
