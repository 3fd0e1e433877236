//! `qvm asm`: q3asm's job.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use qvmkit_compiler::{Compiler, Diagnostics, Disk, LinkList, Target};
use qvmkit_text::Slashed;

use qvmkit_vm::Version;

use super::flags::{Format, InOrder};
use super::{RETAIL_MARK, failure, module_files, show};
use crate::outcome::Outcome;
use crate::output;

/// Assemble and link .asm files, as q3asm does
#[derive(clap::Args)]
#[command(
    arg_required_else_help = true,
    args_override_self = true,
    after_help = "\
Examples:
  qvm asm -m -o vm/qagame g_main g_syscalls bg_lib
  qvm asm -vq3 -f game

Linked or copied to the name q3asm, qvm runs this command.

Exit status: 0 if it linked, 1 if the code has errors, 2 if a file could not be read or written."
)]
pub(crate) struct Flags {
    /// The files, linked in this order; `.asm` may be left out
    files: Vec<PathBuf>,

    /// The module to write; its extension becomes .qvm [default: q3asm.qvm]
    #[arg(short, long, value_name = "NAME")]
    output: Vec<PathBuf>,

    /// Read file names and -o from LIST.q3asm
    #[arg(short = 'f', value_name = "LIST")]
    lists: Vec<PathBuf>,

    /// Also write a .map and a .debug file
    #[arg(short)]
    map: bool,

    /// Say what was written
    #[arg(short)]
    verbose: bool,

    /// q3asm's hash table size, which changes nothing
    #[arg(short = 'b', value_name = "N")]
    _buckets: Option<u32>,

    /// Some versions of q3asm take this flag; it changes nothing
    #[arg(short = 'r')]
    _optimise: bool,

    #[command(flatten)]
    format: Format,
}

pub(crate) type Args = InOrder<Flags>;

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let (inputs, path) = match self.inputs_and_output() {
            Ok(found) => found,
            Err(errors) => return Ok(failure(&errors)),
        };
        ensure!(!inputs.is_empty(), "there are no files to assemble");
        let inputs = Vec::from_iter(inputs.iter().map(|name| with_default_extension(name)));
        let is_retail = inputs.iter().any(|input| output::is_ours(input, RETAIL_MARK));
        let version = if is_retail { Version::V1 } else { self.flags.format.version() };
        let linked = match Compiler::new()
            .build(&Disk::default(), &Target::new(inputs).with_version(version))
        {
            Ok(linked) => linked,
            Err(errors) => return Ok(failure(&errors)),
        };
        show(linked.warnings());
        let files = module_files(&path, &linked);
        output::write_all(if self.flags.map { &files } else { &files[..1] })?;
        if self.flags.verbose {
            writeln!(
                output::stdout(),
                "{}: {} instructions",
                path.slashed(),
                linked.image().code.len()
            )?;
        }
        Ok(Outcome::Pass)
    }

    /// The last `-o` wins, whether it is in a list or not.
    fn inputs_and_output(&self) -> Result<(Vec<PathBuf>, PathBuf), Diagnostics> {
        let Flags { files, output, lists, .. } = &self.flags;
        let mut inputs: Vec<_> = self.numbered("files", files.clone()).collect();
        let mut outputs: Vec<_> = self.numbered("output", output.clone()).collect();
        for (position, path) in self.numbered("lists", lists) {
            let list = LinkList::read(&Disk::default(), path)?;
            inputs.extend(list.inputs().map(|input| (position, input.to_owned())));
            outputs.extend(list.output().map(|output| (position, output.to_owned())));
        }
        inputs.sort_by_key(|(position, _)| *position);
        let output = outputs.into_iter().max().map_or("q3asm".into(), |(_, output)| output);
        Ok((inputs.into_iter().map(|(_, input)| input).collect(), output.with_extension("qvm")))
    }
}

fn with_default_extension(name: &Path) -> PathBuf {
    // On Unix, `..\g_syscalls` would seem to have an extension.
    let has_extension =
        name.extension().is_some_and(|end| !end.as_encoded_bytes().contains(&b'\\'));
    if has_extension {
        name.to_owned()
    } else {
        [name.as_os_str(), ".asm".as_ref()].into_iter().collect::<std::ffi::OsString>().into()
    }
}
