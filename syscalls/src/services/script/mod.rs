//! The `trap_PC_*` traps, which read menus and other scripts through a C-like preprocessor.
//!
//! A script is read whole when it is opened. At a mistake in it the tokens end, which is how the
//! engine tells a module of one.

mod expression;
mod lexer;
mod macros;
mod preprocess;

use std::collections::VecDeque;
use std::sync::Arc;

use qvmkit_vm::{Address, Memory};

use self::lexer::{Kind, Lexer, MAX_TEXT, Token};
use self::macros::Macros;
use self::preprocess::Preprocessor;
use super::handles::Handles;
use super::open_files::OpenFiles;
use crate::abi::ScriptToken;
use crate::error::{Misuse, Stop};
use crate::limits;
use crate::text::{copy_text, lossy};
use crate::traps::{Bytes, Ptr};

/// Why a script is read no further.
enum Halt {
    Mistake,
    Stop(Stop),
}

impl<T: Into<Stop>> From<T> for Halt {
    fn from(stop: T) -> Self {
        Self::Stop(stop.into())
    }
}

impl Halt {
    /// Whether all went well. Only a limit or an unreadable file stops the module.
    fn settle(result: Result<bool, Self>, after_mistake: bool) -> Result<bool, Stop> {
        result.or_else(|halt| match halt {
            Self::Mistake => Ok(after_mistake),
            Self::Stop(stop) => Err(stop),
        })
    }
}

#[derive(Clone)]
struct Script {
    tokens: VecDeque<Token>,
    /// The file and line of the token that was read last.
    place: (Arc<str>, i32),
    cost: usize,
}

impl Script {
    /// Strings that follow each other are one.
    fn next(&mut self) -> Option<Token> {
        let mut token = self.tokens.pop_front()?;
        while token.kind == Kind::String
            && let Some(more) = self.tokens.pop_front_if(|next| next.kind == Kind::String)
        {
            token.text = token.text.iter().chain(&*more.text).copied().take(MAX_TEXT).collect();
        }
        self.place = (token.file.clone(), token.line);
        Some(token)
    }
}

#[derive(Clone)]
pub(super) struct Scripts {
    globals: Macros,
    open: Handles<Script>,
}

impl Scripts {
    pub(super) fn new() -> Self {
        Self {
            globals: Macros::default(),
            open: Handles::new("script handle", &limits::OPEN_SCRIPTS),
        }
    }

    /// Defines a macro for every script that is opened from now on.
    pub(super) fn define(&mut self, definition: &[u8]) -> Result<bool, Stop> {
        let tokens: Vec<Token> =
            Lexer::new(definition, "").take(limits::SCRIPT_TOKENS.most + 1).collect();
        Halt::settle(self.globals.define(&tokens).map(|()| true), false)
    }

    /// Returns a handle, or 0 if there is no such file.
    pub(super) fn load(&mut self, name: &[u8], files: &OpenFiles) -> Result<i32, Stop> {
        let mut reader = Preprocessor::new(files, self.globals.clone());
        if !Halt::settle(reader.include(name, 0), true)? {
            return Ok(0);
        }
        let cost = reader.macros.spent();
        limits::SCRIPT_TOKENS
            .check(cost + self.open.iter().map(|script| script.cost).sum::<usize>())?;
        Ok(self.open.insert(Script {
            tokens: reader.out.into(),
            place: (lossy(name).into(), 1),
            cost,
        })?)
    }

    pub(super) fn free(&mut self, handle: i32) -> Result<bool, Misuse> {
        Ok(self.open.remove(handle)?.is_some())
    }

    pub(super) fn read(
        &mut self,
        handle: i32,
        memory: &mut Memory,
        out: Ptr<ScriptToken>,
    ) -> Result<bool, Misuse> {
        let token = self.open.get_mut(handle)?.and_then(Script::next);
        out.write(
            memory,
            &token.as_ref().map_or_else(bytemuck::Zeroable::zeroed, Token::for_module),
        );
        Ok(token.is_some())
    }

