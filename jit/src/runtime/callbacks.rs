//! The functions that the stubs call.

use super::driver::Driver;
use crate::codegen::abi::{Callbacks, Request};

pub(super) const ALL: Callbacks = Callbacks {
    trap: trap as *const (),
    request: request as *const (),
    copy: copy as *const (),
    fill: fill as *const (),
};

/// Traps come far more often than all other requests together.
extern "C" fn trap(driver: &mut Driver<'_, '_>, sp: u32, number: u32) -> u64 {
    driver.or_abort(|driver| driver.trap(number, sp))
}

extern "C" fn request(driver: &mut Driver<'_, '_>, request: u32, a: u32, b: u32, c: u32) -> u64 {
    driver.or_abort(|driver| driver.serve(Request::ALL[request as usize], [a, b, c]))
}

/// # Safety
/// Both ranges lie in guest memory.
unsafe extern "C" fn copy(to: *mut u8, from: *const u8, len: usize) {
    // SAFETY: the stub has checked the ranges.
    unsafe { to.copy_from(from, len) }
}

/// # Safety
/// The range lies in guest memory.
unsafe extern "C" fn fill(to: *mut u8, byte: usize, len: usize) {
    // SAFETY: the stub has checked the range.
    unsafe { to.write_bytes(byte as u8, len) }
}
