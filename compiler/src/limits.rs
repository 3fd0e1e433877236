//! Bounds on input. Each lies far above real use.

/// Bytes in one input file.
pub(crate) const FILE_SIZE: u64 = 64 << 20;
/// Tokens in one file, and in one translation unit after preprocessing.
pub(crate) const TOKENS: usize = 2 << 20;
/// Tokens that the preprocessor may read, copy or make for one translation unit.
pub(crate) const PREPROCESSOR_STEPS: usize = 8 * TOKENS;
/// `#include`s within one another.
pub(crate) const INCLUDE_DEPTH: usize = 200;
/// Macro calls within the arguments of one another.
pub(crate) const MACRO_DEPTH: usize = 256;
/// Levels of any tree: expressions, statements, declarators, initialisers and types. Each operator
/// of a chain counts, but `else if`, `case` and commas do not.
pub(crate) const NESTING: u32 = 2000;
/// Values in all the initialisers and strings of a translation unit.
pub(crate) const DATA_STEPS: usize = 4 * TOKENS;
/// Bytes in one object, and in all of a module's data together.
pub(crate) const DATA_SIZE: u32 = 256 << 20;
/// Bytes in one stack frame. Quake3e refuses a larger one.
pub(crate) const FRAME_SIZE: u32 = 0xfffc;
/// The largest frame that q3asm accepts, which is half of the guaranteed stack.
pub(crate) const USUAL_FRAME_SIZE: u32 = 0x7ffc;
/// Arguments of one call: the offset of `ARG` is a single byte.
pub(crate) const ARGUMENTS: usize = 62;
/// Errors, and separately warnings, reported for one file.
pub(crate) const DIAGNOSTICS: usize = 50;
/// The native stack of a compiler thread, which holds [`NESTING`] levels with room to spare.
pub(crate) const THREAD_STACK: usize = 64 << 20;
