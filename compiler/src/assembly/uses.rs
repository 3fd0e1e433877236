//! What the compiler knows of a file beyond its assembly. The text of that does not hold it.

use qvmkit_vm::contract::{Source, Term};

use super::SymbolId;

/// The definitions that a C file's own functions and variables use, as a graph.
#[derive(Debug, Default)]
pub(crate) struct Uses {
    /// The file and all that it includes, with no terms.
    pub(crate) sources: Vec<Source>,
    pub(crate) nodes: Vec<Node>,
}

/// A declaration, a function or a macro.
#[derive(Debug, Default)]
pub(crate) struct Node {
    pub(crate) provisions: Vec<Provision>,
    /// Other nodes.
    pub(crate) uses: Vec<usize>,
    /// The symbols that it names, whose definitions may be in another file.
    pub(crate) imports: Vec<SymbolId>,
    pub(crate) enumerators: Vec<String>,
}

/// A term that is in the contract if its node is used.
#[derive(Debug)]
pub(crate) struct Provision {
    /// One of [`Uses::sources`].
    pub(crate) source: usize,
    /// That of a function or a variable.
    pub(crate) symbol: Option<SymbolId>,
    pub(crate) term: Term,
}
