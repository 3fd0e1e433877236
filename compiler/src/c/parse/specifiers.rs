//! The words that start a declaration: storage classes, qualifiers and types.

use super::ast::{Expr, ExprKind, Members, NamedType, Specifiers, Storage};
use super::declarator::Naming;
use super::{Meaning, Parsed, Parser, is_name};
use crate::c::lex::{Name, Token, TokenKind};

enum Specifier {
    Storage(Storage),
    Word,
    Const,
    Inline,
    /// Makes no difference in a machine with one thread and no devices.
    Ignored,
    Record,
    Enum,
    TypeOf,
    AlignAs,
    Unsupported(&'static str),
}

fn classify(keyword: Name) -> Option<Specifier> {
    Some(match keyword {
        Name::TYPEDEF => Specifier::Storage(Storage::Typedef),
        Name::EXTERN => Specifier::Storage(Storage::Extern),
        Name::STATIC => Specifier::Storage(Storage::Static),
        Name::AUTO => Specifier::Storage(Storage::Auto),
        Name::REGISTER => Specifier::Storage(Storage::Register),
        Name::VOID | Name::BOOL | Name::CHAR | Name::SHORT | Name::INT | Name::LONG => {
            Specifier::Word
        }
        Name::FLOAT | Name::DOUBLE | Name::INT64 | Name::SIGNED | Name::UNSIGNED => Specifier::Word,
        Name::CONST => Specifier::Const,
        Name::GNU_INLINE => Specifier::Inline,
        Name::VOLATILE | Name::GNU_RESTRICT | Name::NORETURN | Name::THREAD_LOCAL => {
            Specifier::Ignored
        }
        Name::STRUCT | Name::UNION => Specifier::Record,
        Name::ENUM => Specifier::Enum,
        Name::TYPEOF => Specifier::TypeOf,
        Name::ALIGNAS => Specifier::AlignAs,
        Name::ATOMIC => Specifier::Unsupported("atomic types are"),
        Name::COMPLEX => Specifier::Unsupported("complex types are"),
        _ => return None,
    })
}

impl Parser<'_> {
    /// Whether a declaration or the name of a type starts `distance` tokens ahead.
    pub(super) fn starts_type(&self, distance: usize) -> bool {
        let [token, next, after] = [0, 1, 2].map(|more| self.ahead(distance + more));
        if !is_name(token) {
            return classify(token.text).is_some();
        }
        match self.meanings.get(token.text) {
            Some(meaning) => *meaning == Meaning::Type,
            // An unknown name in such company is a mistaken type, and is best reported as one.
            None if next.text == Name::STAR => matches!(after.text, Name::RPAREN | Name::STAR),
            None => is_name(next) || self.is_inline(token, next) || self.is_typeof(token, next),
        }
    }

    fn is_inline(&self, token: Token, next: Token) -> bool {
        token.text == Name::INLINE && next.kind == TokenKind::Identifier
    }

    fn is_typeof(&self, token: Token, next: Token) -> bool {
        (token.text, next.text) == (Name::BARE_TYPEOF, Name::LPAREN)
            && self.meanings.get(token.text).is_none()
    }

    fn next_specifier(&self, has_type: bool) -> Option<Specifier> {
        match (self.peek(), self.ahead(1)) {
            (token, next) if !has_type && self.is_typeof(token, next) => Some(Specifier::TypeOf),
            (token, next) if self.is_inline(token, next) => Some(Specifier::Inline),
            (token, next) if token.text == Name::RESTRICT && is_name(next) => {
                Some(Specifier::Ignored)
            }
            (token, _) => classify(token.text),
        }
    }

    fn at_typedef_name(&self) -> bool {
        let next = self.ahead(1);
        is_name(self.peek())
            && (self.meanings.get(self.peek().text) == Some(&Meaning::Type)
                || is_name(next)
                || next.text == Name::STAR)
    }

