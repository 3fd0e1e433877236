//! Times `qvm build` on OpenArena's game and cgame, beside q3lcc and q3asm.
//!
//! ```sh
//! cargo bench --bench build -- OPENARENA_SOURCE [Q3LCC_DIR]
//! ```

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use qvmkit_compiler::{Disk, LinkList};
use qvmkit_vm::Image;

const RUNS: usize = 5;
/// Each module's name, folder and macro.
const MODULES: [(&str, &str, &str); 2] =
    [("qagame", "game", "-DQAGAME"), ("cgame", "cgame", "-DCGAME")];

fn main() -> Result<()> {
    let mut paths = std::env::args_os().skip(1).filter(|arg| arg != "--bench").map(PathBuf::from);
    let Some(source) = paths.next() else {
        return Ok(writeln!(
            io::stderr(),
            "usage: cargo bench --bench build -- OPENARENA_SOURCE [Q3LCC_DIR]"
        )?);
    };
    let scratch = tempfile::tempdir()?;
    let tree = scratch.path();
    copy_sources(&source, tree)?;
    fs::write(tree.join("qvm.toml"), "version = 1\n[modules.qagame]\n[modules.cgame]\n")?;
    measure("qvm build", tree, || {
        run(Command::new(env!("CARGO_BIN_EXE_qvm")).arg("build").arg(tree))
    })?;
    paths
        .next()
        .map_or(Ok(()), |tools| measure("q3lcc, q3asm", tree, || build_with_lcc(&tools, tree)))
}

fn copy_sources(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?
        } else {
            fs::copy(entry.path(), copy).map(drop)?
        }
    }
    Ok(())
}

fn measure(name: &str, tree: &Path, build: impl Fn() -> Result<()>) -> Result<()> {
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        build()?;
        best = best.min(start.elapsed());
    }
    write!(io::stdout(), "{name:12} {:6.2} s", best.as_secs_f64())?;
    for (module, ..) in MODULES {
        let image = Image::parse(&fs::read(tree.join(format!("vm/{module}.qvm")))?)?;
        write!(io::stdout(), "   {module} {} instructions", image.code.len())?;
    }
    Ok(writeln!(io::stdout())?)
}

/// One file at a time, as a mod's scripts do it.
fn build_with_lcc(tools: &Path, tree: &Path) -> Result<()> {
    for (module, folder, define) in MODULES {
        let list = LinkList::read(&Disk::at(tree), format!("windows_scripts/{folder}"))?;
        let mut link = Command::new(tools.join("q3asm"));
        link.arg("-o").arg(tree.join("vm").join(module));
        for name in list.inputs().filter_map(Path::file_name) {
            let find = |extension| {
                let paths = [folder, "game", "qcommon"].map(|folder| {
                    tree.join("code").join(folder).join(name).with_extension(extension)
                });
                paths.into_iter().find(|path| path.exists())
            };
            if let Some(traps) = find("asm") {
                link.arg(traps);
                continue;
            }
            let (source, assembly) = (
                find("c").context("a listed file is missing")?,
                tree.join(name).with_extension("asm"),
            );
            run(Command::new(tools.join("q3lcc"))
                .env("PATH", tools)
                .args([define, "-o"])
                .args([&assembly, &source]))?;
            link.arg(assembly);
        }
        run(&mut link)?;
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