    pub(super) fn place(
        &mut self,
        handle: i32,
        memory: &mut Memory,
        name: Address,
        line: Ptr<i32>,
    ) -> Result<bool, Misuse> {
        /// The trap is told no size, and modules allow at least this.
        const NAME_ROOM: usize = 64;
        let Some(Script { place, .. }) = self.open.get_mut(handle)? else { return Ok(false) };
        let name = Bytes::new(memory, name, NAME_ROOM.min(place.0.len() + 1));
        copy_text(
            name.map_err(|bad| Misuse::Argument("name", bad))?.get_mut(memory),
            place.0.as_bytes(),
        );
        line.write(memory, &place.1);
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Setup;

    /// The tokens of the first of these files.
    fn tokens(texts: &[(&str, &str)]) -> Result<Vec<Token>, Stop> {
        let mut files = OpenFiles::new(&Setup::default());
        for (name, text) in texts {
            let (handle, _) = files.open(name.as_bytes(), 1)?;
            files.write(handle, text.as_bytes())?;
        }
        let mut scripts = Scripts::new();
        assert!(scripts.define(b"GLOBAL 7")?);
        let handle = scripts.load(texts[0].0.as_bytes(), &files)?;
        let script = scripts.open.get_mut(handle)?.unwrap();
        Ok(std::iter::from_fn(|| script.next()).collect())
    }

    fn spelled(text: &str) -> String {
        let tokens =
            tokens(&[("main", text), ("ui/defs.h", "#define WIDE 640\nincluded")]).unwrap();
        tokens.iter().map(|token| lossy(&token.text)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn directives_and_macros_work_as_in_c() {
        let cases = [
            ("#include \"UI/defs.h\"\nrect WIDE GLOBAL // note", "included rect 640 7"),
            ("#define ADD(a, b) a + b\nADD(ADD(1, 2), (3, 4))", "1 + 2 + ( 3 , 4 )"),
            ("#define A (x) \\\n y A\nA", "( x ) y A"),
            ("#define N(a, b) a ## b #a\nN(big, 1)", "big1 big"),
            (
                "#ifdef NO\n#if 1\na\n#endif\n#elif GLOBAL > 6 && !defined(NO)\nb\n#else\nc\n#endif",
                "b",
            ),
            ("#undef GLOBAL\n#ifndef GLOBAL\nGLOBAL\n#endif", "GLOBAL"),
            ("$evalint(GLOBAL / 2 - 5) $evalfloat(1 ? GLOBAL / 2 : 0)", "- 2 3.50"),
            ("\"a\\n\" /* c */ \"b\" 'c'", "a\nb 'c'"),
            ("before\n#include \"missing\"\nafter", "before"),
            ("before \"open", "before"),
        ];
        for (text, expected) in cases {
            assert_eq!(spelled(text), expected, "{text}");
        }
    }

    #[test]
    fn tokens_carry_their_kind_value_and_line() {
        let described = |token: &Token| {
            let ScriptToken { kind, detail, integer, value, .. } = token.for_module();
            (token.line, kind, detail, integer, value)
        };
        let tokens = tokens(&[("main", "name {\n.5 0x1F\n017 12ul")]).unwrap();
        let expected = [
            (1, 4, 4, 0, 0.0),
            (1, 5, 46, 0, 0.0),
            (2, 3, 0x808, 0, 0.5),
            (2, 3, 0x1100, 31, 31.0),
            (3, 3, 0x1200, 15, 15.0),
            (3, 3, 0x7008, 12, 12.0),
        ];
        assert_eq!(tokens.iter().map(described).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn scripts_that_explode_are_stopped() {
        let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
        let nested = format!("{}1{}", "$evalint(".repeat(1000), ")".repeat(1000));
        for text in ["#include \"main\"", &(doubling + "M40"), &nested] {
            assert!(matches!(tokens(&[("main", text)]), Err(Stop::Misuse(Misuse::Over(_)))));
        }
    }
}
