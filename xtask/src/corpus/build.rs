//! Compiling the corpus from the sources that some crates bundle.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{Corpus, compile_and_run};
use crate::download;
use crate::tool::{self, Run};

/// How to compile a C or C++ program.
struct Recipe {
    name: &'static str,
    /// The crate that bundles the sources, and their folder in it.
    origin: (&'static str, &'static str),
    driver: &'static str,
    defines: &'static [&'static str],
    /// Files, or `FOLDER/*.EXTENSION`.
    sources: &'static [&'static str],
}

const RECIPES: [Recipe; 6] = [
    Recipe {
        name: "bzip2",
        origin: ("bzip2-sys", "bzip2-1.0.8"),
        driver: "codec.c",
        defines: &["-DBZIP2"],
        sources: &["blocksort.c", "bzlib.c", "compress.c", "crctable.c", "decompress.c", "huffman.c", "randtable.c"],
    },
    Recipe {
        name: "zlib",
        origin: ("libz-sys", "src/zlib"),
        driver: "codec.c",
        defines: &["-DZLIB", "-DHAVE_UNISTD_H"],
        sources: &["*.c"],
    },
    Recipe {
        name: "zstd",
        origin: ("zstd-sys", "zstd/lib"),
        driver: "codec.c",
        defines: &["-DZSTD", "-DZSTD_DISABLE_ASM", "-DZSTD_TRACE=0"],
        sources: &["common/*.c", "compress/*.c", "decompress/*.c"],
    },
    Recipe { name: "lua", origin: ("lua-src", "lua-5.4.9"), driver: "lua.c", defines: &[], sources: &["*.c"] },
    Recipe {
        name: "meshopt",
        origin: ("meshopt", "vendor/src"),
        driver: "meshopt.cpp",
        defines: &[],
        sources: &["*.cpp"],
    },
    Recipe {
        name: "sqlite",
        origin: ("libsqlite3-sys", "sqlite3"),
        driver: "sqlite.c",
        defines: &["-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION"],
        sources: &["sqlite3.c"],
    },
];

/// Writes `NAME.bc`, `NAME.whole.bc` and `NAME.out`.
pub fn program(corpus: &Corpus, name: &str) -> Result<()> {
    let (folder, parts) = (corpus.folder()?, tempfile::tempdir()?);
    eprintln!("building {name} in {}", folder.display());
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    match RECIPES.iter().find(|recipe| recipe.name == name) {
        Some(recipe) => compile_c(corpus, recipe, parts.path())?,
        None => compile_rust(corpus, parts.path())?,
    }
    let llvm = |tool| tool::llvm_version(tool, corpus.version());
    let [module, whole, expected] = ["bc", "whole.bc", "out"].map(|suffix| folder.join(format!("{name}.{suffix}")));
    let linked = parts.path().join("linked");
    llvm("llvm-link")?.args(tool::files_in(parts.path(), "bc")?).arg("-o").arg(&linked).succeed()?;
    let passes = if corpus.optimised { "-passes=default<O2>" } else { "-passes=function(sroa,early-cse,simplifycfg)" };
    llvm("opt")?.arg(passes).arg(&linked).arg("-o").arg(&module).succeed()?;
    let internalise = ["-passes=internalize,globaldce", "-internalize-public-api-list=main"];
    llvm("opt")?.args(internalise).arg(&module).arg("-o").arg(whole).succeed()?;
    // Written last, so that an interrupted build does not pass for a finished one.
    Ok(fs::write(expected, compile_and_run(&module, "-O0")?.stdout)?)
}

fn driver(name: &str) -> PathBuf {
    tool::workspace_root().join("corpus/drivers").join(name)
}

fn compile_c(corpus: &Corpus, recipe: &Recipe, parts: &Path) -> Result<()> {
    let mut clang = tool::llvm_version("clang", corpus.version())?;
    let bundle = download::crate_folder("sources.toml", recipe.origin.0, &corpus.folder()?.join("crates"))?;
    let root = bundle.join(recipe.origin.1);
    clang.current_dir(parts).args(["-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-w"]);
    clang.args(corpus.debug_info.then_some("-g")).args(recipe.defines).arg("-I").arg(&root).arg(driver(recipe.driver));
    for source in recipe.sources {
        match source.split_once("*.") {
            Some((folder, extension)) => clang.args(tool::files_in(&root.join(folder), extension)?),
            None => clang.arg(root.join(source)),
        };
    }
    clang.succeed().map(drop)
}

/// Takes the module that fat link-time optimisation starts from: the program and the standard library.
fn compile_rust(corpus: &Corpus, parts: &Path) -> Result<()> {
    let temporaries = tempfile::tempdir()?;
    Command::new("rustc")
        .args(["--edition=2021", "-O", "-Clto=fat", "-Cno-prepopulate-passes", "-Ccodegen-units=1", "-Csave-temps"])
        .args(corpus.debug_info.then_some("-g"))
        .arg(driver("collections.rs"))
        .arg("-o")
        .arg(temporaries.path().join("program"))
        .succeed()?;
    let mut saved = tool::files_in(temporaries.path(), "bc")?.into_iter();
    let module = saved.find(|path| path.to_string_lossy().ends_with(".lto.after-restriction.bc"));
    let mut opt = tool::llvm("opt")?;
    opt.args((!corpus.debug_info).then_some("-strip-debug")).arg("-passes=globaldce");
    opt.arg(module.context("rustc saved no linked module")?).arg("-o").arg(parts.join("all.bc"));
    opt.succeed().map(drop)
}
