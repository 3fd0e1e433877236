//! Warns of arguments that do not match a format in the manner of `printf`.
//!
//! Mods compile their attributes away for the QVM, so such a function is known by its parameters:
//! a string, and then `...`.

use super::Checker;
use super::tree::{Contents, Expr, ExprKind};
use crate::c::types::{Kind, Signature, Type};

#[derive(Clone, Copy)]
enum Wanted {
    Integer,
    Wide,
    Float,
    Text,
    Pointer,
}

impl Wanted {
    fn fits(self, ty: &Type) -> bool {
        match self {
            // Mods print addresses with `%i`, which does no harm.
            Self::Integer => {
                (ty.is_integer() && !ty.is_wide()) || (ty.is_pointer() && !is_text(ty))
            }
            Self::Wide => ty.is_wide(),
            Self::Float => ty.is_float(),
            Self::Text => is_text(ty) || ty.pointee().is_some_and(Type::is_void),
            Self::Pointer => ty.is_pointer(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Integer => "an integer of 32 bits",
            Self::Wide => "an integer of 64 bits",
            Self::Float => "a float",
            Self::Text => "a string",
            Self::Pointer => "a pointer",
        }
    }
}

fn is_text(ty: &Type) -> bool {
    match ty.pointee().map(|target| &target.kind) {
        Some(Kind::Array(element, _)) => element.size() == Some(1),
        _ => ty.pointee().and_then(Type::size) == Some(1),
    }
}

/// Each argument that a format takes, and its conversion. `None` if one of those is unknown.
fn conversions(mut format: &str) -> Option<Vec<(&str, Wanted)>> {
    let mut found = Vec::new();
    while let Some(start) = format.find('%') {
        let length = format[start + 1..].find(|c| !"-+ #0123456789.*hlLztj".contains(c))?;
        let (conversion, rest) = format[start..].split_at_checked(length + 2)?;
        found.extend(conversion.matches('*').map(|_| (conversion, Wanted::Integer)));
        let wanted = match conversion.as_bytes()[length + 1] {
            b'%' => None,
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' if conversion.contains("ll") => {
                Some(Wanted::Wide)
            }
            _ if conversion.contains('j') => return None,
            b'c' | b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => Some(Wanted::Integer),
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => Some(Wanted::Float),
            b's' => Some(Wanted::Text),
            b'n' | b'p' => Some(Wanted::Pointer),
            _ => return None,
        };
        found.extend(wanted.map(|wanted| (conversion, wanted)));
        format = rest;
    }
    Some(found)
}

impl Checker<'_> {
    pub(super) fn check_format(&mut self, function: &Expr, signature: &Signature, given: &[Expr]) {
        let fixed =
            signature.parameters.as_ref().filter(|_| signature.variadic).map_or(0, Vec::len);
        let ([.., format], arguments) = given.split_at(fixed) else { return };
        let global = |expr: &Expr| match expr.kind {
            ExprKind::GlobalAddress(id) => Some(&self.program.globals[id.0]),
            ExprKind::Convert(ref inner) if let ExprKind::GlobalAddress(id) = inner.kind => {
                Some(&self.program.globals[id.0])
            }
            _ => None,
        };
        let Some(Contents::Text(text)) = global(format).map(|it| &it.contents) else { return };
        let text = String::from_utf8_lossy(text).into_owned();
        let name = global(function).and_then(|it| it.name).map(|name| self.cx.text(name));
        let name = name.unwrap_or_default().to_lowercase();
        if name.contains("scanf") || !(text.contains('%') || name.contains("print")) {
            return;
        }
        let Some(conversions) = conversions(&text) else { return };
        for (&(conversion, wanted), Expr { ty, span, .. }) in conversions.iter().zip(arguments) {
            if !wanted.fits(ty) {
                self.cx.warn(*span, format!("`{conversion}` takes {}, not `{ty}`", wanted.name()));
            }
        }
        if let Some((conversion, _)) = conversions.get(arguments.len()) {
            self.cx.warn(format.span, format!("there is no argument for `{conversion}`"));
        } else if let Some(extra) = arguments.get(conversions.len()) {
            self.cx.warn(extra.span, "the format does not use this argument");
        }
    }
}
