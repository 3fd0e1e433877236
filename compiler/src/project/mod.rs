//! The modules of a mod, as its source tree describes them.

mod list;
mod manifest;
mod scripts;
mod stock;
mod wildcard;

use std::path::{Path, PathBuf};

pub use self::list::LinkList;
use self::stock::Stock;
pub use self::stock::Survey;
use crate::c::Options;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::driver::Target;
use crate::files::{Files, Loader, folded};
use crate::link::Statics;

const MANIFEST: &str = "qvm.toml";

/// The modules that an engine loads, and the macro by which shared code tells them apart.
const USUAL_MODULES: [(&str, &str); 3] = [("qagame", "QAGAME"), ("cgame", "CGAME"), ("ui", "UI")];

/// The targets of a mod.
///
/// ```no_run
/// use qvmkit_compiler::{Compiler, Disk, Options, Project};
///
/// let files = Disk::at("my-mod");
/// let project = Project::find(&files, &Options::new())?;
/// let cgame = project.target("cgame").ok_or("the mod has no cgame")?;
/// let linked = Compiler::new().build(&files, cgame)?;
/// std::fs::write("cgame.qvm", linked.to_bytes())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Project {
    modules: Vec<(String, Target)>,
    out: PathBuf,
    assets: Option<Vec<PathBuf>>,
    survey: Option<Survey>,
    warnings: Diagnostics,
}

impl Project {
    /// Reads `qvm.toml` at the top of `files`, or else looks for a stock source tree and reads its
    /// build scripts. `options` apply to every module.
    pub fn find(files: &dyn Files, options: &Options) -> Result<Self, Diagnostics> {
        Self::find_variant(files, options, None)
    }

    /// The same, for one of the variants that the tree's scripts can build.
    #[doc(hidden)]
    pub fn find_variant(
        files: &dyn Files,
        options: &Options,
        variant: Option<&str>,
    ) -> Result<Self, Diagnostics> {
        let loader = Loader::new(files);
        if let Some(file) = loader.load(Path::new(MANIFEST)).map_err(Diagnostic::unreadable)? {
            return Ok(manifest::project(&loader, &file, options, variant)?);
        }
        let (stock, mut warnings) = (Stock::find(&loader, variant)?, Diagnostics::default());
        let (modules, survey) = (stock.modules(options, &mut warnings)?, stock.survey(options));
        Ok(Self { modules, out: PathBuf::new(), assets: None, survey, warnings })
    }

    /// Adds to the errors of a build where the tree's scripts set a macro that it lacked.
    #[doc(hidden)]
    pub fn explain(&self, files: &dyn Files, errors: Diagnostics) -> Diagnostics {
        let is_defined = |name: &str| {
            name == "Q3_VM" || self.targets().any(|(_, target)| target.options.defines(name))
        };
        scripts::explain(&Loader::new(files), errors, is_defined)
    }

    /// What was found out about a tree whose manifest does not list all sources.
    #[doc(hidden)]
    pub fn survey(&self) -> Option<&Survey> {
        self.survey.as_ref()
    }

    /// The folders that the manifest wants in the pk3, if it says.
    #[doc(hidden)]
    pub fn assets(&self) -> Option<&[PathBuf]> {
        self.assets.as_deref()
    }

    /// Each module's name, such as `qagame`, and what goes into it.
    pub fn targets(&self) -> impl Iterator<Item = (&str, &Target)> {
        self.modules.iter().map(|(name, target)| (name.as_str(), target))
    }

    /// The module of this name.
    pub fn target(&self, name: &str) -> Option<&Target> {
        self.targets().find(|(other, _)| *other == name).map(|(_, target)| target)
    }

    /// The folder in which `vm/` belongs, from the top of the tree.
    pub fn out(&self) -> &Path {
        &self.out
    }

    /// The warnings about the tree itself, such as a listed file that is missing.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}

/// What every module of a project starts as.
fn new_target(name: &str, sources: Vec<PathBuf>, options: &Options) -> Target {
    let usual = USUAL_MODULES.iter().filter(|(usual, _)| *usual == name);
    let options =
        usual.map(|(_, define)| *define).fold(Options::new(), Options::define).then(options);
    Target {
        name: Some(name.into()),
        sources,
        options,
        statics: Statics::Lent,
        ..Target::default()
    }
}

/// What `g_main.c` and `G_MAIN.asm` have in common.
fn stem(path: &Path) -> String {
    folded(path.file_stem().unwrap_or_default())
}

fn is_for_traps(path: &Path) -> bool {
    stem(path).ends_with("syscalls")
}
