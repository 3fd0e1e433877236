//! Initialisers, as constants and as stores made at run time.

mod cursor;
mod values;

use foldhash::HashMap;

use self::cursor::Level;
use self::values::{Part, Values};
use crate::c::check::tree::{
    Assignment, Contents, Expr, ExprKind, Global, GlobalId, Linkage, Variable, Word,
};
use crate::c::check::{Checked, Checker};
use crate::c::context::Reported;
use crate::c::lex::{Span, Token};
use crate::c::parse::ast::{self, Element, Initializer};
use crate::c::types::{Kind, Type, WORD};
use crate::limits;

/// The object being initialised.
#[derive(Default)]
struct Target {
    values: Values,
    is_static: bool,
    /// The member chosen for each union, by its offset and its depth in the object.
    chosen: HashMap<(u32, u32), u32>,
}

impl Checker<'_> {
    pub(super) fn initialize_global(
        &mut self,
        id: GlobalId,
        initializer: &Initializer,
    ) -> Checked<()> {
        // Compound literals within it must last as long as it does.
        let outer = std::mem::replace(&mut self.in_static_initializer, true);
        let ty = self.global(id).ty.clone();
        let initialized = self.initialize(ty, initializer, true);
        self.in_static_initializer = outer;
        let (ty, mut values) = initialized?;
        values.data.size = values.data.size.max(ty.size().unwrap_or(0));
        let global = self.global(id);
        (global.ty, global.contents) = (ty, Contents::Data(values.data));
        Ok(())
    }

    /// The completed type of a local, and the assignments that initialise it.
    pub(super) fn initialize_local(
        &mut self,
        local: usize,
        ty: Type,
        initializer: &Initializer,
        span: Span,
    ) -> Checked<(Type, Vec<Expr>)> {
        let (ty, mut values) = self.initialize(ty, initializer, false)?;
        let size = ty.size().unwrap_or(0);
        if values.data.size > size || values.is_behind_stores(size) {
            let message = "only a static object can initialise an array without a length";
            return self.fail(initializer.span(), message);
        }
        self.body().locals[local].size = size;
        if !values.stores_cover(size) {
            let id = self.add_global(None, Linkage::None, ty.clone(), span);
            values.data.size = size;
            self.global(id).contents = Contents::Data(std::mem::take(&mut values.data));
            let whole = Part { ty: ty.clone(), offset: 0, bits: None };
            values.stores.insert(0, (whole, self.global_place(id, span)));
        }
        let assignments = values.stores.into_iter().map(|(Part { offset, bits, .. }, value)| {
            let (address, span) =
                (Expr::variable_address(Variable::Local(local), span).offset(offset), value.span);
            Expr::assignment(Assignment { address, bits, value, postfix: false }, span)
        });
        Ok((ty, assignments.collect()))
    }

    fn initialize(
        &mut self,
        ty: Type,
        initializer: &Initializer,
        is_static: bool,
    ) -> Checked<(Type, Values)> {
        let span = initializer.span();
        if !ty.is_unsized_array() {
            self.size_of(&ty, span, "an initialised object")?;
        }
        let mut target = Target { is_static, ..Target::default() };
        // A local scalar is simply assigned, and its constants follow the rules of code.
        target.values.only_stores = !is_static && ty.is_scalar();
        let length =
            self.fill(&mut target, &Part { ty: ty.clone(), offset: 0, bits: None }, initializer)?;
        let ty = match &ty.kind {
            Kind::Array(element, None) => self.array_of((**element).clone(), Some(length), span)?,
            _ => ty,
        };
        Ok((ty, target.values))
    }

    /// Initialises all of `part`, and returns how many elements that took.
    fn fill(
        &mut self,
        target: &mut Target,
        part: &Part,
        initializer: &Initializer,
    ) -> Checked<u32> {
        let (elements, span) = match initializer {
            Initializer::Expr(expr) if let Some(tokens) = string_for(part, expr) => {
                return self.fill_text(target, part, tokens, expr.span);
            }
            Initializer::Expr(expr) if matches!(part.ty.kind, Kind::Array(..)) => {
                let message = format!("`{}` is initialised by a list in braces", part.ty);
                return self.fail(expr.span, message);
            }
            Initializer::Expr(expr) => {
                let value = self.value(expr)?;
                return self.put(target, part, value).map(|()| 1);
            }
            Initializer::List(elements, span) => (elements, *span),
        };
        let is_text = |element: &Element| match &element.value {
            Initializer::Expr(expr) => string_for(part, expr).is_some(),
            Initializer::List(..) => false,
        };
        match &elements[..] {
            [only] if only.designators.is_empty() && (part.ty.is_scalar() || is_text(only)) => {
                self.fill(target, part, &only.value)
            }
            [] if part.ty.is_scalar() => {
                self.put(target, part, Expr::int(0, Type::INT, span)).map(|()| 1)
            }
            _ if part.ty.is_scalar() => {
                self.fail(span, format!("`{}` takes a single value", part.ty))
            }
            _ => {
                self.spend_on_data(target.values.clear(part.bytes()), span)?;
                self.fill_list(target, part, elements)
            }
        }
    }

    fn fill_text(
        &mut self,
        target: &mut Target,
        part: &Part,
        tokens: &[Token],
        span: Span,
    ) -> Checked<u32> {
        let mut text = self.text(tokens);
        let (unit, room) = (text.element.size(), part.ty.size().unwrap_or(u32::MAX));
        if !matches!(&part.ty.kind, Kind::Array(element, _) if element.size() == Some(unit)) {
            return self.fail(span, format!("this string cannot initialise `{}`", part.ty));
        }
        let length = text.bytes.len() as u32 / unit;
        if (length - 1) * unit > room {
            let message =
                format!("this string of {} characters does not fit `{}`", length - 1, part.ty);
            return self.fail(span, message);
        }
        text.bytes.truncate(room as usize);
        self.spend_on_data(target.values.clear(part.bytes()), span)?;
        target.values.data.set_bytes(part.offset, &text.bytes);
        Ok(length)
    }

    fn fill_list(
        &mut self,
        target: &mut Target,
        aggregate: &Part,
        elements: &[Element],
    ) -> Checked<u32> {
        let (mut path, mut length) = (vec![Level::new(aggregate.clone())], 0);
        for element in elements {
            let (span, stores) = (element.value.span(), target.values.stores.len());
            let repeats = self.seek(&mut path, &element.designators, span)?;
            let depth = path.len();
            for repeat in 0..=repeats {
                if repeat > 0 {
                    path.truncate(depth);
                    path[depth - 1].advance();
                }
                self.spend_on_data(if repeat > 0 { element.tokens } else { 1 }, span)?;
                self.fill_element(target, &mut path, &element.value)?;
                if repeats > 0 && target.values.stores.len() > stores {
                    return self.fail(span, "the value for a range of elements must be constant");
                }
            }
            length = length.max(path[0].index.saturating_add(1));
            path.last_mut().into_iter().for_each(Level::advance);
        }
        Ok(length)
    }

    /// Initialises the part at the cursor or, if its braces were left out, the first part within.
    fn fill_element(
        &mut self,
        target: &mut Target,
        path: &mut Vec<Level>,
        initializer: &Initializer,
    ) -> Checked<()> {
        let (span, mut value) = (initializer.span(), None::<Expr>);
        for depth in 0.. {
            let level = &path[depth];
            let Some(part) = level.part() else {
                return Err(self.too_many(&level.aggregate.ty, span));
            };
            self.limit_size(part.offset, span)?;
            self.choose(target, level, span)?;
            if depth + 1 < path.len() {
                continue;
            }
            let expr = match initializer {
                Initializer::Expr(expr) if string_for(&part, expr).is_none() => expr,
                _ => return self.fill(target, &part, initializer).map(drop),
            };
            let checked = value.take().map_or_else(|| self.value(expr), Ok)?;
            if part.ty.is_scalar() || (part.ty.is_record() && part.ty.is_like(&checked.ty)) {
                return self.put(target, &part, checked);
            }
            value = Some(checked);
            path.push(Level::new(part));
        }
        Ok(())
    }

    fn too_many(&mut self, ty: &Type, span: Span) -> Reported {
        match ty.layout() {
            Some(layout) if layout.is_flawed => Reported,
            _ => self.cx.error(span, format!("too many values for `{ty}`")),
        }
    }

    /// Choosing another member of a union discards what the last one was given.
    fn choose(&mut self, target: &mut Target, level: &Level, span: Span) -> Checked<()> {
        let Some(layout) = level.aggregate.ty.layout().filter(|layout| layout.is_union) else {
            return Ok(());
        };
        match target.chosen.insert((level.aggregate.offset, layout.depth), level.index) {
            Some(before) if before != level.index => {
                self.spend_on_data(target.values.clear(level.aggregate.bytes()), span)
            }
            _ => Ok(()),
        }
    }

    fn put(&mut self, target: &mut Target, part: &Part, value: Expr) -> Checked<()> {
        let value = self.coerce(value, &part.ty)?;
        let values = &mut target.values;
        let may_be_data = !values.only_stores && !values.is_behind_stores(part.offset);
        let word = value.constant().filter(|word| {
            may_be_data && part.ty.is_scalar() && (word.base.is_none() || part.bits.is_none())
        });
        if let Some(word) = word {
            values.data.set_scalar(part, word);
        } else if let (true, ExprKind::Int(wide)) = (may_be_data && part.ty.is_wide(), &value.kind)
        {
            values.data.set_bytes(part.offset, &wide.to_le_bytes());
        } else if !target.is_static {
            values.store(part.clone(), value);
        } else if let Some(words) = self.literal_words(&value) {
            self.spend_on_data(words.len() + values.clear(part.bytes()), value.span)?;
            let moved = words.into_iter().map(|(offset, word)| (part.offset + offset, word));
            values.data.words.extend(moved);
        } else {
            return self.fail(value.span, "an object with static storage needs a constant here");
        }
        Ok(())
    }

    /// The contents of a record that is a compound literal at file scope.
    fn literal_words(&self, value: &Expr) -> Option<Vec<(u32, Word)>> {
        let ExprKind::Place(address, _) = &value.kind else { return None };
        let ExprKind::GlobalAddress(id) = address.kind else { return None };
        match &self.program.globals[id.0] {
            Global { name: None, contents: Contents::Data(data), .. } if value.ty.is_record() => {
                let size = value.ty.size()?.next_multiple_of(WORD);
                Some(data.words.range(..size).map(|(&offset, &word)| (offset, word)).collect())
            }
            _ => None,
        }
    }

    /// Accounts for work on data, which ranges and macros can make far larger than its source.
    pub(super) fn spend_on_data(&mut self, steps: usize, span: Span) -> Checked<()> {
        let was_spent = self.initializer_steps > limits::DATA_STEPS;
        self.initializer_steps += steps;
        match self.initializer_steps > limits::DATA_STEPS {
            true if was_spent => Err(Reported),
            true => {
                self.fail(span, format!("the file initialises over {} values", limits::DATA_STEPS))
            }
            false => Ok(()),
        }
    }
}

/// The literal that `expr` is, if `part` is an array that a string can initialise.
fn string_for<'a>(part: &Part, expr: &'a ast::Expr) -> Option<&'a [Token]> {
    match (&part.ty.kind, &expr.kind) {
        (Kind::Array(element, _), ast::ExprKind::String(tokens)) if element.is_integer() => {
            Some(tokens)
        }
        _ => None,
    }
}
