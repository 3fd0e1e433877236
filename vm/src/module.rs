//! A verified module, and what can be known about it without running it.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::image::words;
use crate::ir::{self, FunctionId};
use crate::verify::{Depths, verify};
use crate::{CodeAddress, FormatError, IgnoredSymbols, Image, STACK_SIZE, Symbols, VerifyError};

/// The most guest memory that a module may ask for. Real ones take 1 to 8 MiB.
const MAX_MEMORY: u64 = 256 << 20;
/// The largest module file. Real ones are under 2 MiB.
const MAX_FILE: usize = 32 << 20;
/// The least that rounding up the memory adds to the stack.
const STACK_PADDING: u64 = 32 << 10;

/// Why a module cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum LoadError {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Verify(#[from] VerifyError),
    #[error("the module asks for {0} bytes of memory; the limit is {limit} MiB", limit = MAX_MEMORY >> 20)]
    TooMuchMemory(u64),
    #[error("the file is larger than the limit of {} MiB", MAX_FILE >> 20)]
    TooLarge,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A [`LoadError`] with the file that it concerns.
#[derive(Debug, thiserror::Error)]
#[error("cannot load {}", path.display())]
#[non_exhaustive]
pub struct OpenError {
    /// The module's file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub source: LoadError,
}

/// The instructions from one `ENTER` up to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Its `ENTER`.
    pub entry: CodeAddress,
    /// The first instruction after it.
    pub end: CodeAddress,
    /// The bytes that a call takes from the stack.
    pub frame: u32,
}

impl Function {
    /// Its positions in [`Image::code`].
    pub fn range(&self) -> Range<usize> {
        self.entry.index()..self.end.index()
    }

    pub(crate) fn can_jump_to(&self, target: CodeAddress) -> bool {
        self.entry < target && target < self.end
    }
}

/// Where things lie in guest memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// A power of two. The stack starts here and grows down.
    pub size: u32,
    /// The lowest address that the stack may reach.
    pub stack_floor: u32,
}

impl Layout {
    /// Bytes after the image, so that a word can be accessed at its last address.
    pub(crate) const SPARE: u32 = 8;
    /// Bytes after those that the running engine may use and no guest address reaches.
    pub const SCRATCH: u32 = 2048;

    fn of(image: &Image) -> Result<Self, LoadError> {
        let initialised = (image.data.len() + image.lit.len()) as u64;
        let total = initialised + u64::from(image.bss_len);
        let size = (total + STACK_PADDING).next_power_of_two();
        if size > MAX_MEMORY {
            return Err(LoadError::TooMuchMemory(total));
        }
        let stack_floor = initialised as u32 + image.bss_len.saturating_sub(STACK_SIZE);
        Ok(Self { size: size as u32, stack_floor })
    }

    /// What every guest address is ANDed with.
    pub fn mask(self) -> u32 {
        self.size - 1
    }

    /// The offset of the engine's scratch space from guest address 0.
    pub fn scratch(self) -> u32 {
        self.size + Self::SPARE
    }
}

/// Bytecode that has been verified and can be run. Cloning is cheap.
#[derive(Clone)]
pub struct Module {
    code: Arc<Verified>,
    symbols: Option<Arc<Symbols>>,
    ignored_symbols: Arc<[IgnoredSymbols]>,
}

struct Verified {
    image: Image,
    layout: Layout,
    functions: Vec<Function>,
    depths: Depths,
    /// Sorted: every word of data or of the target list that could be an instruction's number.
    listed_targets: Vec<CodeAddress>,
    bodies: Vec<OnceLock<ir::Body>>,
}

impl Module {
    /// Verifies an image.
    pub fn new(image: Image) -> Result<Self, LoadError> {
        let layout = Layout::of(&image)?;
        let (functions, depths) = verify(&image.code)?;
        let mut listed_targets: Vec<_> = words(&image.data)
            .chain(image.jump_targets.iter().copied())
            .map(CodeAddress)
            .filter(|target| target.0 != 0 && depths.get(target.index()) == Some(&Some(0)))
            .collect();
        listed_targets.sort_unstable();
        listed_targets.dedup();
        let bodies = functions.iter().map(|_| OnceLock::new()).collect();
        let code = Verified { image, layout, functions, depths, listed_targets, bodies };
        Ok(Self { code: Arc::new(code), symbols: None, ignored_symbols: Arc::default() })
    }

