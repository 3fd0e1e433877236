//! A verified module, with its symbols and the analysed form of its functions.

mod error;
mod files;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use self::error::MAX_FILE;
pub use self::error::{LoadError, OpenError};
use crate::bytecode::{
    CallSite, CodeAddress, Function, FunctionId, Image, Layout, Verified, calls,
};
use crate::ir::{self, Body, Edge};
use crate::symbols::{self, IgnoredSymbols, Symbols};

/// Bytecode that has been verified and can be run. Cloning is cheap.
#[derive(Clone)]
pub struct Module {
    code: Arc<Code>,
    /// What engines run in place of the code's own bodies, if it marks its edges.
    marked: Option<Arc<[OnceLock<Body>]>>,
    symbols: Option<Arc<Symbols>>,
    ignored_symbols: Arc<[IgnoredSymbols]>,
}

struct Code {
    verified: Verified,
    layout: Layout,
    bodies: Box<[OnceLock<Body>]>,
}

impl Module {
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
        let load = || Self::parse(&files::read(path)?);
        let module = load().map_err(|source| OpenError { path: path.to_owned(), source })?;
        Ok(module
            .with_symbol_files(|extension| files::read(&files::sibling(path, extension)?).ok()))
    }

    /// The same module, with names for its backtraces from its `.debug` file, or else from its `.map`
    /// file. `read` is given each extension, and returns the file's contents if there is one.
    #[must_use]
    pub fn with_symbol_files(self, read: impl FnMut(&str) -> Option<Vec<u8>>) -> Self {
        let (symbols, ignored) = Symbols::find(self.image(), read);
        Self { symbols: symbols.map(Arc::new), ignored_symbols: ignored.into(), ..self }
    }

    /// The symbol files that were found and not believed.
    pub fn ignored_symbols(&self) -> &[IgnoredSymbols] {
        &self.ignored_symbols
    }
}

/// For qvmkit's own compiler and tools.
#[doc(hidden)]
impl Module {
    /// Verifies an image.
    pub fn new(image: Image) -> Result<Self, LoadError> {
        let layout = Layout::of(&image).ok_or(LoadError::TooMuchMemory(image.segments_len()))?;
        let verified = Verified::new(image)?;
        let bodies = verified.functions.iter().map(|_| OnceLock::new()).collect();
        let code = Arc::new(Code { verified, layout, bodies });
        Ok(Self { code, marked: None, symbols: None, ignored_symbols: Arc::default() })
    }

    #[must_use]
    pub fn with_symbols(self, symbols: Symbols) -> Self {
        Self { symbols: Some(Arc::new(symbols)), ..self }
    }

    /// The same module, whose instances [mark](crate::Memory::marks) each edge that they take.
    #[must_use]
    pub fn marking_edges(self) -> Self {
        Self { marked: Some(self.functions().iter().map(|_| OnceLock::new()).collect()), ..self }
    }

    /// The file's contents.
    pub fn image(&self) -> &Image {
        &self.code.verified.image
    }

    pub fn symbols(&self) -> Option<&Symbols> {
        self.symbols.as_deref()
    }

    /// Every function, in the order of the code. The first is `vmMain`.
    pub fn functions(&self) -> &[Function] {
        &self.code.verified.functions
    }

    /// The function that holds an instruction.
    pub fn function_at(&self, at: CodeAddress) -> Option<&Function> {
        self.functions().get(self.functions().partition_point(|function| function.end <= at))
    }

    /// Each call that a function makes, in the order of its code.
    pub fn calls(&self, function: Function) -> impl Iterator<Item = CallSite<'_>> {
        calls(&self.image().code, function)
    }

    /// Each call in the module.
    pub fn all_calls(&self) -> impl Iterator<Item = CallSite<'_>> {
        self.functions().iter().flat_map(|&function| self.calls(function))
    }

    /// What to call the function that starts at `entry`: its name, or else `function N`.
    pub fn function_name(&self, entry: CodeAddress) -> String {
        symbols::function_label(self.symbols().and_then(|symbols| symbols.function(entry)), entry)
    }

    /// The size of guest memory in bytes: a power of two.
    pub fn memory_size(&self) -> u32 {
        self.code.layout.size
    }
}

/// For engines: see [`backend`](crate::backend).
#[doc(hidden)]
impl Module {
    pub fn layout(&self) -> Layout {
        let instructions = self.marked.as_ref().map_or(0, |_| self.image().code.len() as u32);
        Layout { marks: instructions * Edge::PER_INSTRUCTION, ..self.code.layout }
    }

    pub fn function(&self, id: FunctionId) -> Function {
        self.functions()[id.index()]
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions().len() as u32).map(FunctionId)
    }

    /// The function that starts at `entry`.
    pub fn function_id(&self, entry: CodeAddress) -> Option<FunctionId> {
        self.code.verified.function_id(entry)
    }

    /// Whether execution reaches `at` with nothing on the operand stack.
    pub fn is_statement(&self, at: CodeAddress) -> bool {
        self.code.verified.is_statement(at)
    }

    /// The analysed form of a function, made when it is first asked for.
    pub fn body(&self, id: FunctionId) -> &Body {
        let Some(marked) = &self.marked else { return self.unmarked_body(id) };
        marked[id.index()].get_or_init(|| {
            let mut body = ir::lift(&self.code.verified, self.function(id));
            ir::mark_edges(&mut body);
            body
        })
    }

    /// The same, with only the blocks and the statements that the bytecode has.
    pub fn unmarked_body(&self, id: FunctionId) -> &Body {
        self.code.bodies[id.index()]
            .get_or_init(|| ir::lift(&self.code.verified, self.function(id)))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("instructions", &self.image().code.len())
            .field("functions", &self.functions().len())
            .finish_non_exhaustive()
    }
}
