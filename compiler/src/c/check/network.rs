//! Warns of constants that the engine would not send whole.

use qvmkit_protocol::{EntityNumber, Field};

use super::Checker;
use super::tree::{Expr, ExprKind};
use crate::c::lex::Span;
use crate::c::operator::Arithmetic;
use crate::c::parse::ast::{self, Ident};
use crate::c::types::{Kind, Type};
use crate::diagnostic::Diagnostic;

const PLAYER: &str = "playerState_s";
const ENTITY: &str = "entityState_s";

/// The stock enums that mods add to: an enumerator to know each by, what it indexes or is sent in,
/// and the room there.
const ENUMS: [(&str, &str, i32); 5] = [
    ("WP_NONE", "ammo", 16),
    ("STAT_HEALTH", "stats", 16),
    ("PERS_SCORE", "persistant", 16),
    ("PW_NONE", "powerups", 16),
    ("EV_NONE", "events", 256),
];

impl Checker<'_> {
    /// Remembers a member that crosses the network, in case it is about to be assigned.
    pub(super) fn note_member(&mut self, record: &Type, member: Ident, span: Span) {
        let Kind::Record(record) = &record.kind else { return };
        if let Some(tag) = [PLAYER, ENTITY].into_iter().find(|tag| record.title.has_tag(tag)) {
            self.network_members.push((span, tag, member.name));
        }
    }

    /// `since` is how many members had been noted before `target` was checked.
    pub(super) fn warn_of_truncation(
        &mut self,
        since: usize,
        target: &ast::Expr,
        op: Option<Arithmetic>,
        value: &Expr,
    ) {
        let span = match &target.kind {
            ast::ExprKind::Index(operands) => operands[0].span,
            _ => target.span,
        };
        let noted = self.network_members.drain(since..).find(|(at, ..)| *at == span);
        let (Some((_, tag, name)), ExprKind::Int(number)) = (noted, &value.kind) else { return };
        let name = self.cx.text(name);
        let is_named = |field: &&Field| field.name().split('[').next() == Some(&name);
        let field = match (tag, &*name) {
            // The server copies a player's flags to its entity, which has more room for them.
            (ENTITY, _) | (_, "eFlags") => Field::of_entity().find(is_named),
            _ => Field::of_player().find(is_named),
        };
        let Some((field, bits)) = field.and_then(|it| Some((it, it.bits()?))) else { return };
        let (number, arrived) = (*number as i32, field.narrow(*number as i32));
        let is_spoilt = match op {
            // Both stand for no entity.
            None if (number, arrived) == (-1, EntityNumber::NONE.0) => false,
            None => arrived != number,
            Some(Arithmetic::Or | Arithmetic::Xor) => i64::from(number) >> bits != 0,
            Some(_) => false,
        };
        if is_spoilt {
            let message =
                format!("`{name}` is sent in {bits} bits, so {number} arrives as {arrived}");
            self.cx.warn(value.span, message);
        }
    }

    pub(super) fn warn_of_outgrown_enum(&mut self, enumerators: &[(Ident, i32)]) {
        let has = |wanted: &str| enumerators.iter().any(|(at, _)| self.cx.text(at.name) == wanted);
        let Some(&(_, field, room)) = ENUMS.iter().find(|(known, ..)| has(known)) else { return };
        let player = self.cx.names.intern(PLAYER.as_bytes());
        if self.tags.get(player).is_none() {
            return;
        }
        // A last name such as `WP_NUM_WEAPONS` only counts the others.
        let is_count = |ident: &Ident| {
            let name = self.cx.text(ident.name);
            name.split('_').any(|word| matches!(word, "NUM" | "MAX" | "COUNT" | "LAST"))
                && name != "STAT_MAX_HEALTH"
        };
        let counted = match enumerators {
            [others @ .., (last, _)] if is_count(last) => others,
            all => all,
        };
        if let Some((ident, value)) = counted.iter().find(|(_, value)| *value >= room) {
            let name = self.cx.text(ident.name);
            let message =
                format!("`{name}` is {value}, but `{field}` has room for 0 to {}", room - 1);
            let help =
                "the engine fixes this limit, so take the place of one that the mod does not use";
            self.cx.report(ident.span, Diagnostic::warning(message).help(help));
        }
    }
}
