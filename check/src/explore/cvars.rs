//! Where a module reads its cvars, and which values would have it go another way.

use std::collections::BTreeMap;

use qvmkit_syscalls::{RegisteredCvar, Server, Side};
use qvmkit_vm::backend::{Block, Callee, Effect, Exit, Expr, Statement, Width};
use qvmkit_vm::{CodeAddress, Edge, Module};

use super::words;
use crate::Check;
use crate::contract::Listing;
use crate::regions::body;

/// A value to try, once a trial has come to the place that reads the cvar.
#[derive(Clone)]
pub(super) struct Reading {
    /// The index of that block in its function.
    pub(super) block: usize,
    pub(super) cvar: String,
    pub(super) value: String,
    /// The way out of the block that it would open, if a branch tests the cvar and nothing else.
    pub(super) opens: Option<Edge>,
}

/// The members of a `vmCvar_t` that hold the value.
#[derive(Clone, Copy)]
enum Form {
    Float,
    Integer,
    Text,
}

/// The cvars that a module has registered, by the addresses at which it reads them.
pub(super) struct Copies<'a> {
    module: &'a Module,
    members: BTreeMap<u32, (&'a RegisteredCvar, Form)>,
}

impl<'a> Copies<'a> {
    pub(super) fn new(module: &'a Module, cvars: &'a [RegisteredCvar]) -> Self {
        let members = cvars.iter().flat_map(|cvar| {
            let forms = [Form::Float, Form::Integer, Form::Text].map(|form| (cvar, form));
            cvar.addresses().map(|address| address.0).into_iter().zip(forms)
        });
        Self { module, members: members.collect() }
    }

    /// All that one function has.
    pub(super) fn readings(&self, entry: CodeAddress) -> Vec<Reading> {
        let mut readings = Vec::new();
        let blocks = body(self.module, entry).into_iter().flat_map(|body| &body.blocks);
        for (index, block) in blocks.enumerate() {
            let operands = block.statements.iter().flat_map(|each| each.effect.operands());
            let constants = constants(operands.chain(block.exit.operands()));
            for address in &constants {
                let Some(&(cvar, form)) = self.members.get(address) else { continue };
                let values = match form {
                    Form::Text => self.words(&constants),
                    _ if let Some((value, edge)) = other_way(block, *address, form, cvar) => {
                        vec![(value, Some(edge))]
                    }
                    _ => guesses(cvar).into_iter().map(|value| (value, None)).collect(),
                };
                readings.extend(values.into_iter().filter(|(value, _)| *value != cvar.text).map(
                    |(value, opens)| Reading {
                        block: index,
                        cvar: cvar.name.clone(),
                        value,
                        opens,
                    },
                ));
            }
        }
        readings
    }

    /// The strings that a block may compare a text with.
    fn words(&self, constants: &[u32]) -> Vec<(String, Option<Edge>)> {
        let strings = constants.iter().filter_map(|&address| Listing(self.module).string(address));
        let words = strings.filter_map(words::word).filter(|word| !word.contains(' '));
        words.map(|word| (word.to_owned(), None)).collect()
    }
}

/// The readings of a function of the game's that asks the engine for a cvar each time.
pub(super) fn asked_for(server: &Server, entry: CodeAddress) -> Vec<Reading> {
    let is_asking = |statement: &Statement| match statement.effect {
        Effect::Call { callee: Callee::Trap(number), .. } => {
            Side::Game.trap_name(number) == Some("trap_Cvar_VariableIntegerValue")
        }
        _ => false,
    };
    let reading = |block, passing: &Statement| {
        let Effect::Store { value: Expr::Const(address), .. } = passing.effect else { return None };
        let cvar = words::word(Listing(server.module()).string(address)?)?.to_owned();
        let value = another_value(&server.cvar(&cvar).unwrap_or("0".to_owned()))?;
        Some(Reading { block, cvar, value, opens: None })
    };
    let blocks = body(server.module(), entry).into_iter().flat_map(|body| &body.blocks).enumerate();
    let pairs = blocks
        .flat_map(|(index, block)| block.statements.array_windows().map(move |two| (index, two)));
    let asking = pairs.filter(|(_, [_, call])| is_asking(call));
    asking.filter_map(|(index, [passing, _])| reading(index, passing)).collect()
}

