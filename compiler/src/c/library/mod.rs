//! Our C library. It is compiled for each module that needs it, and gives only what that module
//! uses and does not define. Where the module has a function of its own, the library calls that.

use std::sync::{Arc, LazyLock};

use super::check::tree::{Contents, Linkage};
use super::{FrontEnd, Options, Translated, check, generate, parse};
use crate::assembly::{Assembly, Uses};
use crate::source::SourceFile;

/// The only macro of the module's that the library sees.
const HEAP_SIZE: &str = "QVM_HEAP_SIZE";

static SOURCE: LazyLock<Arc<SourceFile>> = LazyLock::new(|| {
    let text = concat!(
        include_str!("ctype.c"),
        include_str!("format.c"),
        include_str!("heap.c"),
        include_str!("int64.c"),
        include_str!("math.c"),
        include_str!("stdlib.c"),
        include_str!("string.c"),
    );
    SourceFile::new("<library>", text.as_bytes()).into()
});

impl FrontEnd<'_> {
    /// The functions that are `wanted`, and all that they need which is not `defined`.
    pub(crate) fn library(
        &self,
        options: &Options,
        wanted: impl Fn(&str) -> bool,
        defined: impl Fn(&str) -> bool,
    ) -> Translated<Assembly> {
        self.translate(&SOURCE, &options.with_only_macro(HEAP_SIZE), |cx, mut tokens| {
            let syntax = parse::parse(cx, &mut tokens)?;
            let mut program = check::check(cx, syntax)?;
            for global in &mut program.globals {
                let Some(name) = global.name.map(|name| cx.text(name)) else { continue };
                match global.linkage {
                    _ if matches!(global.contents, Contents::Absent) => {}
                    Linkage::None => {}
                    Linkage::External if defined(&name) => global.contents = Contents::Absent,
                    Linkage::External if wanted(&name) => {}
                    _ => (global.linkage, global.is_inline) = (Linkage::Internal, true),
                }
            }
            let (assembly, _) = generate::generate(cx, &program)?;
            Ok(Assembly { uses: Some(Uses::default()), ..assembly })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{Loader, MemoryFiles};

    #[test]
    fn it_draws_no_warning_and_defines_all_that_its_headers_declare() {
        let files = MemoryFiles::new();
        let front_end = FrontEnd::new(Loader::new(&files));
        let library = front_end.library(&Options::new(), |_| true, |_| false);
        assert_eq!(library.diagnostics.to_string(), "");
        let mut absent = Vec::new();
        front_end.translate(&SOURCE, &Options::new(), |cx, mut tokens| {
            let syntax = parse::parse(cx, &mut tokens)?;
            let globals = check::check(cx, syntax)?.globals.into_iter();
            let globals = globals.filter(|global| matches!(global.contents, Contents::Absent));
            absent.extend(globals.filter_map(|global| Some(cx.text(global.name?).into_owned())));
            Ok(())
        });
        assert_eq!(absent, ["trap_Error"]);
    }
}
