//! Makes random C programs that print checksums of what they compute.

mod expression;

use std::fmt::Write;

use fastrand::Rng;

/// What the programs may rely on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Only what C defines, given 32-bit `int`, signed `char` and IEEE `float`.
    Portable,
    /// q3lcc's order of evaluation, its float constants and its NaNs, but none of its bugs.
    Lcc,
}

const PRELUDE: &str = r#"
void trap_Print(const char *text);
float sin(float), cos(float), atan2(float, float), sqrt(float), floor(float), ceil(float);
void *memset(void *, int, unsigned), *memcpy(void *, const void *, unsigned);
static void test(void);
int vmMain(int command) { if (command == 0) test(); return 0; }

typedef struct { char c; short h; int i; unsigned a : 5; int b : 11; float f; int v[4]; } S;
int g0, g1, a[8], *pi = a;
unsigned u0, u1, sum;
char c0, b[8];
unsigned char uc;
short h0;
float f0, f1;
S s[2], *ps = s;

static float tame(float x) { return x > -1000 && x < 1000 ? x : 1.5f; }
static S step(S x, int n) { x.i ^= n; x.b = n; x.v[n & 3] = x.h; return x; }
static void mix(unsigned x) { sum = (sum ^ x) * 16777619u + (sum >> 15); }
static void mix_float(float x) { union { float f; unsigned u; } w; w.f = x; mix(x != x ? 1 : w.u); }
static void report(void) {
    char text[10];
    int i;
    mix(g0); mix(g1); mix(u0); mix(u1); mix(c0); mix(uc); mix(h0); mix_float(f0); mix_float(f1);
    for (i = 0; i < 8; i++) { mix(a[i]); mix(b[i]); mix(s[i & 1].v[i / 2]); }
    for (i = 0; i < 2; i++) { mix(s[i].c); mix(s[i].h); mix(s[i].i); mix(s[i].a); mix(s[i].b); mix_float(s[i].f); }
    for (i = 0; i < 8; i++) text[i] = "0123456789abcdef"[sum >> 4 * i & 15];
    text[8] = '\n';
    text[9] = 0;
    trap_Print(text);
}
"#;

const FUNCTIONS: usize = 8;
/// The functions before this one change nothing but their locals, so they may be called anywhere.
const FIRST_IMPURE: usize = 3;
/// Bounds the running time: about how many statements one call may execute.
const BUDGET: u32 = 3000;

pub fn program(seed: u64, dialect: Dialect) -> String {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        dialect,
        costs: Vec::new(),
        cost: 0,
        loops: 0,
        labels: 0,
        has_effect: false,
    };
    let mut text = PRELUDE.to_owned();
    for _ in 0..FUNCTIONS {
        text += &writer.function();
    }
    text += "static void test(void) {\n    int i;\n    for (i = 0; i < 4; i++) {\n";
    for index in 0..FUNCTIONS {
        _ = writeln!(
            text,
            "        mix(f{index}_({}, i * 77, i - 1.25f)); report();",
            writer.constant()
        );
    }
    text + "    }\n}\n"
}

struct Writer {
    rng: Rng,
    dialect: Dialect,
    /// Of the functions so far, and of the one being written.
    costs: Vec<u32>,
    cost: u32,
    /// How many loops enclose the statement being written. Each runs three times.
    loops: u32,
    labels: u32,
    /// The statement already changes `t`, which C allows only once.
    has_effect: bool,
}

