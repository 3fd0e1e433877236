//! Types as C spells them.

use std::fmt;

use super::{Kind, Precision, Record, Signature, Type};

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
                Kind::Enum(enumeration) => break tagged("enum", enumeration.tag.as_deref()),
                Kind::Record(record) => break record_name(record),
            };
        };
        let qualifier = if ty.constant { "const " } else { "" };
        f.write_str(format!("{qualifier}{base} {declarator}").trim_end())
    }
}

fn record_name(record: &Record) -> String {
    let keyword = if record.is_union { "union" } else { "struct" };
    record.alias.get().cloned().unwrap_or_else(|| tagged(keyword, record.tag.as_deref()))
}

fn tagged(keyword: &str, tag: Option<&str>) -> String {
    format!("{keyword} {}", tag.unwrap_or("{...}"))
}

fn parameters(signature: &Signature) -> String {
    let Some(parameters) = &signature.parameters else { return String::new() };
    let rest = signature.variadic.then(|| "...".to_owned());
    let list: Vec<_> = parameters.iter().map(Type::to_string).chain(rest).collect();
    if list.is_empty() { "void".into() } else { list.join(", ") }
}
