//! Types as C spells them.

use std::cell::OnceCell;
use std::fmt;

use super::{Kind, Precision, Signature, Type};

/// What messages call a struct, union or enum: its first typedef, or else its tag.
#[derive(Default)]
pub(crate) struct Title {
    tag: Option<String>,
    alias: OnceCell<String>,
}

impl Title {
    pub(crate) fn new(tag: Option<String>) -> Self {
        Self { tag, alias: OnceCell::new() }
    }

    pub(crate) fn has_tag(&self, tag: &str) -> bool {
        self.tag.as_deref() == Some(tag)
    }

    fn spell(&self, keyword: &str) -> String {
        let by_tag = || format!("{keyword} {}", self.tag.as_deref().unwrap_or("{...}"));
        self.alias.get().cloned().unwrap_or_else(by_tag)
    }
}

impl Type {
    /// Notes that a typedef has given it a name.
    pub(crate) fn note_alias(&self, name: &str) {
        let title = match &self.kind {
            Kind::Record(record) => &record.title,
            Kind::Enum(enumeration) => &enumeration.title,
            _ => return,
        };
        title.alias.get_or_init(|| name.into());
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut ty, mut declarator) = (self, String::new());
        let base = loop {
            if declarator.starts_with('*') && matches!(ty.kind, Kind::Array(..) | Kind::Function(_))
            {
                declarator = format!("({})", declarator.trim_end());
            }
            ty = match &ty.kind {
                Kind::Pointer(target) => {
                    declarator.insert_str(0, if ty.constant { "*const " } else { "*" });
                    target
                }
                Kind::Array(element, length) => {
                    declarator += &length.map_or("[]".into(), |length| format!("[{length}]"));
                    element
                }
                Kind::Function(signature) => {
                    declarator += &format!("({})", parameters(signature));
                    &signature.result
                }
                Kind::Void => break "void".into(),
                Kind::Integer(integer) => break integer.name().into(),
                Kind::Float(Precision::Float) => break "float".into(),
                Kind::Float(Precision::Double) => break "double".into(),
                Kind::Float(Precision::LongDouble) => break "long double".into(),
                Kind::Enum(enumeration) => break enumeration.title.spell("enum"),
                Kind::Record(record) if record.is_union => break record.title.spell("union"),
                Kind::Record(record) => break record.title.spell("struct"),
            };
        };
        let qualifier = if ty.constant { "const " } else { "" };
        f.write_str(format!("{qualifier}{base} {declarator}").trim_end())
    }
}

fn parameters(signature: &Signature) -> String {
    let Some(parameters) = &signature.parameters else { return String::new() };
    let rest = signature.variadic.then(|| "...".to_owned());
    let list: Vec<_> = parameters.iter().map(Type::to_string).chain(rest).collect();
    if list.is_empty() { "void".into() } else { list.join(", ") }
}
