//! Declarators: the stars, brackets and parentheses around a name.

use super::ast::{Declarator, Derivation, Parameters, TypeName, TypeOrExpr};
use super::{Meaning, Parsed, Parser, is_name};
use crate::c::lex::{Name, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Required,
    Optional,
    Absent,
}

impl Parser<'_> {
    /// `("*" qualifier*)* (name | "(" declarator ")")? ("[" length? "]" | "(" parameters ")")*`
    pub(super) fn declarator(&mut self, naming: Naming) -> Parsed<Declarator> {
        let mut pointers = Vec::new();
        while self.eat(Name::STAR) {
            pointers.push(Derivation::Pointer { constant: self.qualifiers(naming) });
        }
        let mut declarator = if self.at_inner_declarator(naming) {
            self.bump();
            let inner = self.nested(|p| p.declarator(naming))?;
            self.expect(Name::RPAREN)?;
            inner
        } else {
            let span = self.peek().span;
            let name = match naming {
                Naming::Required => Some(self.identifier()?),
                Naming::Optional => self.eat_identifier(),
                Naming::Absent => None,
            };
            Declarator { name, derivations: Vec::new(), span }
        };
        loop {
            declarator.derivations.push(if self.eat(Name::LBRACKET) {
                self.array_length()?
            } else if self.eat(Name::LPAREN) {
                Derivation::Function(self.nested(|p| p.scoped(Self::parameters))?)
            } else {
                declarator.derivations.extend(pointers.into_iter().rev());
                return Ok(declarator);
            });
        }
    }

    /// Whether a `(` comes next that does not start a list of parameters.
    fn at_inner_declarator(&self, naming: Naming) -> bool {
        let starts_parameters =
            || matches!(self.ahead(1).text, Name::RPAREN | Name::ELLIPSIS) || self.starts_type(1);
        self.at(Name::LPAREN) && (naming == Naming::Required || !starts_parameters())
    }

    /// Passes the qualifiers of a pointer, and returns whether `const` is among them.
    fn qualifiers(&mut self, naming: Naming) -> bool {
        let mut constant = false;
        loop {
            let next = self.ahead(1);
            let name_is_elsewhere = naming == Naming::Absent
                || next.kind == TokenKind::Identifier
                || next.text == Name::STAR;
            match self.peek().text {
                Name::CONST => constant = true,
                Name::VOLATILE | Name::GNU_RESTRICT => {}
                Name::RESTRICT if name_is_elsewhere => {}
                _ => return constant,
            }
            self.bump();
        }
    }

    /// `("static" | qualifier)* ("*" | assignment)? "]"`
    fn array_length(&mut self) -> Parsed<Derivation> {
        self.eat(Name::STATIC);
        self.qualifiers(Naming::Absent);
        self.eat(Name::STATIC);
        if self.ahead(1).text == Name::RBRACKET {
            self.eat(Name::STAR);
        }
        let length = (!self.at(Name::RBRACKET)).then(|| self.assignment()).transpose()?;
        self.expect(Name::RBRACKET)?;
        Ok(Derivation::Array(length))
    }

    /// `(name,* | (specifiers declarator),+ ("," "...")?) ")"`
    fn parameters(&mut self) -> Parsed<Parameters> {
        let is_bare_name = is_name(self.peek())
            && !self.starts_type(0)
            && matches!(self.ahead(1).text, Name::COMMA | Name::RPAREN);
        if is_bare_name || self.at(Name::RPAREN) {
            let mut names = Vec::new();
            while !self.at(Name::RPAREN) && (names.is_empty() || self.eat(Name::COMMA)) {
                names.push(self.identifier()?);
            }
            self.expect(Name::RPAREN)?;
            return Ok(Parameters::Named(names));
        }
        let (mut list, mut variadic) = (Vec::new(), false);
        while !variadic && (list.is_empty() || self.eat(Name::COMMA)) {
            variadic = self.eat(Name::ELLIPSIS);
            if !variadic {
                list.push(self.parameter()?);
            }
        }
        self.expect(Name::RPAREN)?;
        Ok(Parameters::Typed { list, variadic })
    }

    fn parameter(&mut self) -> Parsed<TypeName> {
        if self.peek().kind != TokenKind::Identifier {
            return Err(self.expected("a parameter"));
        }
        let (specifiers, declarator) = (self.specifiers()?, self.declarator(Naming::Optional)?);
        if let Some(ident) = declarator.name {
            self.meanings.bind(ident.name, Meaning::Value);
        }
        Ok(TypeName { specifiers, declarator })
    }

    /// `specifiers declarator`, without a name.
    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        if self.peek().kind != TokenKind::Identifier {
            return Err(self.expected("a type"));
        }
        self.nested(|p| {
            let specifiers = p.specifiers()?;
            if specifiers.storage.is_some() {
                p.cx.error(specifiers.span, "a storage class cannot be part of a type");
            }
            let declarator = Declarator { span: specifiers.span, ..p.declarator(Naming::Absent)? };
            Ok(TypeName { specifiers, declarator })
        })
    }

    /// `"(" (type-name | expression) ")"`
    pub(super) fn type_or_expression(&mut self) -> Parsed<TypeOrExpr> {
        self.expect(Name::LPAREN)?;
        let operand = match self.starts_type(0) {
            true => TypeOrExpr::Type(self.type_name()?),
            false => TypeOrExpr::Expr(self.expression()?),
        };
        self.expect(Name::RPAREN)?;
        Ok(operand)
    }
}