    /// `specifier*`. With no type among them, the type is `int`.
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let (start, first) = (self.peek().span, self.at);
        let mut specifiers = Specifiers::default();
        loop {
            if let Some(specifier) = self.next_specifier(specifiers.has_type()) {
                self.specifier(specifier, &mut specifiers)?;
            } else if !specifiers.has_type() && self.at_typedef_name() {
                specifiers.named = Some(Box::new(NamedType::Typedef(self.identifier()?)));
            } else {
                specifiers.span = if self.at == first { start } else { self.span_from(start) };
                return Ok(specifiers);
            }
        }
    }

    fn specifier(&mut self, specifier: Specifier, into: &mut Specifiers) -> Parsed<()> {
        if let Specifier::Unsupported(what) = specifier {
            return Err(self.unsupported(what));
        }
        let is_named = matches!(specifier, Specifier::Record | Specifier::Enum | Specifier::TypeOf);
        let is_word = matches!(specifier, Specifier::Word);
        if (is_named && into.has_type()) || (is_word && into.named.is_some()) {
            return Err(self.expected("a name or `;` after the type"));
        }
        let token = self.bump();
        match specifier {
            Specifier::Storage(storage) => {
                if into.storage.replace(storage).is_some() {
                    self.cx.error(token.span, "a declaration has at most one storage class");
                }
            }
            Specifier::Word => into.words.push(token.text),
            Specifier::Const => into.constant = true,
            Specifier::Inline => into.inline = true,
            Specifier::Record => into.named = Some(self.nested(|p| p.record(token))?.into()),
            Specifier::Enum => into.named = Some(self.enumeration()?.into()),
            Specifier::TypeOf => {
                into.named = Some(NamedType::TypeOf(self.type_or_expression()?).into())
            }
            Specifier::AlignAs => {
                let kind = match self.starts_type(1) {
                    true => ExprKind::AlignOf(self.type_or_expression()?.into()),
                    false => self.parenthesized()?.kind,
                };
                into.alignments.push(Expr { kind, span: self.span_from(token.span) });
            }
            Specifier::Ignored | Specifier::Unsupported(_) => {}
        }
        Ok(())
    }

    /// `("struct" | "union") tag? ("{" members* "}")?`
    fn record(&mut self, keyword: Token) -> Parsed<NamedType> {
        let tag = self.eat_identifier();
        let members = match tag.is_none() || self.at(Name::LBRACE) {
            true => Some(self.braced(Self::members)?.into_iter().flatten().collect()),
            false => None,
        };
        Ok(NamedType::Record { is_union: keyword.text == Name::UNION, tag, members })
    }

    /// `specifiers (declarator? (":" constant)?),* ";"`
    fn members(&mut self) -> Parsed<Option<Members>> {
        if self.eat(Name::SEMICOLON) {
            return Ok(None);
        }
        if self.at(Name::STATIC_ASSERT) {
            return Ok(Some(Members::Assertion(self.assertion()?)));
        }
        let start = self.at;
        let (specifiers, mut members) = (self.specifiers()?, Vec::new());
        if self.at == start {
            return Err(self.expected("the type of a member"));
        }
        while !self.at(Name::SEMICOLON) && (members.is_empty() || self.eat(Name::COMMA)) {
            let naming = if self.at(Name::COLON) { Naming::Absent } else { Naming::Required };
            let declarator = self.declarator(naming)?;
            let width = self.eat(Name::COLON).then(|| self.constant()).transpose()?;
            members.push((declarator, width));
        }
        self.semicolon()?;
        Ok(Some(Members::Names(specifiers, members)))
    }

    /// `"enum" tag? ("{" (name ("=" constant)?),* "}")?`
    fn enumeration(&mut self) -> Parsed<NamedType> {
        let tag = self.eat_identifier();
        if tag.is_some() && !self.at(Name::LBRACE) {
            return Ok(NamedType::Enum { tag, constants: None });
        }
        self.expect(Name::LBRACE)?;
        if self.at(Name::RBRACE) {
            return Err(self.expected("the name of a constant"));
        }
        let constants = self.comma_list(|p| {
            let name = p.identifier()?;
            let value = p.eat(Name::ASSIGN).then(|| p.constant()).transpose()?;
            p.meanings.bind(name.name, Meaning::Value);
            Ok((name, value))
        })?;
        Ok(NamedType::Enum { tag, constants: Some(constants) })
    }
}
