//! `qvm cc`: C to a module, or to assembly as q3lcc makes it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use qvmkit_compiler::{Compiler, Diagnostics, Files, Options, Target, Translation};
use qvmkit_text::Slashed;

use super::flags::{Dialect, Format, InOrder, Preprocessor, Warnings};
use super::{Output, RETAIL_MARK, failure, module_files};
use crate::inputs::Inputs;
use crate::outcome::Outcome;
use crate::{output, platform};

/// Compile and link C and assembly files
#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "\
Examples:
  qvm cc -I shared -D QAGAME -o vm/qagame.qvm game/*.c game/g_syscalls.asm
  qvm cc -S -o g_main.asm game/g_main.c

A module gets a .map and a .debug file beside it. -Wp-D, -Wp-U and -Wp-I work as in q3lcc. Its flags \
that change no code (-Wf-g, -O, -A and so on) are accepted, and the rest are refused. Linked or copied to the name q3lcc, qvm runs `qvm cc -S`.

Exit status: 0 if it compiled, 1 if the code has errors, 2 if a file could not be read or written."
)]
pub(crate) struct Args {
    /// .c and .asm files, linked in this order
    #[arg(required = true)]
    files: Vec<PathBuf>,

    /// The module to write, or a .asm file [default: NAME.asm for each NAME.c]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Stop at assembly
    #[arg(short = 'S', short_alias = 'c')]
    assembly: bool,

    /// Only preprocess, to standard output unless -o is given
    #[arg(short = 'E')]
    preprocess: bool,

    /// Make `char` unsigned; also spelled -Wf-unsigned_char=1
    #[arg(long, overrides_with = "signed_char")]
    unsigned_char: bool,

    /// Undo an earlier --unsigned-char, as -Wf-unsigned_char=0 does
    #[arg(long, hide = true)]
    signed_char: bool,

    /// Only warn of `#error`, as id's lcc does
    #[arg(long, hide = true)]
    lenient_errors: bool,

    #[command(flatten)]
    dialect: Dialect,

    #[command(flatten)]
    warnings: Warnings,

    #[command(flatten)]
    preprocessor: InOrder<Preprocessor>,

    #[command(flatten)]
    format: Format,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let (inputs, options) = (Inputs::default(), self.preprocessor.options(Path::new("."))?);
        let options = if self.unsigned_char { options.unsigned_char() } else { options };
        let options = if self.lenient_errors { options.lenient_errors() } else { options };
        let options = self.dialect.apply(options);
        let disk = inputs.disk("");
        let stops_early = self.assembly || self.preprocess;
        let made = match self.output.as_deref().filter(|path| !stops_early && !is_assembly(path)) {
            Some(path) => self.link(&disk, path, &options),
            None => {
                ensure!(
                    self.output.is_none() || self.files.len() == 1,
                    "-o names one file of text, but there are several sources"
                );
                ensure!(
                    !self.files.iter().any(|file| is_assembly(file)),
                    "to link assembly files, name the module: -o NAME.qvm"
                );
                self.translate(&disk, &options)
            }
        };
        let (outputs, warnings) = match made {
            Ok(made) => made,
            Err(errors) => return Ok(failure(&errors)),
        };
        self.warnings.show(&warnings);
        self.write(&outputs, &inputs)?;
        Ok(Outcome::Pass)
    }

    fn link(
        &self,
        disk: &dyn Files,
        path: &Path,
        options: &Options,
    ) -> Result<(Vec<Output>, Diagnostics), Diagnostics> {
        let target =
            Target::new(&self.files).with_options(options).with_version(self.format.version());
        let linked = Compiler::new().build(disk, &target)?;
        let mut outputs = Vec::from(module_files(path, &linked));
        // Nothing belongs beside a device such as /dev/null.
        if platform::is_device(path) {
            outputs.truncate(1);
        }
        Ok((outputs, linked.warnings().clone()))
    }

    fn translate(
        &self,
        disk: &dyn Files,
        options: &Options,
    ) -> Result<(Vec<Output>, Diagnostics), Diagnostics> {
        let compiler = Compiler::new();
        let stage = |file| {
            if self.preprocess {
                compiler.preprocess(disk, file, options)
            } else {
                compiler.compile(disk, file, options)
            }
        };
        let results: Vec<_> = self.files.iter().map(stage).collect();
        let said = Diagnostics::merge(
            results
                .iter()
                .map(|result| result.as_ref().map_or_else(|errors| errors, |done| &done.warnings)),
        );
        let Ok(translations) = results.into_iter().collect::<Result<Vec<Translation>, _>>() else {
            return Err(said);
        };
        let paths = self
            .files
            .iter()
            .map(|file| self.output.clone().unwrap_or_else(|| assembly_name(file)));
        let mark = if self.format.retail && !self.preprocess { RETAIL_MARK } else { "" };
        let texts = translations.iter().map(|done| [mark.as_bytes(), &done.text].concat());
        Ok((paths.zip(texts).collect(), said))
    }

    fn write(&self, outputs: &[Output], inputs: &Inputs) -> Result<()> {
        if self.output.as_ref().map_or(self.preprocess, |path| path == Path::new("-")) {
            let shown = if self.output.is_some() { &outputs[..1] } else { outputs };
            return Ok(shown.iter().try_for_each(|(_, text)| output::print(text))?);
        }
        for (path, _) in outputs {
            let end = path.extension().unwrap_or_default().to_ascii_lowercase();
            let is_source = end == "h" || (end == "c" && !self.preprocess);
            ensure!(
                !is_source && !inputs.includes(path),
                "{} is a source, and will not be overwritten",
                path.slashed()
            );
        }
        output::write_all(outputs)
    }
}

fn is_assembly(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("asm") || end == "s")
}

/// `NAME.asm` in the working directory.
fn assembly_name(source: &Path) -> PathBuf {
    let path = source.to_string_lossy();
    Path::new(path.rsplit(['/', '\\']).next().unwrap_or_default()).with_extension("asm")
}
