//! `compile_commands.json`, from which editors learn how each file is compiled.

use std::collections::BTreeMap;
use std::path::{self, Path};

use anyhow::Result;
use qvmkit_compiler::HEADERS;
use qvmkit_text::Slashed;
use serde_json::json;

use super::Built;
use crate::{output, terminal};

/// clangd keeps its own files in `.cache` too.
const HEADER_FOLDER: &str = ".cache/qvm/include";

/// What makes clang see C much as we do: 32 bits, no system, and none of its later strictness.
const DIALECT: &str = "clang --target=i386-none-elf -ffreestanding -nostdlibinc -std=gnu11 \
                       -DQ3_VM -D__LCC__ -D__QVMKIT__ -Wno-implicit-int \
                       -Wno-error=implicit-function-declaration -Wno-deprecated-non-prototype";

pub(super) fn write(top: &Path, built: &Built) -> Result<()> {
    let (directory, mut entries) = (path::absolute(top)?, BTreeMap::new());
    for ((_, target), linked) in built.project.targets().zip(&built.modules) {
        let mut arguments = Vec::from_iter(DIALECT.split(' ').map(String::from));
        arguments.extend(["-D__int64=long long".into(), format!("-idirafter{HEADER_FOLDER}")]);
        arguments.extend(target.options().macros().map(|(name, value)| match value {
            Some(value) => format!("-D{name}={value}"),
            None => format!("-U{name}"),
        }));
        let folders = target.options().include_folders().iter();
        arguments.extend(folders.map(|folder| format!("-I{}", folder.slashed())));
        // An editor takes one command for a file, so a shared one is shown as the game sees it.
        for file in linked.c_files().iter().map(|file| file.to_string_lossy()) {
            let arguments = [&arguments[..], &["-c".into(), file.to_string()]].concat();
            let entry = json!({ "directory": directory.to_string_lossy(), "file": file, "arguments": arguments });
            entries.entry(file).or_insert(entry);
        }
    }
    let path = top.join("compile_commands.json");
    let text = serde_json::to_string_pretty(&Vec::from_iter(entries.values()))? + "\n";
    let headers = HEADERS.iter().map(|(name, text)| (top.join(HEADER_FOLDER).join(name), *text));
    output::write_all(&Vec::from_iter(headers.chain([(path.clone(), &*text)])))?;
    terminal::say(format_args!("wrote {}", path.slashed()));
    Ok(())
}
