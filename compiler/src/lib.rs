//! A C compiler, assembler and linker for QVM bytecode.

#![forbid(unsafe_code)]
