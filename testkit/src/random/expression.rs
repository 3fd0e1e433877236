//! The expressions of the random programs.

use super::{Dialect, FIRST_IMPURE, FUNCTIONS, Writer};

const INTEGERS: &str =
    "l0 l1 lc p q m[1] g0 g1 c0 uc h0 a[3] b[2] *pi ps->i ps->b s[1].h (int)s[0].a (int)u0 (int)lu";

impl Writer {
    pub(super) fn constant(&mut self) -> String {
        match self.rng.u32(0..4) {
            0 => self
                .pick("0 1 2 4 127 128 255 256 32767 65536 2147483647 (-2147483647-1) (-1)")
                .into(),
            1 => format!("({})", self.rng.i32(-i32::MAX..)),
            _ => format!("({})", self.rng.i32(-20..40)),
        }
    }

    /// An expression of type `int`, or narrower.
    pub(super) fn int(&mut self, depth: u32) -> String {
        let (is_lcc, Some(below)) = (self.dialect == Dialect::Lcc, depth.checked_sub(1)) else {
            return match self.rng.u32(0..4) {
                0 => self.constant(),
                _ => self.pick(INTEGERS).into(),
            };
        };
        match self.rng.u32(0..18) {
            kind @ 0..=8 => self.arithmetic(kind, below),
            9 if !is_lcc => format!("(unsigned {}){}", self.pick("char short"), self.int(below)),
            10 => format!("({} ? {} : {})", self.test(below), self.int(below), self.int(below)),
            11 => self.test(below),
            12 => format!("(int)tame({})", self.float(below)),
            13 => {
                format!("{}[({} & 3) + {}]", self.pick("a b"), self.int(below), self.pick("0 1 4"))
            }
            14 if let Some(call) =
                self.call(if is_lcc { FUNCTIONS } else { FIRST_IMPURE }, below.min(1)) =>
            {
                call
            }
            15 if is_lcc => {
                format!("({}{})", self.pick("g0 l0 p g1 c0"), self.pick("++ -- =5 +=l1"))
            }
            15 if !std::mem::replace(&mut self.has_effect, true) => {
                format!("(t ^= {}, {})", self.int(below), self.pick("t t^p ~t"))
            }
            16 => format!("(~{})", self.int(below)),
            _ => self.int(0),
        }
    }

    /// An operation on integers that cannot overflow or trap.
    fn arithmetic(&mut self, kind: u32, depth: u32) -> String {
        match kind {
            0..=2 => format!(
                "(int)((unsigned){} {} {})",
                self.int(depth),
                self.pick("+ - *"),
                self.int(depth)
            ),
            3 | 4 => format!("({} {} {})", self.int(depth), self.pick("& | ^"), self.int(depth)),
            5 => format!(
                "(int)(({}){} {} (({} & 255) + 2))",
                self.pick("int unsigned"),
                self.int(depth),
                self.pick("/ %"),
                self.int(depth)
            ),
            6 => format!(
                "(int)(({}){} {} {})",
                self.pick("int unsigned"),
                self.int(depth),
                self.pick("/ %"),
                self.pick("1 2 8 10 -3")
            ),
            7 => format!(
                "(int)({} ({} & 31))",
                self.pick("(unsigned)p<< (unsigned)g0>> l0>> lu<<"),
                self.int(depth)
            ),
            _ => format!(
                "((short){} {} (char){})",
                self.int(depth),
                self.pick("+ - *"),
                self.int(depth)
            ),
        }
    }

    pub(super) fn test(&mut self, depth: u32) -> String {
        let (below, op) = (depth.saturating_sub(1), self.pick("< <= > >= == !="));
        match self.rng.u32(if depth == 0 { 2 } else { 0 }..7) {
            0 | 1 => format!(
                "({}{} {} {})",
                self.pick("! !! !"),
                self.test(below),
                self.pick("&& ||"),
                self.int(below)
            ),
            2 | 3 => format!("({} {op} {})", self.float(below), self.float(below)),
            4 => format!("((unsigned){} {op} {})", self.int(below), self.int(below)),
            _ => format!("({} {op} {})", self.int(below), self.int(below)),
        }
    }

    /// Compilers fold float constants in different widths, so a portable constant stands only
    /// beside a variable.
    pub(super) fn float(&mut self, depth: u32) -> String {
        let (is_lcc, variable) = (self.dialect == Dialect::Lcc, self.pick("x y f0 f1 ps->f"));
        let constant = self.pick("0.1f 3 0.5f 7.3f 100");
        let Some(below) = depth.checked_sub(1) else {
            return if is_lcc && self.rng.bool() {
                self.pick("0.1 0.7f 16777217.0 1e-3f (x/(y-y))")
            } else {
                variable
            }
            .into();
        };
        match self.rng.u32(0..11) {
            0..=2 => {
                format!("({} {} {})", self.float(below), self.pick("+ - *"), self.float(below))
            }
            3 => format!("({} / ({variable} * {variable} + 1))", self.float(below)),
            4 => format!("({} {} {constant})", self.float(below), self.pick("+ - * /")),
            5 if is_lcc => format!("({variable} + (unsigned){})", self.int(below)),
            5 => format!("({variable} + {} % 1000)", self.int(below)),
            6 => format!("({} ? {variable} : -{})", self.test(below), self.float(below)),
            7 => format!("{}(tame({}))", self.pick("sin cos floor ceil"), self.float(below)),
            8 => format!("atan2(tame({}), {variable} * {variable} + 1)", self.float(below)),
            9 => format!("sqrt({variable} * {variable} + {constant})"),
            _ => variable.into(),
        }
    }
}
