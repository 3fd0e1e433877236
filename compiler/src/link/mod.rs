//! The linker: assembly files in, a module out.

mod assemble;
mod contract;
mod names;
mod resolve;

use std::path::PathBuf;

use qvmkit_vm::{Image, LoadError, Module, STACK_SIZE, Symbols, Version};

use self::assemble::{Assembled, Relocation, assemble};
pub(crate) use self::resolve::Statics;
use self::resolve::{Resolved, resolve};
use crate::assembly::{Assembly, Segment};
use crate::diagnostic::{Diagnostic, Diagnostics};

pub(crate) const ENTRY: &str = "vmMain";

/// A finished module.
#[derive(Clone, Debug)]
pub struct Linked {
    image: Image,
    symbols: Symbols,
    map: String,
    pub(crate) warnings: Diagnostics,
    pub(crate) c_files: Vec<PathBuf>,
}

impl Linked {
    /// The module, ready to run, with names and source lines for its backtraces.
    ///
    /// Hand-written assembly can link and yet not be valid bytecode.
    pub fn load(&self) -> Result<Module, LoadError> {
        Ok(Module::new(self.image.clone())?.with_symbols(self.symbols.clone()))
    }

    /// The contents of the `.qvm` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.image().to_bytes()
    }

    /// The code and data.
    #[doc(hidden)]
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The contents of the `.map` file, as q3asm writes it.
    pub fn map_file(&self) -> &str {
        &self.map
    }

    /// The contents of the `.debug` file, which holds the names, the source lines, and what the
    /// module uses of its sources.
    pub fn debug_file(&self) -> String {
        self.symbols.to_debug_file(&self.image)
    }

    /// The C files that went into it.
    #[doc(hidden)]
    pub fn c_files(&self) -> &[PathBuf] {
        &self.c_files
    }

    /// The warnings about its sources.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}

/// Execution starts at the first function of the first file.
pub(crate) fn link(
    files: &[&Assembly],
    version: Version,
    statics: Statics,
) -> Result<Linked, Diagnostics> {
    let about_entry = check_entry(files)?;
    let mut assembled = assemble(files)?;
    let (resolved, about_names) = resolve(files, &assembled.definitions, statics)?;
    let mut warnings = Diagnostics::merge([&about_entry, &about_names]);
    let jump_targets = relocate(files, &mut assembled, &resolved);
    let (map, mut symbols) = (names::map(files, &assembled), names::symbols(files, &assembled));
    symbols.set_contract(contract::contract(files, &assembled, &resolved).unwrap_or_default());
    let Assembled { code, data, lit, bss_len, .. } = assembled;
    let jump_targets = if version == Version::V1 { Vec::new() } else { jump_targets };
    let image = Image { version, code, data, lit, bss_len: bss_len + STACK_SIZE, jump_targets };
    if let Err(error) = Module::new(image.clone()) {
        warnings.push(Diagnostic::warning(format!("the module will not load: {error}")));
    }
    Ok(Linked { image, symbols, map, warnings, c_files: Vec::new() })
}

fn check_entry(files: &[&Assembly]) -> Result<Diagnostics, Diagnostic> {
    let help =
        format!("the engine calls the first function of the first file, by custom `{ENTRY}`");
    match files.iter().find_map(|file| file.first_function()) {
        None => Err(Diagnostic::error("the module has no functions").help(help)),
        Some(first) if first.public_name() == Some(ENTRY) => Ok(Diagnostics::default()),
        Some(first) => {
            let warning = Diagnostic::warning(format!("the module starts here, not at `{ENTRY}`"));
            Ok(warning.at(first.site.clone()).help(help).into())
        }
    }
}

/// Fills in every use of a symbol, and returns the targets of computed jumps.
fn relocate(files: &[&Assembly], assembled: &mut Assembled<'_>, resolved: &Resolved) -> Vec<u32> {
    let mut targets = std::mem::take(&mut assembled.targets);
    for Relocation { symbol, segment, at } in std::mem::take(&mut assembled.relocations) {
        let definition = resolved.get(symbol);
        let value = assembled.address(definition);
        if segment == Segment::Code {
            assembled.code[at].operand = assembled.code[at].operand.wrapping_add(value);
        } else if let Some(word) = assembled.data[at..].first_chunk_mut() {
            let value = u32::from_le_bytes(*word).wrapping_add_signed(value);
            *word = value.to_le_bytes();
            // q3asm lists lcc's strings too. So do we, but not past the code, which stops a load.
            let is_listed = definition.is_code_label || symbol.get(files).is_numbered();
            if is_listed && value < assembled.len(Segment::Code) {
                targets.push(value);
            }
        }
    }
    targets
}
