//! What a `.qvm` file holds, and what can be known about it without running it.

mod address;
mod calls;
mod function;
mod image;
mod layout;
mod opcode;
mod verified;
mod verify;

pub use address::{Address, CodeAddress};
pub(crate) use calls::calls;
pub use calls::{CallSite, Callee};
pub use function::{Function, FunctionId};
pub use image::{FormatError, Image, STACK_SIZE, Version};
pub(crate) use layout::ENTRY_WORDS;
pub use layout::{ENTRY_FRAME, FIRST_ARGUMENT, Layout, argument_offset};
pub use opcode::{Instruction, Opcode, OperandKind};
pub(crate) use verified::Verified;
pub use verify::{VerifyError, constant_target};
