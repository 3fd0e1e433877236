//! From the text of an expectation to what it claims.

use super::gauge::{Gauge, Source, Summary};
use super::names::Names;
use crate::report::Channel;
use crate::scenario::unknown;
use crate::transcript::without_colours;

/// A macro can name another, or itself.
const MOST_NESTING: u32 = 32;

#[derive(Clone)]
pub(super) struct Claim {
    pub(super) when: When,
    pub(super) test: Test,
}

/// When in its span a test has to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum When {
    AtEnd,
    NotAtEnd,
    Always,
    Ever,
    Never,
}

#[derive(Clone)]
pub(super) enum Test {
    /// A line on one of these channels holds this text, which is in lower case.
    Heard(&'static [Channel], String),
    Value(Gauge, Relation),
}

#[derive(Clone, Copy)]
pub(super) enum Relation {
    Compared(fn(f64, f64) -> bool, f64),
    /// With both ends.
    Between(f64, f64),
}

impl Relation {
    pub(super) fn holds(self, value: f64) -> bool {
        match self {
            Self::Compared(compare, other) => compare(value, other),
            Self::Between(least, most) => (least..=most).contains(&value),
        }
    }
}

type Operator = (&'static str, fn(f64, f64) -> bool);

/// None is the start of a later one.
const OPERATORS: [Operator; 7] = [
    ("==", |a, b| is_same(a, b)),
    ("!=", |a, b| !is_same(a, b)),
    ("<=", |a, b| a < b || is_same(a, b)),
    (">=", |a, b| a > b || is_same(a, b)),
    ("<", |a, b| a < b && !is_same(a, b)),
    (">", |a, b| a > b && !is_same(a, b)),
    ("&", |a, b| a as i64 & b as i64 != 0),
];

/// A module's 0.1 has fewer digits than ours.
fn is_same(value: f64, written: f64) -> bool {
    value == written || (written.fract() != 0.0 && value as f32 == written as f32)
}

const WHENS: [(&str, When); 4] = [
    ("not", When::NotAtEnd),
    ("always", When::Always),
    ("ever", When::Ever),
    ("never", When::Never),
];

const VERBS: [(&str, &[Channel]); 3] = [
    ("prints", &[Channel::Game, Channel::Cgame]),
    ("sends", &[Channel::Command]),
    ("plays", &[Channel::Sound]),
];

const SUMMARIES: [(&str, Summary); 5] = [
    ("max", Summary::Max),
    ("min", Summary::Min),
    ("change", Summary::Change),
    ("drop", Summary::Drop),
    ("rise", Summary::Rise),
];

impl Claim {
    /// `role` is of the player whose step or scene it stands in.
    pub(super) fn parse(text: &str, role: usize, names: &Names<'_>) -> Result<Self, String> {
        Parser { rest: text, role, names, depth: 0 }.whole(Parser::claim)
    }
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    rest: &'a str,
    role: usize,
    names: &'a Names<'a>,
    depth: u32,
}

impl<'a> Parser<'a> {
    fn whole<T>(mut self, rule: fn(&mut Self) -> Result<T, String>) -> Result<T, String> {
        let parsed = rule(&mut self)?;
        if self.rest.trim().is_empty() { Ok(parsed) } else { Err(self.expected("the end")) }
    }

    /// claim = [when] (verb text | gauge relation)
    fn claim(&mut self) -> Result<Claim, String> {
        let when = self.keyword(&WHENS).unwrap_or(When::AtEnd);
        let Some(channels) = self.keyword(&VERBS) else {
            return Ok(Claim { when, test: Test::Value(self.gauge()?, self.relation()?) });
        };
        let when = match when {
            When::AtEnd | When::Ever => When::Ever,
            When::NotAtEnd | When::Never => When::Never,
            When::Always => {
                return Err("`always` is for values: use `never`, or nothing".to_owned());
            }
        };
        Ok(Claim {
            when,
            test: Test::Heard(channels, without_colours(self.text()?).to_lowercase()),
        })
    }

    /// gauge = summary "(" source ")" | source
    fn gauge(&mut self) -> Result<Gauge, String> {
        let Some(summary) = self.keyword(&SUMMARIES) else {
            return Ok(Gauge::new(self.source()?, None));
        };
        self.demand("(")?;
        let source = self.source()?;
        self.demand(")").map(|()| Gauge::new(source, Some(summary)))
    }

    /// source = "count" "(" name ")" | name {"." name} ["[" number "]"]
    fn source(&mut self) -> Result<Source, String> {
        let mut path = vec![self.name()?];
        if self.eat("(") {
            if path[0] != "count" {
                let known = SUMMARIES.iter().map(|(name, _)| *name).chain(["count"]);
                return Err(unknown("function", path[0], &Vec::from_iter(known)));
            }
            let class = self.names.class(self.name()?)?;
            return self.demand(")").map(|()| Source::Count(class));
        }
        while self.eat(".") {
            path.push(self.name()?);
        }
        let index = if self.eat("[") { Some((self.number()?, self.demand("]")?).0) } else { None };
        self.names.source(self.role, &path, index)
    }

    /// relation = operator number | "in" number ".." number
    fn relation(&mut self) -> Result<Relation, String> {
        if self.keyword(&[("in", ())]).is_some() {
            let (least, (), most) = (self.number()?, self.demand("..")?, self.number()?);
            let backward = || format!("nothing is in {least}..{most}: put the lesser first");
            return (least <= most).then_some(Relation::Between(least, most)).ok_or_else(backward);
        }
        match OPERATORS.into_iter().find(|(sign, _)| self.eat(sign)) {
            Some((_, compare)) => Ok(Relation::Compared(compare, self.number()?)),
            None => Err(self.expected("one of == != < <= > >= & in")),
        }
    }

    /// number = atom {("<<" | "|") atom}
    fn number(&mut self) -> Result<f64, String> {
        let mut number = self.atom()?;
        loop {
            let whole = number as i32;
            number = match () {
                () if self.eat("<<") => whole.unbounded_shl(self.atom()? as u32).into(),
                () if self.eat("|") => (whole | self.number_within()? as i32).into(),
                () => return Ok(number),
            };
        }
    }

    /// atom = "-" atom | "(" number ")" | digits | name
    fn atom(&mut self) -> Result<f64, String> {
        if self.eat("(") {
            return Ok((self.number_within()?, self.demand(")")?).0);
        }
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        let is_digits = self.rest.trim_start().starts_with(|c: char| c.is_ascii_digit());
        Ok(sign * if is_digits { self.digits()? } else { self.constant()? })
    }

    fn number_within(&mut self) -> Result<f64, String> {
        self.depth += 1;
        let is_shallow = self.depth <= MOST_NESTING;
        let number = if is_shallow { self.number() } else { Err("it nests too deeply".to_owned()) };
        self.depth -= 1;
        number
    }

    fn digits(&mut self) -> Result<f64, String> {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(rest.len());
        let word = rest[..end].split("..").next().unwrap_or_default();
        self.rest = &rest[word.len()..];
        // C's suffixes come with the text of a macro.
        let number = match word.to_lowercase().trim_end_matches(['u', 'l']) {
            word if let Some(hex) = word.strip_prefix("0x") => {
                u32::from_str_radix(hex, 16).ok().map(|bits| bits.cast_signed().into())
            }
            word => word.trim_end_matches('f').parse().ok(),
        };
        number.ok_or_else(|| format!("`{word}` is not a number"))
    }

    fn constant(&mut self) -> Result<f64, String> {
        let name = self.name().map_err(|_| self.expected("a number"))?;
        let definition = Self { rest: self.names.definition(name)?, ..*self };
        let number = definition.whole(Self::number_within);
        number.map_err(|_| format!("`{name}` is {}, which is no plain number", definition.rest))
    }

    fn text(&mut self) -> Result<&'a str, String> {
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote));
        let quoted = quote.and_then(|quote| self.rest.rsplit_once(quote));
        let (text, rest) = quoted.ok_or_else(|| self.expected("a text in quotes"))?;
        self.rest = rest;
        Ok(text)
    }

    fn name(&mut self) -> Result<&'a str, String> {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        self.rest = &rest[end..];
        if end > 0 { Ok(&rest[..end]) } else { Err(self.expected("a name")) }
    }

    /// Takes the next name if it is one of these, unless it is used as that of a player or a class.
    fn keyword<T: Copy>(&mut self, words: &[(&str, T)]) -> Option<T> {
        let mut ahead = *self;
        let name = ahead.name().ok().filter(|_| !ahead.rest.starts_with('.'))?;
        let &(_, meaning) = words.iter().find(|(word, _)| *word == name)?;
        *self = ahead;
        Some(meaning)
    }

    fn eat(&mut self, sign: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(sign);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn demand(&mut self, sign: &str) -> Result<(), String> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what}, but the expectation ends"),
            rest => format!("expected {what} at `{rest:.40}`"),
        }
    }
}
