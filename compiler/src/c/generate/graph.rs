//! The values of a function.
//!
//! A value is not computed where it is made, but by the first step that needs it, and equal
//! values within an expression are one. This gives q3lcc's order of evaluation: `g + f()` reads
//! `g` after the call, while `g + f(g)` reads it once, before.

use foldhash::HashMap;
use qvmkit_vm::Opcode;

use super::frame::Frame;
use crate::c::check::tree::{GlobalId, Variable};

/// An index into a [`Graph`]. A value comes after its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Value(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Const(i32),
    Address(Object, i32),
    Unary(Opcode, Value),
    Binary(Opcode, Value, Value),
    /// `since` is when the memory last changed, which tells apart loads of one address.
    Load {
        opcode: Opcode,
        address: Value,
        since: u32,
    },
    Call(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Object {
    Global(GlobalId),
    Variable(Variable),
}

impl Node {
    pub(super) fn operands(self) -> impl Iterator<Item = Value> {
        let operands = match self {
            Self::Const(_) | Self::Address(..) => [None, None],
            Self::Unary(_, a) | Self::Load { address: a, .. } | Self::Call(a) => [Some(a), None],
            Self::Binary(_, a, b) => [Some(a), Some(b)],
        };
        operands.into_iter().flatten()
    }
}

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) frame: Frame,
    /// The values that may be shared.
    known: HashMap<Node, Value>,
    /// Counts changes to memory.
    clock: u32,
    /// When each object was last stored to by name, and when anything might have been.
    changed: HashMap<Object, u32>,
    all_changed: u32,
}

impl std::ops::Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.0]
    }
}

impl Graph {
    pub(super) fn new(frame: Frame) -> Self {
        let (nodes, known, changed) = Default::default();
        Self { nodes, frame, known, clock: 0, changed, all_changed: 0 }
    }

    pub(super) fn add(&mut self, node: Node) -> Value {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Value(self.nodes.len() - 1)
        })
    }

    pub(super) fn constant(&mut self, value: i32) -> Value {
        self.add(Node::Const(value))
    }

    pub(super) fn variable(&mut self, variable: Variable) -> Value {
        self.add(Node::Address(Object::Variable(variable), 0))
    }

    pub(super) fn load(&mut self, opcode: Opcode, address: Value) -> Value {
        let since = match self.object_at(address) {
            Some(object) => self.all_changed.max(self.changed.get(&object).copied().unwrap_or(0)),
            None => self.clock,
        };
        self.add(Node::Load { opcode, address, since })
    }

    /// A call is never shared, and may change anything.
    pub(super) fn call(&mut self, function: Value) -> Value {
        self.clock += 1;
        self.all_changed = self.clock;
        self.nodes.push(Node::Call(function));
        Value(self.nodes.len() - 1)
    }

    pub(super) fn note_store(&mut self, address: Value) {
        self.clock += 1;
        match self.object_at(address) {
            Some(object) => _ = self.changed.insert(object, self.clock),
            None => self.all_changed = self.clock,
        }
    }

    /// Stops the values so far from being shared with later ones.
    pub(super) fn forget(&mut self) {
        /// Clearing takes time in proportion to the capacity.
        const USUAL_CAPACITY: usize = 128;
        self.known.clear();
        self.known.shrink_to(USUAL_CAPACITY);
    }

    fn object_at(&self, address: Value) -> Option<Object> {
        match self[address] {
            Node::Address(Object::Variable(variable), offset)
                if offset as u32 >= self.frame.slot(variable).size =>
            {
                None
            }
            Node::Address(object, _) => Some(object),
            _ => None,
        }
    }

    /// Whether `address` is that of a variable which no pointer can reach.
    pub(super) fn is_private(&self, address: Value) -> bool {
        match self[address] {
            Node::Address(Object::Variable(variable), _) => !self.frame.slot(variable).escapes,
            _ => false,
        }
    }
}
