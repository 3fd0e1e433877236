//! The `.qvm` file format.

use byteorder::{ByteOrder, LE, ReadBytesExt};

use super::{Instruction, Opcode, OperandKind};

/// The bytes at the end of bss that a linker sets aside for the stack.
pub const STACK_SIZE: u32 = 0x1_0000;

/// The two layouts of the file's header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Version {
    /// The only kind that the retail engine loads. It has no list of jump targets.
    V1,
    /// Adds a list of the targets of computed jumps.
    #[default]
    V2,
}

impl Version {
    const fn magic(self) -> u32 {
        match self {
            Self::V1 => 0x1272_1444,
            Self::V2 => 0x1272_1445,
        }
    }

    const fn header_len(self) -> usize {
        match self {
            Self::V1 => 32,
            Self::V2 => 36,
        }
    }
}

/// The contents of a `.qvm` file, decoded but not verified.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// The header's layout.
    pub version: Version,
    /// The instructions. The first one starts `vmMain`.
    pub code: Vec<Instruction>,
    /// Initialised words, loaded at address 0.
    pub data: Vec<u8>,
    /// Initialised bytes, loaded after `data`.
    pub lit: Vec<u8>,
    /// The length of the zeroed memory after `lit`, including [`STACK_SIZE`].
    pub bss_len: u32,
    /// A hint at the targets of computed jumps. q3asm mixes string addresses into it.
    pub jump_targets: Vec<u32>,
}

/// Why some bytes are not a `.qvm` file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct FormatError(Problem);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("the file is empty")]
    Empty,
    #[error(
        "this is not bytecode but a placeholder (NTVE) that makes Debian's engine load native \
         code; build the module from source with `qvm build`"
    )]
    NativeStub,
    #[error("this is {0}, not a QVM module")]
    OtherFormat(&'static str),
    #[error("not a QVM module: it does not start with a QVM magic number")]
    BadMagic,
    #[error("the file is cut off or corrupt: its {part} ends at byte {end}, but it has {len}")]
    CutOff { part: &'static str, end: u64, len: usize },
    #[error("the file is corrupt: it holds {found} instructions, but its header says {claimed}")]
    MissingInstructions { found: usize, claimed: u32 },
    #[error("the file is corrupt: instruction {index} has the unknown opcode {byte}")]
    UnknownOpcode { index: usize, byte: u8 },
}

impl Image {
    /// Decodes a file of either version.
    pub fn parse(file: &[u8]) -> Result<Self, FormatError> {
        Self::decode(file).map_err(FormatError)
    }

    fn decode(file: &[u8]) -> Result<Self, Problem> {
        let version = identify(file)?;
        let part = |part, start: u64, len: u32| {
            let end = start + u64::from(len);
            if end > file.len() as u64 {
                return Err(Problem::CutOff { part, end, len: file.len() });
            }
            Ok(&file[start as usize..end as usize])
        };
        let mut header = words(part("header", 0, version.header_len() as u32)?).skip(1);
        let [count, code_at, code_len, data_at, data_len, lit_len, bss_len, targets_len] =
            std::array::from_fn(|_| header.next().unwrap_or(0));
        let lit_at = u64::from(data_at) + u64::from(data_len);
        let targets_at = lit_at + u64::from(lit_len);
        Ok(Self {
            version,
            code: instructions(part("code", code_at.into(), code_len)?, count)?,
            data: part("data", data_at.into(), data_len)?.to_vec(),
            lit: part("lit segment", lit_at, lit_len)?.to_vec(),
            bss_len,
            jump_targets: words(part("jump target list", targets_at, targets_len)?).collect(),
        })
    }

    /// Encodes the file. A [`Version::V1`] file leaves out the jump targets.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut code = Vec::with_capacity(self.code.len() * 3);
        for Instruction { opcode, operand } in &self.code {
            code.push(*opcode as u8);
            match opcode.operand() {
                OperandKind::None => {}
                OperandKind::Byte => code.push(*operand as u8),
                OperandKind::Word | OperandKind::Target => {
                    append_words(&mut code, &[operand.cast_unsigned()]);
                }
            }
        }
        code.resize(code.len().next_multiple_of(4), 0);
        let targets = match self.version {
            Version::V1 => &[][..],
            Version::V2 => &self.jump_targets,
        };
        let header_len = self.version.header_len();
        let header = [
            self.version.magic(),
            self.code.len() as u32,
            header_len as u32,
            code.len() as u32,
            (header_len + code.len()) as u32,
            self.data.len() as u32,
            self.lit.len() as u32,
            self.bss_len,
            targets.len() as u32 * 4,
        ];
        let mut file = Vec::new();
        append_words(&mut file, &header[..header_len / 4]);
        file.extend(code);
        file.extend(&self.data);
        file.extend(&self.lit);
        append_words(&mut file, targets);
        file
    }

    /// The bytes of memory that its segments take together.
    pub(crate) fn segments_len(&self) -> u64 {
        (self.data.len() + self.lit.len()) as u64 + u64::from(self.bss_len)
    }
}

/// The little-endian words of `bytes`.
pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.chunks_exact(4).map(LE::read_u32)
}

fn append_words(bytes: &mut Vec<u8>, words: &[u32]) {
    let start = bytes.len();
    bytes.resize(start + size_of_val(words), 0);
    LE::write_u32_into(words, &mut bytes[start..]);
}

fn identify(file: &[u8]) -> Result<Version, Problem> {
    let magic = words(file).next();
    let known = [Version::V1, Version::V2].into_iter().find(|v| Some(v.magic()) == magic);
    known.ok_or(match file {
        [] => Problem::Empty,
        [b'N', b'T', b'V', b'E', ..] => Problem::NativeStub,
        [b'P', b'K', 3, 4, ..] => Problem::OtherFormat("a pk3 or zip archive"),
        [b'I', b'B', b'S', b'P', ..] => Problem::OtherFormat("a BSP map"),
        [0x7f, b'E', b'L', b'F', ..] | [b'M', b'Z', ..] => Problem::OtherFormat("native code"),
        _ => Problem::BadMagic,
    })
}

fn instructions(mut bytes: &[u8], claimed: u32) -> Result<Vec<Instruction>, Problem> {
    let mut code = Vec::with_capacity(bytes.len().min(claimed as usize));
    for index in 0..claimed as usize {
        let missing = |_| Problem::MissingInstructions { found: index, claimed };
        let byte = bytes.read_u8().map_err(missing)?;
        let opcode = Opcode::from_byte(byte).ok_or(Problem::UnknownOpcode { index, byte })?;
        let operand = match opcode.operand() {
            OperandKind::None => 0,
            OperandKind::Byte => bytes.read_u8().map_err(missing)?.into(),
            OperandKind::Word | OperandKind::Target => bytes.read_i32::<LE>().map_err(missing)?,
        };
        code.push(Instruction { opcode, operand });
    }
    Ok(code)
}