    /// Decodes and verifies the bytes of a `.qvm` file.
    pub fn parse(file: &[u8]) -> Result<Self, LoadError> {
        if file.len() > MAX_FILE {
            return Err(LoadError::TooLarge);
        }
        Self::new(Image::parse(file)?)
    }

    /// Loads a `.qvm` file, with the symbols that lie beside it if they are from the same build.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        let path = path.as_ref();
        let load = || Self::parse(&read_limited(path)?);
        let module = load().map_err(|source| OpenError { path: path.to_owned(), source })?;
        Ok(module.with_symbol_files(|extension| {
            let cases = [extension.to_owned(), extension.to_uppercase()];
            let found =
                cases.map(|case| path.with_extension(case)).into_iter().find(|path| path.is_file());
            read_limited(&found?).ok()
        }))
    }

    /// The same module, with the symbols of its `.debug` file, or else of its `.map` file.
    /// `read` is given each extension, and returns the file's contents if there is one.
    #[must_use]
    pub fn with_symbol_files(self, read: impl FnMut(&str) -> Option<Vec<u8>>) -> Self {
        let (symbols, ignored) = Symbols::find(self.image(), read);
        Self { symbols: symbols.map(Arc::new), ignored_symbols: ignored.into(), ..self }
    }

    /// The symbol files that were found and not believed.
    pub fn ignored_symbols(&self) -> &[IgnoredSymbols] {
        &self.ignored_symbols
    }

    /// The same module, with names for its backtraces.
    #[must_use]
    pub fn with_symbols(self, symbols: Symbols) -> Self {
        Self { symbols: Some(Arc::new(symbols)), ..self }
    }

    /// The file's contents.
    pub fn image(&self) -> &Image {
        &self.code.image
    }

    /// The module's names, if it has any.
    pub fn symbols(&self) -> Option<&Symbols> {
        self.symbols.as_deref()
    }

    /// Every function, in the order of the code. The first is `vmMain`.
    pub fn functions(&self) -> &[Function] {
        &self.code.functions
    }

    /// The function that holds an instruction.
    pub fn function_at(&self, at: CodeAddress) -> Option<&Function> {
        self.functions().get(self.functions().partition_point(|function| function.end <= at))
    }

    /// What to call the function that starts at `entry`: its name, or else `function N`.
    pub fn function_name(&self, entry: CodeAddress) -> String {
        let name = self.symbols().and_then(|symbols| symbols.function(entry));
        name.map_or_else(|| format!("function {entry}"), |name| name.escape_debug().to_string())
    }

    /// The size of guest memory in bytes: a power of two.
    pub fn memory_size(&self) -> u32 {
        self.code.layout.size
    }

    pub(crate) fn depth_at(&self, at: CodeAddress) -> Option<u8> {
        self.code.depths[at.index()]
    }

    pub(crate) fn listed_targets(&self, function: &Function) -> &[CodeAddress] {
        let all = &self.code.listed_targets;
        let first = all.partition_point(|&target| target <= function.entry);
        &all[first..all.partition_point(|&target| target < function.end)]
    }
}

/// A file, cut off just past [`MAX_FILE`].
fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    File::open(path)?.take(MAX_FILE as u64 + 1).read_to_end(&mut file)?;
    Ok(file)
}

/// For engines: see [`backend`](crate::backend).
#[doc(hidden)]
impl Module {
    pub fn layout(&self) -> Layout {
        self.code.layout
    }

    /// The function that starts at `entry`.
    pub fn function_id(&self, entry: CodeAddress) -> Option<FunctionId> {
        let found = self.functions().binary_search_by_key(&entry, |function| function.entry);
        found.ok().map(|index| FunctionId(index as u32))
    }

    /// Whether execution reaches `at` with nothing on the operand stack.
    pub fn is_statement(&self, at: CodeAddress) -> bool {
        self.depth_at(at) == Some(0)
    }

    /// The analysed form of a function, made when it is first asked for.
    pub fn body(&self, id: FunctionId) -> &ir::Body {
        self.code.bodies[id.index()].get_or_init(|| ir::lift(self, self.functions()[id.index()]))
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Module")
            .field("instructions", &self.image().code.len())
            .field("functions", &self.functions().len())
            .finish_non_exhaustive()
    }
}