/// Whether a search may change it: the user has not set it, and it does not call for bots.
pub(super) fn is_free(check: &Check, cvar: &str) -> bool {
    let given = check.setup.cvars(Side::Game).iter().map(|(name, _)| name.as_str());
    !given.chain(["bot_enable"]).any(|name| name.eq_ignore_ascii_case(cvar))
}

/// For a cvar that is copied or computed with, so that no branch tells its values.
fn guesses(cvar: &RegisteredCvar) -> Vec<String> {
    const FLAGS: u32 = 20;
    match cvar.text.parse::<u32>() {
        Ok(now) if cvar.name.to_lowercase().ends_with("flags") => {
            (0..FLAGS).map(|bit| (now ^ (1 << bit)).to_string()).collect()
        }
        _ => Vec::from_iter(another_value(&cvar.text)),
    }
}

/// A switch is thrown, and an amount is made less. Other text has no obvious other value.
pub(super) fn another_value(text: &str) -> Option<String> {
    Some(match text.parse::<f64>().ok()? {
        0.0 => "1".to_owned(),
        1.0 => "0".to_owned(),
        amount if amount.fract() == 0.0 => (amount * 0.75).trunc().to_string(),
        amount => (amount / 2.0).to_string(),
    })
}

fn constants<'a>(operands: impl Iterator<Item = &'a Expr>) -> Vec<u32> {
    let mut constants = Vec::new();
    for operand in operands {
        operand.walk(&mut |part| {
            if let Expr::Const(bits) = *part {
                constants.push(bits);
            }
        });
    }
    constants
}

/// A value with which the block's branch goes the way that it does not go now, and that way.
fn other_way(
    block: &Block,
    address: u32,
    form: Form,
    cvar: &RegisteredCvar,
) -> Option<(String, Edge)> {
    let Exit::Branch { condition, a, b, .. } = &block.exit else { return None };
    let is_taken = |number: f64| {
        let bits = match form {
            Form::Float => (number as f32).to_bits(),
            _ => (number as i32).cast_unsigned(),
        };
        Some(condition.holds(evaluate(a, address, bits)?, evaluate(b, address, bits)?))
    };
    let now = is_taken(cvar.text.parse().unwrap_or(0.0))?;
    let number = |bits: u32| match condition.is_float() {
        true => f64::from(f32::from_bits(bits)),
        false => f64::from(bits.cast_signed()),
    };
    let constants = constants([a, b].into_iter()).into_iter().filter(|&bits| bits != address);
    let near = constants.map(number).flat_map(|limit| [limit, limit + 1.0, limit - 1.0]);
    // Nobody runs a server with a negative setting, though games do test for one.
    let mut candidates = near.chain([0.0, 1.0]).filter(|value| (0.0..2e9).contains(value));
    let value = candidates.find(|&value| is_taken(value) == Some(!now))?;
    let text = if value.fract() == 0.0 { value.to_string() } else { (value as f32).to_string() };
    Some((text, Edge::out_of(block.exit_at, !now)))
}

/// If it depends on nothing but the word at `address`.
fn evaluate(expr: &Expr, address: u32, word: u32) -> Option<u32> {
    let of = |operand| evaluate(operand, address, word);
    match expr {
        Expr::Const(bits) => Some(*bits),
        Expr::Load(Width::Word, from) => (**from == Expr::Const(address)).then_some(word),
        Expr::Unary(op, operand) => Some(op.apply(of(operand)?)),
        Expr::Binary(op, operands) => Some(op.apply(of(&operands[0])?, of(&operands[1])?)),
        Expr::Load(..) | Expr::Local(_) | Expr::Temp(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_another_value_and_a_text_has_none() {
        let others = ["0", "1", "2", "800", "0.5", "red"].map(another_value);
        let expected = [Some("1"), Some("0"), Some("1"), Some("600"), Some("0.25"), None];
        assert_eq!(others.each_ref().map(Option::as_deref), expected);
    }
}
