//! Names in nested scopes.

use foldhash::HashMap;

use crate::c::lex::Name;

/// A stack of bindings. Every operation takes the same time however deep the nesting is.
pub(crate) struct Scopes<T> {
    bindings: Vec<Binding<T>>,
    /// The index of the innermost binding of each name.
    visible: HashMap<Name, usize>,
    /// How many bindings there were when each open scope began.
    starts: Vec<usize>,
}

struct Binding<T> {
    name: Name,
    value: T,
    hides: Option<usize>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { bindings: Vec::new(), visible: HashMap::default(), starts: Vec::new() }
    }
}

impl<T> Scopes<T> {
    pub(crate) fn enter(&mut self) {
        self.starts.push(self.bindings.len());
    }

    pub(crate) fn leave(&mut self) {
        let start = self.starts.pop().unwrap_or(0);
        for Binding { name, hides, .. } in self.bindings.drain(start..).rev() {
            match hides {
                Some(index) => self.visible.insert(name, index),
                None => self.visible.remove(&name),
            };
        }
    }

    fn start(&self) -> usize {
        self.starts.last().copied().unwrap_or(0)
    }

    pub(crate) fn is_file_scope(&self) -> bool {
        self.starts.is_empty()
    }

    pub(crate) fn bind(&mut self, name: Name, value: T) {
        let hides = self.visible.insert(name, self.bindings.len());
        self.bindings.push(Binding { name, value, hides });
    }

    pub(crate) fn get(&self, name: Name) -> Option<&T> {
        self.visible.get(&name).map(|&index| &self.bindings[index].value)
    }

    /// The binding of `name` in the innermost scope alone.
    pub(crate) fn get_here(&self, name: Name) -> Option<&T> {
        let &index = self.visible.get(&name)?;
        (index >= self.start()).then(|| &self.bindings[index].value)
    }

    /// The bindings of the innermost scope.
    pub(crate) fn here(&self) -> impl Iterator<Item = (Name, &T)> {
        self.bindings[self.start()..].iter().map(|binding| (binding.name, &binding.value))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Name, &T)> {
        self.bindings.iter().map(|binding| (binding.name, &binding.value))
    }
}
