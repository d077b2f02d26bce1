//! Building the pass plugin.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result};

use crate::parallel;
use crate::tool::{self, LLVM, Run};

/// The command line of `plugin`.
#[derive(clap::Args)]
pub struct Options {
    /// Link this `libascribe_c.a` [default: build the workspace's, in release mode]
    #[arg(long, value_name = "PATH")]
    archive: Option<PathBuf>,
}

/// Prints the plugin's path.
pub fn run(options: &Options) -> Result<()> {
    println!("{}", build(options)?.display());
    Ok(())
}

/// Puts `ascribe-plugin.so` beside the archive, and its objects in `plugin/` there.
fn build(options: &Options) -> Result<PathBuf> {
    // Asked first, so that a missing package shows before the long build.
    let flags =
        tool::find(&format!("llvm-config-{LLVM}"), &format!("llvm-{LLVM}-dev"))?.arg("--cxxflags").stdout_text()?;
    let (mut linker, root) = (tool::llvm("clang++")?, tool::workspace_root());
    let archive = match &options.archive {
        Some(path) => path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?,
        None => build_archive()?,
    };
    let (folder, plugin) = (archive.with_file_name("plugin"), archive.with_file_name("ascribe-plugin.so"));
    std::fs::create_dir_all(&folder)?;
    let sources = tool::files_in(&root.join("plugin/src"), "cpp")?;
    let objects = parallel::map(parallel::default_jobs(), sources.iter(), |source| compile(source, &flags, &folder));
    // It must not link libLLVM: every LLVM symbol comes from the tool that loads it. Threads and their destructors may
    // outlast that tool's use of it, so it is never unloaded.
    linker.arg("-shared").args(objects.into_iter().collect::<Result<Vec<_>>>()?).arg(&archive);
    linker.args(["-Wl,--gc-sections,--exclude-libs,ALL,-z,nodelete", "-o"]).arg(&plugin).succeed()?;
    Ok(plugin)
}

fn compile(source: &Path, flags: &str, folder: &Path) -> Result<PathBuf> {
    let object = folder.join(source.file_name().context("a source has a name")?).with_extension("o");
    let mut clang = tool::llvm("clang++")?;
    // rustc's LLVM has no type information to link to.
    clang.args(flags.split_whitespace()).args(["-O1", "-fPIC", "-fno-rtti", "-fvisibility=hidden", "-DNDEBUG"]);
    clang.arg(format!("-DASCRIBE_VERSION=\"{}\"", env!("CARGO_PKG_VERSION")));
    clang.arg("-I").arg(tool::workspace_root().join("capi/include")).arg("-c").arg(source).arg("-o").arg(&object);
    clang.succeed().with_context(|| format!("the plugin needs the Debian package `llvm-{LLVM}-dev`"))?;
    Ok(object)
}

fn build_archive() -> Result<PathBuf> {
    let messages = tool::cargo()
        .args(["build", "--release", "--package=ascribe-capi", "--message-format=json-render-diagnostics"])
        .arg("--manifest-path")
        .arg(tool::workspace_root().join("Cargo.toml"))
        .stderr(Stdio::inherit())
        .stdout_text()?;
    let archive = |line| {
        let message = serde_json::from_str::<serde_json::Value>(line).ok()?;
        let mut files = message["filenames"].as_array()?.iter().filter_map(serde_json::Value::as_str);
        files.find(|file| file.ends_with("libascribe_c.a")).map(PathBuf::from)
    };
    messages.lines().rev().find_map(archive).context("cargo built no archive")
}
