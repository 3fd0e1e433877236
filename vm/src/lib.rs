//! Load, verify and interpret Quake 3 QVM bytecode.

mod image;
mod opcode;

pub use image::{FormatError, Image, STACK_SIZE, Version};
pub use opcode::{Instruction, Opcode, OperandKind};
