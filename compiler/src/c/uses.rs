//! Which of a file's definitions use which, for the linker to make the module's contract of.
//!
//! One item uses another if it holds a name that the other declares. A local of the same name
//! counts too, which can only make the contract a little larger than it need be.

use std::sync::Arc;

use foldhash::HashMap;
use qvmkit_vm::contract::{Meaning, Member, Source, Term};
use qvmkit_vm::{Address, CodeAddress};

use super::check::tree::{Contents, Definition, Program};
use super::context::Context;
use super::lex::{FileId, Name, Span, Token, TokenKind};
use super::outline::Outline;
use super::types::{Kind, Type};
use crate::assembly::{Node, Provision, SymbolId, Uses};

/// `symbols` has those of the program's globals, and `outlines` an entry for each file.
pub(super) fn collect(
    cx: &Context,
    tokens: &[Token],
    program: &Program,
    symbols: &[Option<SymbolId>],
    outlines: &[Arc<Outline>],
) -> Uses {
    let mut declarers = HashMap::<Name, Vec<usize>>::default();
    let mut enums = HashMap::default();
    for (index, item) in program.items.iter().enumerate() {
        enums.extend(item.enumerators().map(|name| (name, index)));
        item.names.iter().for_each(|&name| declarers.entry(name).or_default().push(index));
    }
    let mut collector = Collector {
        cx,
        tokens,
        program,
        symbols,
        outlines,
        declarers: &declarers,
        enums,
        numbers: HashMap::default(),
        pending: Vec::new(),
    };
    for (index, item) in program.items.iter().enumerate() {
        if item.definitions.iter().any(|defined| matches!(defined, Definition::Global(_))) {
            collector.number(Entity::Item(index));
        }
    }
    let mut nodes = Vec::new();
    while let Some(&entity) = collector.pending.get(nodes.len()) {
        nodes.push(match entity {
            Entity::Item(index) => collector.item(index),
            Entity::Macro(name, file, start) => collector.macro_node(name, file, start),
        });
    }
    let source = |outline: &Arc<Outline>| Source {
        path: outline.file.name(),
        digest: outline.digest,
        switches: outline.switches,
        terms: Vec::new(),
    };
    Uses { sources: outlines.iter().map(source).collect(), nodes }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entity {
    Item(usize),
    /// With the place of its name in its `#define`.
    Macro(Name, FileId, u32),
}

struct Collector<'a> {
    cx: &'a Context,
    tokens: &'a [Token],
    program: &'a Program,
    symbols: &'a [Option<SymbolId>],
    outlines: &'a [Arc<Outline>],
    declarers: &'a HashMap<Name, Vec<usize>>,
    /// The item that declares each enumerator.
    enums: HashMap<Name, usize>,
    /// The index of each entity's node. Most of what headers declare is never asked for.
    numbers: HashMap<Entity, usize>,
    pending: Vec<Entity>,
}

impl Collector<'_> {
    fn number(&mut self, entity: Entity) -> usize {
        *self.numbers.entry(entity).or_insert_with(|| {
            self.pending.push(entity);
            self.pending.len() - 1
        })
    }

    fn item(&mut self, index: usize) -> Node {
        let Self { cx, program, declarers, .. } = *self;
        let item = &program.items[index];
        let (mut node, mut names) = (Node::default(), Vec::new());
        let (mut last, tokens) = (None, &self.tokens[item.tokens.clone()]);
        for token in tokens {
            if last.replace(token.span.expansion) != Some(token.span.expansion) {
                for (name, defined) in cx.sources.macros_behind(token.span) {
                    node.uses.push(self.number(Entity::Macro(name, defined.file, defined.start)));
                }
            }
            names.extend((token.kind == TokenKind::Identifier).then_some(token.text));
        }
        names.sort_unstable();
        names.dedup();
        for (name, items) in names.iter().filter_map(|name| declarers.get_key_value(name)) {
            match self.enums.get(name) {
                // An enum holds the names of all its enumerators, but uses none of them.
                Some(&declarer) if declarer == index => continue,
                Some(_) => node.enumerators.push(cx.text(*name).into()),
                None => {}
            }
            node.uses.extend(items.iter().map(|&index| self.number(Entity::Item(index))));
        }
        node.uses.sort_unstable();
        node.uses.dedup();
        let globals = names.iter().filter_map(|name| program.linked.get(name));
        node.imports.extend(globals.filter_map(|id| self.symbols[id.0]));
        if let [first, .., last] = tokens {
            let [first, last] = [first, last].map(|token| cx.sources.origin(token.span));
            let end = if first.file == last.file { last.end } else { u32::MAX };
            let digest = self.outlines[first.file.index()].digest_of(first.start..end);
            let provide = |definition| self.provision(definition, digest);
            node.provisions.extend(item.definitions.iter().filter_map(provide));
        }
        node
    }

    fn provision(&self, definition: &Definition, digest: u64) -> Option<Provision> {
        let member = |name, value, span, is_used| Member {
            name: self.cx.text(name).into(),
            value,
            line: self.cx.sources.line_number(span),
            is_used,
        };
        let (name, span, meaning, symbol) = match definition {
            Definition::Enum(ty, enumerators) => {
                let members = enumerators.iter();
                let members = members.map(|(at, value)| member(at.name, *value, at.span, false));
                (
                    ty.to_string(),
                    enumerators.first()?.0.span,
                    Meaning::Enum(members.collect()),
                    None,
                )
            }
            Definition::Record(ty, span) => {
                let layout = ty.layout()?;
                let members = layout.members.iter().filter_map(|each| {
                    Some(member(each.name?, each.offset.cast_signed(), *span, true))
                });
                let meaning = Meaning::Struct { size: layout.size, members: members.collect() };
                (ty.to_string(), *span, meaning, None)
            }
            Definition::Global(id) => {
                let global = &self.program.globals[id.0];
                // The linker fills the address in.
                let meaning = match &global.contents {
                    Contents::Data(data) => {
                        let (address, stride) = (Address(0), stride(&global.ty));
                        Meaning::Variable { address, size: data.size, stride }
                    }
                    _ => Meaning::Function(CodeAddress(0)),
                };
                (self.cx.text(global.name?).into(), global.span, meaning, Some(self.symbols[id.0]?))
            }
        };
        let span = self.cx.sources.origin(span);
        let term = Term { name, line: self.cx.sources.line_number(span), digest, meaning };
        Some(Provision { source: span.file.index(), symbol, term })
    }

    fn macro_node(&self, name: Name, file: FileId, start: u32) -> Node {
        let provision = self.outlines[file.index()].macro_at(start).map(|(digest, text)| {
            let line = self.cx.sources.line_number(Span { file, start, ..Span::default() });
            let meaning = text.map_or(Meaning::Macro, Meaning::Constant);
            let term = Term { name: self.cx.text(name).into(), line, digest, meaning };
            Provision { source: file.index(), symbol: None, term }
        });
        Node { provisions: provision.into_iter().collect(), ..Node::default() }
    }
}

fn stride(ty: &Type) -> Option<u32> {
    if let Kind::Array(element, _) = &ty.kind { element.size() } else { None }
}
