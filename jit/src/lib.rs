//! Compile QVM bytecode to machine code with Cranelift.
