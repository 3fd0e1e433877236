//! The instruction set. Decoding, encoding, verifying and listing all derive from this table.

/// What follows an opcode's byte in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// Nothing.
    None,
    /// One unsigned byte.
    Byte,
    /// A 32-bit word.
    Word,
    /// A 32-bit instruction number to branch to.
    Target,
}

impl OperandKind {
    /// The operand's size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::None => 0,
            Self::Byte => 1,
            Self::Word | Self::Target => 4,
        }
    }
}

macro_rules! opcodes {
    ($($variant:ident $name:literal $operand:ident $pops:literal $pushes:literal $doc:literal)*) => {
        /// One of the 60 operations. `b` is the top of the operand stack and `a` lies below it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = $doc] $variant,)*
        }

        impl Opcode {
            /// Every opcode, in the order of its number.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The mnemonic, in capitals.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What follows the opcode in the file.
            pub const fn operand(self) -> OperandKind {
                match self { $(Self::$variant => OperandKind::$operand,)* }
            }

            /// How many values it takes from the operand stack.
            pub const fn pops(self) -> usize {
                match self { $(Self::$variant => $pops,)* }
            }

            /// How many values it leaves on the operand stack.
            pub const fn pushes(self) -> usize {
                match self { $(Self::$variant => $pushes,)* }
            }
        }
    };
}

opcodes! {
    Undef     "UNDEF"      None   0 0 "Faults."
    Ignore    "IGNORE"     None   0 0 "Does nothing."
    Break     "BREAK"      None   0 0 "Does nothing."
    Enter     "ENTER"      Word   0 0 "Starts a function with a frame of this many bytes."
    Leave     "LEAVE"      Word   1 0 "Drops the frame and returns `b`."
    Call      "CALL"       None   1 1 "Calls instruction `b`, or trap `-1 - b` if `b` is negative."
    Push      "PUSH"       None   0 1 "Pushes zero."
    Pop       "POP"        None   1 0 "Discards `b`."
    Const     "CONST"      Word   0 1 "Pushes the operand."
    Local     "LOCAL"      Word   0 1 "Pushes the stack pointer plus the operand."
    Jump      "JUMP"       None   1 0 "Goes to instruction `b`."
    Eq        "EQ"         Target 2 0 "Branches if `a == b`."
    Ne        "NE"         Target 2 0 "Branches if `a != b`."
    Lti       "LTI"        Target 2 0 "Branches if `a < b`, signed."
    Lei       "LEI"        Target 2 0 "Branches if `a <= b`, signed."
    Gti       "GTI"        Target 2 0 "Branches if `a > b`, signed."
    Gei       "GEI"        Target 2 0 "Branches if `a >= b`, signed."
    Ltu       "LTU"        Target 2 0 "Branches if `a < b`, unsigned."
    Leu       "LEU"        Target 2 0 "Branches if `a <= b`, unsigned."
    Gtu       "GTU"        Target 2 0 "Branches if `a > b`, unsigned."
    Geu       "GEU"        Target 2 0 "Branches if `a >= b`, unsigned."
    Eqf       "EQF"        Target 2 0 "Branches if `a == b`, as floats."
    Nef       "NEF"        Target 2 0 "Branches if `a != b`, as floats. The only branch that a NaN takes."
    Ltf       "LTF"        Target 2 0 "Branches if `a < b`, as floats."
    Lef       "LEF"        Target 2 0 "Branches if `a <= b`, as floats."
    Gtf       "GTF"        Target 2 0 "Branches if `a > b`, as floats."
    Gef       "GEF"        Target 2 0 "Branches if `a >= b`, as floats."
    Load1     "LOAD1"      None   1 1 "Loads a byte from `b`, zero-extended."
    Load2     "LOAD2"      None   1 1 "Loads two bytes from `b`, zero-extended."
    Load4     "LOAD4"      None   1 1 "Loads a word from `b`."
    Store1    "STORE1"     None   2 0 "Stores the low byte of `b` at `a`."
    Store2    "STORE2"     None   2 0 "Stores the low two bytes of `b` at `a`."
    Store4    "STORE4"     None   2 0 "Stores `b` at `a`."
    Arg       "ARG"        Byte   1 0 "Stores `b` at the stack pointer plus the operand."
    BlockCopy "BLOCK_COPY" Word   2 0 "Copies this many bytes from `b` to `a`; they may overlap."
    Sex8      "SEX8"       None   1 1 "Sign-extends the low 8 bits."
    Sex16     "SEX16"      None   1 1 "Sign-extends the low 16 bits."
    Negi      "NEGI"       None   1 1 "`0 - b`."
    Add       "ADD"        None   2 1 "`a + b`."
    Sub       "SUB"        None   2 1 "`a - b`."
    Divi      "DIVI"       None   2 1 "`a / b`, signed."
    Divu      "DIVU"       None   2 1 "`a / b`, unsigned."
    Modi      "MODI"       None   2 1 "`a % b`, signed."
    Modu      "MODU"       None   2 1 "`a % b`, unsigned."
    Muli      "MULI"       None   2 1 "The low 32 bits of `a * b`."
    Mulu      "MULU"       None   2 1 "The same as `MULI`."
    Band      "BAND"       None   2 1 "`a & b`."
    Bor       "BOR"        None   2 1 "`a | b`."
    Bxor      "BXOR"       None   2 1 "`a ^ b`."
    Bcom      "BCOM"       None   1 1 "Flips every bit."
    Lsh       "LSH"        None   2 1 "`a << (b & 31)`."
    Rshi      "RSHI"       None   2 1 "`a >> (b & 31)`, signed."
    Rshu      "RSHU"       None   2 1 "`a >> (b & 31)`, unsigned."
    Negf      "NEGF"       None   1 1 "Flips the sign bit."
    Addf      "ADDF"       None   2 1 "`a + b`, as floats."
    Subf      "SUBF"       None   2 1 "`a - b`, as floats."
    Divf      "DIVF"       None   2 1 "`a / b`, as floats."
    Mulf      "MULF"       None   2 1 "`a * b`, as floats."
    Cvif      "CVIF"       None   1 1 "Signed integer to the nearest float."
    Cvfi      "CVFI"       None   1 1 "Float to signed integer, toward zero; `i32::MIN` if out of range."
}

impl Opcode {
    /// The opcode with this number.
    pub fn from_byte(byte: u8) -> Option<Self> {
        Self::ALL.get(usize::from(byte)).copied()
    }
}

impl std::fmt::Display for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// An opcode with its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// The operation.
    pub opcode: Opcode,
    /// Zero for an opcode that takes none.
    pub operand: i32,
}

impl Instruction {
    /// An instruction with an operand.
    pub const fn new(opcode: Opcode, operand: i32) -> Self {
        Self { opcode, operand }
    }
}

impl From<Opcode> for Instruction {
    fn from(opcode: Opcode) -> Self {
        Self::new(opcode, 0)
    }
}
