//! Spellings as small numbers. Those that the compiler looks for are constants.

use std::rc::Rc;

use foldhash::HashMap;

/// The spelling of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Name(u32);

macro_rules! known_names {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($constant,)* }

        impl Name {
            $(#[allow(dead_code, reason = "some only reserve a word")]
            pub(crate) const $constant: Self = Self(Index::$constant as u32);)*
        }

        const KNOWN: &[&str] = &[$($text,)*];
    };
}

known_names! {
    EMPTY ""

    // Keywords, from `AUTO` to `VA_ARG`.
    AUTO "auto" BREAK "break" CASE "case" CHAR "char" CONST "const" CONTINUE "continue"
    DEFAULT "default" DO "do" DOUBLE "double" ELSE "else" ENUM "enum" EXTERN "extern"
    FLOAT "float" FOR "for" GOTO "goto" IF "if" INT "int" LONG "long" REGISTER "register"
    RETURN "return" SHORT "short" SIGNED "signed" SIZEOF "sizeof" STATIC "static" STRUCT "struct"
    SWITCH "switch" TYPEDEF "typedef" UNION "union" UNSIGNED "unsigned" VOID "void"
    VOLATILE "volatile" WHILE "while" ALIGNAS "_Alignas" ALIGNOF "_Alignof" ATOMIC "_Atomic"
    BOOL "_Bool" COMPLEX "_Complex" GENERIC "_Generic" NORETURN "_Noreturn"
    STATIC_ASSERT "_Static_assert" THREAD_LOCAL "_Thread_local" ASM "__asm__"
    ATTRIBUTE "__attribute__" EXTENSION "__extension__" GNU_INLINE "__inline__"
    GNU_RESTRICT "__restrict__" INT64 "__int64" TYPEOF "__typeof__" FUNC "__func__"
    VA_START "__builtin_va_start" VA_ARG "__builtin_va_arg"

    // C89 programs may use these as names, so they are keywords only where a name cannot be.
    INLINE "inline" RESTRICT "restrict" BARE_TYPEOF "typeof"

    DEFINE "define" DEFINED "defined" ELIF "elif" ENDIF "endif" ERROR "error" IFDEF "ifdef"
    IFNDEF "ifndef" INCLUDE "include" LINE "line" PRAGMA "pragma" UNDEF "undef" WARNING "warning"
    IDENT "ident" ONCE "once" PACK "pack" PUSH_MACRO "push_macro" POP_MACRO "pop_macro"
    VA_ARGS "__VA_ARGS__" FILE_MACRO "__FILE__" LINE_MACRO "__LINE__" COUNTER_MACRO "__COUNTER__"
    DATE_MACRO "__DATE__" TIME_MACRO "__TIME__" PRAGMA_OPERATOR "_Pragma"
    VM_MAIN "vmMain" MAIN "main"

    LPAREN "(" RPAREN ")" LBRACKET "[" RBRACKET "]" LBRACE "{" RBRACE "}" DOT "." ARROW "->"
    INCREMENT "++" DECREMENT "--" AMPERSAND "&" STAR "*" PLUS "+" MINUS "-" TILDE "~" BANG "!"
    SLASH "/" PERCENT "%" SHL "<<" SHR ">>" LT "<" GT ">" LE "<=" GE ">=" EQ "==" NE "!="
    CARET "^" PIPE "|" AND "&&" OR "||" QUESTION "?" COLON ":" SEMICOLON ";" ELLIPSIS "..."
    ASSIGN "=" MUL_ASSIGN "*=" DIV_ASSIGN "/=" REM_ASSIGN "%=" ADD_ASSIGN "+=" SUB_ASSIGN "-="
    SHL_ASSIGN "<<=" SHR_ASSIGN ">>=" AND_ASSIGN "&=" XOR_ASSIGN "^=" OR_ASSIGN "|="
    COMMA "," HASH "#" PASTE "##"
}

/// Other spellings of known names.
const ALIASES: &[(&str, Name)] = &[
    ("<:", Name::LBRACKET),
    (":>", Name::RBRACKET),
    ("<%", Name::LBRACE),
    ("%>", Name::RBRACE),
    ("%:", Name::HASH),
    ("%:%:", Name::PASTE),
    ("__alignof__", Name::ALIGNOF),
    ("__asm", Name::ASM),
    ("__attribute", Name::ATTRIBUTE),
    ("__FUNCTION__", Name::FUNC),
    ("__PRETTY_FUNCTION__", Name::FUNC),
    ("__inline", Name::GNU_INLINE),
    ("__restrict", Name::GNU_RESTRICT),
    ("__typeof", Name::TYPEOF),
];

impl Name {
    pub(crate) fn is_keyword(self) -> bool {
        (Self::AUTO..=Self::VA_ARG).contains(&self)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Gives each distinct spelling one [`Name`].
pub(crate) struct Names {
    spellings: Vec<Rc<[u8]>>,
    numbers: HashMap<Rc<[u8]>, Name>,
}

impl Default for Names {
    fn default() -> Self {
        let numbers = ALIASES.iter().map(|(text, name)| (text.as_bytes().into(), *name)).collect();
        let mut names = Self { spellings: Vec::new(), numbers };
        KNOWN.iter().for_each(|text| _ = names.intern(text.as_bytes()));
        names
    }
}

impl Names {
    pub(crate) fn intern(&mut self, text: &[u8]) -> Name {
        if let Some(&name) = self.numbers.get(text) {
            return name;
        }
        let (name, text) = (Name(self.spellings.len() as u32), Rc::from(text));
        self.spellings.push(Rc::clone(&text));
        self.numbers.insert(text, name);
        name
    }

    pub(crate) fn bytes(&self, name: Name) -> &[u8] {
        &self.spellings[name.index()]
    }
}
