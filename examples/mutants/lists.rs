//! Finds the enums, structs and tables that a C file defines outside its functions.

use std::ops::Range;

use regex::bytes::Match;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Enum,
    Struct,
    Table,
}

pub(crate) struct List {
    pub(crate) shape: Shape,
    /// The bytes of each enumerator, member or row.
    pub(crate) elements: Vec<Range<usize>>,
}

impl List {
    pub(crate) fn holds(&self, byte: usize) -> bool {
        self.elements.iter().any(|element| element.contains(&byte))
    }
}

/// `tokens` has no comments and no `#if`s.
pub(crate) fn lists(tokens: &[Match<'_>]) -> Vec<List> {
    let (mut lists, mut depth) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        if depth == 0
            && token.as_bytes() == b"{"
            && let Some(shape) = shape_after(&tokens[..index])
        {
            lists.push(List { shape, elements: elements(&tokens[index + 1..], shape) });
        }
        depth += nesting(token);
    }
    lists
}

fn shape_after(tokens: &[Match<'_>]) -> Option<Shape> {
    tokens.iter().rev().take(2).find_map(|token| match token.as_bytes() {
        b"enum" => Some(Shape::Enum),
        b"struct" => Some(Shape::Struct),
        b"=" => Some(Shape::Table),
        _ => None,
    })
}

fn elements(tokens: &[Match<'_>], shape: Shape) -> Vec<Range<usize>> {
    let separator = if shape == Shape::Struct { b";" } else { b"," };
    let (mut elements, mut current, mut depth) = (Vec::new(), None::<Range<usize>>, 0);
    for token in tokens {
        depth += nesting(token);
        if depth < 0 {
            break;
        } else if depth == 0 && token.as_bytes() == separator {
            elements.extend(current.take());
        } else {
            current.get_or_insert(token.range()).end = token.end();
        }
    }
    elements.extend(current);
    elements
}

fn nesting(token: &Match<'_>) -> i32 {
    match token.as_bytes() {
        b"{" | b"(" => 1,
        b"}" | b")" => -1,
        _ => 0,
    }
}
