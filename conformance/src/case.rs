//! What a case is.

use std::sync::Arc;

use qvmkit_vm::Version;

/// One named question for an engine.
#[derive(Clone, Debug)]
pub struct Case {
    pub(crate) name: String,
    pub(crate) about: String,
    pub(crate) standing: Standing,
    pub(crate) version: Version,
    /// Functions and data for the checks to use.
    pub(crate) definitions: String,
    pub(crate) checks: Vec<Check>,
}

/// Whether an engine must pass a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Mods may rely on it, and an engine that fails has a bug.
    Required,
    /// Real engines differ. The case expects the recommended behaviour.
    EnginesDiffer,
}

/// One call of a piece of code.
#[derive(Clone, Debug)]
pub(crate) struct Check {
    /// The body of a function, which leaves its result on the operand stack.
    pub(crate) code: Arc<str>,
    /// Expressions for its parameters `a` and `b`, as far as it uses them.
    pub(crate) arguments: Vec<String>,
    pub(crate) expected: Expected,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    /// An expression for the result.
    Value(String),
    /// The result is unspecified, and only reported.
    Anything,
    /// The engine stops the module with a message.
    Error,
    /// The engine does not load the module.
    Refusal,
}

impl Case {
    pub(crate) fn new(name: &str, about: &str, standing: Standing) -> Case {
        Case {
            name: name.to_owned(),
            about: about.to_owned(),
            standing,
            version: Version::V2,
            definitions: String::new(),
            checks: Vec::new(),
        }
    }

    /// A group and a subject, such as `opcode/add`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The rule that it tests, in a sentence.
    pub fn about(&self) -> &str {
        &self.about
    }

    /// Whether an engine must pass it.
    pub fn standing(&self) -> Standing {
        self.standing
    }

    /// The number of results that it looks at.
    pub fn check_count(&self) -> usize {
        self.checks.len()
    }

    /// Whether the right thing for an engine to do is to refuse the module, or to stop it.
    pub fn expects_error(&self) -> bool {
        self.expects(&Expected::Error) || self.expects(&Expected::Refusal)
    }

    pub(crate) fn expects(&self, expected: &Expected) -> bool {
        self.checks.iter().any(|check| check.expected == *expected)
    }
}
