//! Declarations, function definitions and initialisers.

use super::ast::{
    Assertion, Declaration, Declarator, Derivation, Designator, Element, Function, Initializer,
    Item, Parameters, Range, Specifiers, Storage,
};
use super::declarator::Naming;
use super::{Meaning, Parsed, Parser, is_name};
use crate::c::lex::Name;

impl Parser<'_> {
    /// `declaration | specifiers declarator declaration* block`
    pub(super) fn item(&mut self) -> Parsed<Item> {
        if self.at(Name::STATIC_ASSERT) {
            return self.declaration().map(Item::Declaration);
        }
        if !(self.starts_type(0)
            || is_name(self.peek())
            || self.at(Name::STAR)
            || self.at(Name::LPAREN))
        {
            return Err(self.expected("a declaration"));
        }
        let specifiers = self.specifiers()?;
        match self.first_declarator(&specifiers)? {
            Some(declarator) if self.at_function_body(&declarator) => {
                let function = self.scoped(|p| p.function(specifiers, declarator))?;
                Ok(Item::Function(function.into()))
            }
            first => self.rest_of_declaration(specifiers, first).map(Item::Declaration),
        }
    }

    fn at_function_body(&self, declarator: &Declarator) -> bool {
        match declarator.derivations.first() {
            Some(Derivation::Function(Parameters::Named(names))) if !names.is_empty() => {
                self.at(Name::LBRACE) || self.starts_type(0)
            }
            Some(Derivation::Function(_)) => self.at(Name::LBRACE),
            _ => false,
        }
    }

    fn function(&mut self, specifiers: Specifiers, declarator: Declarator) -> Parsed<Function> {
        let names = match declarator.derivations.first() {
            Some(Derivation::Function(Parameters::Typed { list, .. })) => {
                list.iter().filter_map(|parameter| parameter.declarator.name).collect()
            }
            Some(Derivation::Function(Parameters::Named(names))) => names.clone(),
            _ => Vec::new(),
        };
        names.iter().for_each(|ident| self.meanings.bind(ident.name, Meaning::Value));
        let mut old_style = Vec::new();
        while self.starts_type(0) {
            old_style.push(self.declaration()?);
        }
        Ok(Function { specifiers, declarator, old_style, body: self.block()? })
    }

    /// `assertion | specifiers (declarator ("=" initializer)?),* ";"`
    pub(super) fn declaration(&mut self) -> Parsed<Declaration> {
        if self.at(Name::STATIC_ASSERT) {
            return self.assertion().map(Declaration::Assertion);
        }
        let specifiers = self.specifiers()?;
        match self.first_declarator(&specifiers)? {
            Some(declarator) if self.at(Name::LBRACE) && self.at_function_body(&declarator) => {
                let message = "a function cannot be defined here; is a `}` missing above?";
                Err(self.cx.error(declarator.span, message))
            }
            first => self.rest_of_declaration(specifiers, first),
        }
    }

    fn first_declarator(&mut self, specifiers: &Specifiers) -> Parsed<Option<Declarator>> {
        (!self.at(Name::SEMICOLON)).then(|| self.bound_declarator(specifiers)).transpose()
    }

    fn bound_declarator(&mut self, specifiers: &Specifiers) -> Parsed<Declarator> {
        let declarator = self.declarator(Naming::Required)?;
        let is_type = specifiers.storage == Some(Storage::Typedef);
        if let Some(ident) = declarator.name {
            self.meanings.bind(ident.name, if is_type { Meaning::Type } else { Meaning::Value });
        }
        Ok(declarator)
    }

    fn rest_of_declaration(
        &mut self,
        specifiers: Specifiers,
        mut next: Option<Declarator>,
    ) -> Parsed<Declaration> {
        let mut declarators = Vec::new();
        while let Some(declarator) = next {
            if self.at(Name::ASM) {
                return Err(self.unsupported("assembly names are"));
            }
            let initializer = self.eat(Name::ASSIGN).then(|| self.initializer()).transpose()?;
            declarators.push((declarator, initializer));
            next = self.eat(Name::COMMA).then(|| self.bound_declarator(&specifiers)).transpose()?;
        }
        self.semicolon()?;
        Ok(Declaration::Names(specifiers, declarators))
    }

    /// `"_Static_assert" "(" constant ("," string+)? ")" ";"`
    pub(super) fn assertion(&mut self) -> Parsed<Assertion> {
        self.bump();
        self.expect(Name::LPAREN)?;
        let condition = self.constant()?;
        let message = if self.eat(Name::COMMA) { self.strings() } else { Vec::new() };
        self.expect(Name::RPAREN)?;
        self.semicolon()?;
        Ok(Assertion { condition, message })
    }

    /// `assignment | "{" element,* "}"`
    pub(super) fn initializer(&mut self) -> Parsed<Initializer> {
        let start = self.peek().span;
        if !self.eat(Name::LBRACE) {
            return self.assignment().map(Initializer::Expr);
        }
        let elements = self.nested(|p| p.comma_list(Self::element))?;
        Ok(Initializer::List(elements, self.span_from(start)))
    }

    /// `(("." name | "[" range "]")+ "=")? initializer`
    fn element(&mut self) -> Parsed<Element> {
        let mut designators = Vec::new();
        loop {
            if self.eat(Name::DOT) {
                designators.push(Designator::Member(self.identifier()?));
            } else if self.eat(Name::LBRACKET) {
                designators.push(Designator::Index(self.range()?));
                self.expect(Name::RBRACKET)?;
            } else {
                break;
            }
        }
        if !designators.is_empty() {
            self.expect(Name::ASSIGN)?;
        }
        let (start, value) = (self.at, self.initializer()?);
        Ok(Element { designators, value, tokens: self.at - start })
    }

    /// `constant ("..." constant)?`
    pub(super) fn range(&mut self) -> Parsed<Range> {
        let first = self.constant()?;
        Ok(Range { first, last: self.eat(Name::ELLIPSIS).then(|| self.constant()).transpose()? })
    }
}
