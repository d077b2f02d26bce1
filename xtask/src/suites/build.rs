//! Compiling a suite to bitcode.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::recipes::{Language, Origin, Suite};
use crate::download;
use crate::tool::{self, Run};

/// What the corpus gets too: SSA form, and no more.
const TO_SSA: &str = "-passes=function(sroa,early-cse,simplifycfg)";

/// Writes `NAME.bc`, for a crate `NAME.lib.bc`, and the resources as `NAME.resources`.
pub fn suite(suite: &Suite, folder: &Path) -> Result<()> {
    eprintln!("building {} in {}", suite.name, folder.display());
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let (scratch, file) = (tempfile::tempdir()?, |suffix| folder.join(format!("{}.{suffix}", suite.name)));
    let scratch = scratch.path();
    let root = match suite.origin {
        Origin::Crate(name) => crate_folder(name, folder)?,
        Origin::Debian { package, release } => {
            download::debian_source(package, release, &scratch.join("sources"))?;
            scratch.join("sources")
        }
    };
    if let Some(resources) = suite.resources {
        Command::new("cp").arg("-rT").arg(root.join(resources)).arg(file("resources")).succeed()?;
    }
    let parts = match suite.language {
        Language::Clang { flags, sources } => {
            sources.iter().map(|source| compile_c(&root, flags, source, scratch)).collect::<Result<_>>()?
        }
        Language::Rust { edition, features, dependencies } => {
            let (mut parts, mut flags) = (Vec::new(), vec![format!("--edition={edition}")]);
            for name in dependencies {
                let library = ["--edition=2021", "--crate-type=lib", "--emit=link"].map(str::to_owned);
                parts.push(compile_rust(name, &crate_folder(name, folder)?, &library, scratch)?);
                flags.push(format!("--extern={name}={}", scratch.join(format!("lib{name}.rlib")).display()));
            }
            flags.extend(features.iter().map(|feature| format!("--cfg=feature=\"{feature}\"")));
            let as_kind =
                |kind: &str| compile_rust(suite.name, &root, &[&flags[..], &[kind.to_owned()]].concat(), scratch);
            link(&[as_kind("--crate-type=lib")?], &file("lib.bc"), scratch)?;
            parts.push(as_kind("--test")?);
            parts
        }
    };
    link(&parts, &file("bc"), scratch)
}

fn crate_folder(name: &str, folder: &Path) -> Result<PathBuf> {
    download::crate_folder("suites.toml", name, &folder.join("crates"))
}

fn compile_c(root: &Path, flags: &[&str], source: &str, scratch: &Path) -> Result<PathBuf> {
    let module = scratch.join(source.replace('/', "-")).with_extension("bc");
    let mut clang = tool::llvm("clang")?;
    clang.current_dir(root).args(["-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-w"]);
    clang.args(flags).arg(source).arg("-o").arg(&module).succeed()?;
    Ok(module)
}

/// The crate alone. The standard library and the test harness stay outside, as machine code.
fn compile_rust(name: &str, root: &Path, flags: &[String], scratch: &Path) -> Result<PathBuf> {
    let name = name.replace('-', "_");
    let mut rustc = Command::new("rustc");
    rustc.args(["-O", "-Cno-prepopulate-passes", "-Ccodegen-units=1", "-Cprefer-dynamic", "--cap-lints=allow"]);
    rustc.args(["--emit=llvm-bc", "--crate-name", &name]).args(flags).arg(root.join("src/lib.rs"));
    rustc.arg("--out-dir").arg(scratch).succeed()?;
    Ok(scratch.join(name).with_extension("bc"))
}

fn link(parts: &[PathBuf], module: &Path, scratch: &Path) -> Result<()> {
    let linked = scratch.join("linked");
    tool::llvm("llvm-link")?.args(parts).arg("-o").arg(&linked).succeed()?;
    tool::llvm("opt")?.arg(TO_SSA).arg(linked).arg("-o").arg(module).succeed().map(drop)
}
