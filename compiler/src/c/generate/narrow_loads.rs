//! Steers round a fault in Quake3e's JIT.
//!
//! It refuses a module that loads a `char` or `short` variable which it has just accessed, while
//! a computed value lies on the operand stack: `c + c` is enough. Such a load goes through a
//! temporary instead, which is filled while the operand stack is empty.

use foldhash::HashSet;
use qvmkit_vm::Opcode;

use super::graph::{Graph, Node, Value};
use super::step::{Action, Step};

/// By value: whether it is such a load.
pub(super) fn at_risk(graph: &Graph, steps: &[Step]) -> Vec<bool> {
    let (visits, at_risk) = (vec![(0, 0); graph.nodes.len()], vec![false; graph.nodes.len()]);
    let mut search =
        Search { graph, accessed: HashSet::default(), step: 0, is_busy: false, visits, at_risk };
    for (index, step) in steps.iter().enumerate() {
        (search.step, search.is_busy) = (index, false);
        step.action.operands().for_each(|value| search.visit(value));
        match step.action {
            Action::Store { opcode: Opcode::Store1 | Opcode::Store2, address, .. } => {
                search.accessed.insert(graph[address]);
            }
            Action::Label(_) | Action::Call(_) => search.accessed = HashSet::default(),
            _ => {}
        }
    }
    search.at_risk
}

struct Search<'a> {
    graph: &'a Graph,
    /// The addresses of narrow accesses since the engine last forgot what its registers hold.
    accessed: HashSet<Node>,
    step: usize,
    /// The step has computed something.
    is_busy: bool,
    /// By value: the last step to visit it, and how often. A third visit can find nothing new.
    visits: Vec<(usize, u8)>,
    at_risk: Vec<bool>,
}

impl Search<'_> {
    fn visit(&mut self, value: Value) {
        let visits = &mut self.visits[value.0];
        *visits = match *visits {
            (step, 2) if step == self.step => return,
            (step, count) if step == self.step => (step, count + 1),
            _ => (self.step, 1),
        };
        match self.graph[value] {
            Node::Const(_) | Node::Address(..) => return,
            Node::Load { opcode: Opcode::Load1 | Opcode::Load2, address, .. }
                if matches!(self.graph[address], Node::Address(..)) =>
            {
                self.at_risk[value.0] |= !self.accessed.insert(self.graph[address]) && self.is_busy;
            }
            node => node.operands().for_each(|operand| self.visit(operand)),
        }
        self.is_busy = true;
    }
}
