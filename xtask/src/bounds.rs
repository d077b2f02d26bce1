//! The bounds checks of Rust programs that are left after `-O2`, with and without Ascribe.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::ascribe::{self, Ascribe};
use crate::corpus::Corpus;
use crate::download;
use crate::tool::{self, Run};

const CRATES: [&str; 3] = ["miniz_oxide", "regex-lite", "rustc-demangle"];
/// Parts of the names of the functions that report a bad index or range.
const FAILURES: [&str; 5] = [
    "panic_bounds_check",
    "slice_index_fail",
    "slice_start_index_len_fail",
    "slice_end_index_len_fail",
    "slice_index_order_fail",
];

/// The command line of `bounds`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: Corpus,
    /// Where to build the crates [default: target/bounds]
    #[arg(long, value_name = "DIR")]
    build: Option<PathBuf>,
    #[command(flatten)]
    ascribe: ascribe::Options,
}

/// Prints the calls that are left after two rounds of `-O2`, by what runs between them.
pub fn run(options: &Options) -> Result<()> {
    let ascribe = options.ascribe.locate()?.with(&["--deep"]);
    let folder = options.build.clone().unwrap_or_else(|| tool::workspace_root().join("target/bounds"));
    println!("{:16} {:>8} {:>23} {:>15}", "", "nothing", "constraint-elimination", "ascribe --deep");
    for module in options.corpus.whole_programs(&["rust".to_owned()])? {
        print_row(&module.name, measure(&ascribe, &module.path)?);
    }
    let mut totals = [0; 3];
    for (name, module) in CRATES.into_iter().zip(compile(&folder)?) {
        let row = measure(&ascribe, &module)?;
        totals = [0, 1, 2].map(|column| totals[column] + row[column]);
        print_row(name, row);
    }
    print_row("the three crates", totals);
    Ok(())
}

fn print_row(name: &str, [alone, peer, ours]: [usize; 3]) {
    println!("{name:16} {alone:8} {peer:23} {ours:15} {:+.1}%", (ours as f64 / alone as f64 - 1.0) * 100.0);
}

/// The bitcode of each crate, before LLVM's passes.
fn compile(folder: &Path) -> Result<Vec<PathBuf>> {
    download::crate_folder("bounds.toml", CRATES[0], folder)?;
    let flags = "--emit=llvm-bc,link -Cno-prepopulate-passes -Ccodegen-units=1";
    tool::cargo()
        .args(["build", "--release", "--target-dir=built"])
        .env("RUSTFLAGS", flags)
        .current_dir(folder)
        .succeed()?;
    let built = tool::files_in(&folder.join("built/release/deps"), "bc")?;
    let of_crate = |name: &str| {
        let is_it = |path: &&PathBuf| {
            path.file_name().is_some_and(|file| file.to_string_lossy().starts_with(&name.replace('-', "_")))
        };
        built.iter().find(is_it).cloned().with_context(|| format!("rustc wrote no bitcode for {name}"))
    };
    CRATES.into_iter().map(of_crate).collect()
}

fn measure(ascribe: &Ascribe, module: &Path) -> Result<[usize; 3]> {
    let scratch = tempfile::tempdir()?;
    let [once, ours] = ["once.bc", "ours.bc"].map(|name| scratch.path().join(name));
    tool::llvm("opt")?.arg("-passes=default<O2>").arg(module).arg("-o").arg(&once).succeed()?;
    ascribe.command("opt", &once, &ours).succeed()?;
    Ok([left("", &once)?, left("function(constraint-elimination),", &once)?, left("", &ours)?])
}

fn left(first: &str, module: &Path) -> Result<usize> {
    let text = tool::llvm("opt")?.arg(format!("-passes={first}default<O2>")).arg("-S").arg(module).stdout_text()?;
    let is_call = |line: &&str| line.starts_with("  ") && (line.contains("call ") || line.contains("invoke "));
    let callee = |line: &str| {
        line.split_once('@')
            .and_then(|(_, rest)| rest.split_once('('))
            .map_or(String::new(), |(name, _)| name.to_owned())
    };
    Ok(text.lines().filter(is_call).filter(|line| FAILURES.iter().any(|name| callee(line).contains(name))).count())
}
