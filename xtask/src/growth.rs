//! How time and memory grow with the input.

use std::fs;
use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use ascribe_testkit::Shape;

use crate::ascribe;
use crate::corpus::Corpus;
use crate::cost::Cost;
use crate::tool::{self, Run};

const FACTOR: usize = 10;
const SQLITE: &str = "sqlite";

/// The command line of `growth`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: Corpus,
    /// Take the best of this many runs
    #[arg(long, default_value = "1")]
    runs: NonZeroU32,
    /// Shapes, such as `call-chain`, or `sqlite` [default: all]
    names: Vec<String>,
    #[command(flatten)]
    ascribe: ascribe::Options,
}

/// Prints a row for each input, and fails if Ascribe does on any.
pub fn run(options: &Options) -> Result<()> {
    let shapes = [&Shape::ALL, Shape::DEPENDENT].concat();
    let known: Vec<_> = shapes.iter().map(|shape| shape.name()).chain([SQLITE]).collect();
    if let Some(unknown) = options.names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("there is no input `{unknown}`: there are {}", known.join(", "));
    }
    Cost::require_tools()?;
    let (ascribe, scratch) = (options.ascribe.locate()?, tempfile::tempdir()?);
    let [small, large, output] = ["small.bc", "large.bc", "output.bc"].map(|name| scratch.path().join(name));
    // The sizes take turns, so that a slow spell of the machine does not fall on one alone.
    let measure = |on: &dyn Fn(&Path) -> Result<Cost>| -> Result<String> {
        let (mut tenth, mut full) = (Cost::INFINITE, Cost::INFINITE);
        for _ in 0..options.runs.get() {
            (tenth, full) = (tenth.best(on(&small)?), full.best(on(&large)?));
        }
        Ok(describe(tenth, full))
    };

    println!("each figure is at a tenth of the size, at full size, and their ratio");
    println!("{:20} {:>6}  {:^44}  {:^44}", "input", "size", "ascribe opt", "opt -passes=verify");
    let mut failures = 0;
    for name in known.into_iter().filter(|&name| options.names.is_empty() || options.names.iter().any(|n| n == name)) {
        let shape = shapes.iter().copied().find(|shape| shape.name() == name);
        let full_size = shape.map_or(FACTOR, Shape::full_size);
        for (size, path) in [(full_size / FACTOR, &small), (full_size, &large)] {
            match shape {
                Some(shape) => link(&[shape.generate(size)], path)?,
                None => link(&sqlite_copies(&options.corpus, size)?, path)?,
            }
        }
        let floor = |input: &Path| Cost::of(tool::llvm("opt")?.arg("-passes=verify").arg(input).arg("-o").arg(&output));
        match measure(&|input| Cost::of(&ascribe.command("opt", input, &output))) {
            Ok(row) => println!("{name:20} {full_size:6}  {row}  {}", measure(&floor)?),
            Err(error) => {
                println!("{name:20} {full_size:6}  FAILED: {error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "ascribe failed on {failures} inputs");
    Ok(())
}

fn describe(small: Cost, large: Cost) -> String {
    let (time, memory) = (large.seconds / small.seconds, large.mebibytes / small.mebibytes);
    let seconds = format!("{:5.2} {:6.2} s {time:5.1}x", small.seconds, large.seconds);
    format!("{seconds}  {:4.0} {:5.0} MiB {memory:5.1}x", small.mebibytes, large.mebibytes)
}

/// Only `main` needs a new name: the linker renames the rest, which is internal.
fn sqlite_copies(corpus: &Corpus, count: usize) -> Result<Vec<String>> {
    let sqlite = corpus.whole_programs(&[SQLITE.to_owned()])?.remove(0);
    let text = tool::llvm("opt")?.arg("-S").arg(sqlite.path).stdout_text()?;
    Ok((0..count).map(|copy| text.replace("@main(", &format!("@main{copy}("))).collect())
}

/// Links texts into bitcode, so that parsing does not dominate what is measured.
fn link(modules: &[String], output: &Path) -> Result<()> {
    let mut link = tool::llvm("llvm-link")?;
    for (index, text) in modules.iter().enumerate() {
        let path = output.with_file_name(format!("part{index}.ll"));
        fs::write(&path, text)?;
        link.arg(path);
    }
    link.arg("-o").arg(output).succeed().map(drop)
}