impl Writer {
    fn pick(&mut self, choices: &'static str) -> &'static str {
        let choices: Vec<_> = choices.split(' ').collect();
        choices[self.rng.usize(..choices.len())]
    }

    fn is_pure(&self) -> bool {
        self.costs.len() < FIRST_IMPURE
    }

    fn function(&mut self) -> String {
        let (index, result, narrow) = (
            self.costs.len(),
            self.pick("int int unsigned char short"),
            self.pick("int char short"),
        );
        let body = self.block(3, 6);
        let returned = self.full(Self::int);
        self.costs.push(std::mem::take(&mut self.cost));
        format!(
            "static {result} f{index}_(int p, {narrow} q, float x) {{
int l0 = p, l1 = 7, t = 0, m[4], i0, i1, i2, i3; unsigned lu = q; char lc = p; float y = 0.25f;
m[0] = m[1] = p; m[2] = m[3] = q;
{body}l0 = {returned};
return l0 ^ l1 ^ t ^ lc ^ (int)lu ^ m[p & 3] ^ (int)tame(y);
}}\n"
        )
    }

    fn block(&mut self, depth: u32, most: u32) -> String {
        (0..self.rng.u32(1..=most)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn full(&mut self, kind: fn(&mut Self, u32) -> String) -> String {
        self.has_effect = false;
        kind(self, 3)
    }

    fn statement(&mut self, depth: u32) -> String {
        self.cost += 3u32.pow(self.loops);
        match self.rng.u32(if depth == 0 { 5 } else { 0 }..17) {
            0 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}",
                self.full(Self::test),
                self.block(depth - 1, 3),
                self.block(depth - 1, 2)
            ),
            1 | 2 => self.repetition(depth),
            3 => self.switch(depth),
            4 => self.jump(depth),
            5 if self.loops > 0 => {
                format!("if ({}) {};", self.full(Self::test), self.pick("break continue"))
            }
            6 | 7 => {
                let target = if self.is_pure() {
                    self.pick("x y")
                } else {
                    self.pick("x y f0 f1 ps->f s[1].f")
                };
                format!("{target} = tame({});", self.full(Self::float))
            }
            8 if !self.is_pure() => format!(
                "s[{}] = step({}, {});",
                self.pick("0 1"),
                self.pick("*ps s[1] step(s[0],p)"),
                self.full(Self::int)
            ),
            9 if !self.is_pure() => {
                format!("{} + ({} & 1);", self.pick("ps=s pi=a pi=s[1].v"), self.full(Self::int))
            }
            10 if let Some(call) = self.call(FUNCTIONS, 1) => format!("l1 = {call};"),
            11 => format!("{}{};", self.unsigned_target(), self.pick("++ --")),
            12 => format!(
                "{} {}= (unsigned){};",
                self.unsigned_target(),
                self.pick("+ - * ^ | &"),
                self.full(Self::int)
            ),
            13 if self.rng.bool() => format!("memset(m, {}, 8);", self.full(Self::int)),
            13 => format!("memcpy(m + 1, a + ({} & 3), 12);", self.full(Self::int)),
            _ => {
                self.has_effect = false;
                format!("{} {} {};", self.target(), self.pick("= = = ^="), self.int(3))
            }
        }
    }

    fn jump(&mut self, depth: u32) -> String {
        self.labels += 1;
        let label = self.labels;
        format!(
            "if ({}) goto l{label};\n{}l{label}: ;",
            self.full(Self::test),
            self.block(depth - 1, 2)
        )
    }

    fn repetition(&mut self, depth: u32) -> String {
        let i = format!("i{}", self.loops);
        self.loops += 1;
        let (body, test) = (self.block(depth - 1, 3), self.full(Self::test));
        self.loops -= 1;
        match self.rng.u32(0..3) {
            0 => format!("for ({i} = 0; {i} < 3; {i}++) {{\n{body}l0 ^= {i};\n}}"),
            1 => format!("{i} = 3; while ({i}-- && {test}) {{\n{body}}}"),
            _ => format!("{i} = 0; do {{\n{body}}} while (++{i} != 3);"),
        }
    }

    fn switch(&mut self, depth: u32) -> String {
        let mut text = format!("switch ((int){} % 16) {{\n", self.full(Self::int));
        let mut value = self.rng.i32(-16..2);
        for _ in 0..self.rng.u32(1..10) {
            value += self.pick("1 1 1 2 9").parse::<i32>().unwrap();
            text += &format!("case {value}: {}{}", self.block(0, 1), self.pick("break; break; ;"));
        }
        text + "default: " + &self.block(depth - 1, 1) + "}"
    }

    /// A call of one of the first `limit` functions, if the budget allows.
    fn call(&mut self, limit: usize, depth: u32) -> Option<String> {
        let index = self.rng.choice(0..limit.min(self.costs.len()))?;
        let cost = self.cost + self.costs[index] * 3u32.pow(self.loops);
        self.cost = Some(cost).filter(|&cost| cost < BUDGET)?;
        Some(format!(
            "(int)f{index}_({}, {}, tame({}))",
            self.int(depth),
            self.int(depth),
            self.float(depth)
        ))
    }

    fn unsigned_target(&mut self) -> &'static str {
        if self.is_pure() { "lu" } else { self.pick("lu u0 u1 uc ps->a s[0].a") }
    }

    fn target(&mut self) -> String {
        match self.rng.u32(0..if self.is_pure() { 2 } else { 7 }) {
            0 => self.pick("l0 l1 lc p q").into(),
            1 => format!("m[{} & 3]", self.int(1)),
            2 => format!("{}[{} & 7]", self.pick("a b"), self.int(1)),
            3 => format!("{}{}", self.pick("ps-> s[0]. s[1]."), self.pick("c h i b v[2]")),
            4 => self.pick("*pi pi[1]").into(),
            _ => self.pick("g0 g1 c0 h0").into(),
        }
    }
}
