//! What phi folding does to the size of machine code.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::Result;

use crate::ascribe::{self, Ascribe};
use crate::corpus::{Corpus, Module};
use crate::parallel;
use crate::tool::{self, Run};

/// The flags of each column. The first is the baseline.
const MODES: [&[&str]; 3] = [&["--skip", "phi-folding"], &[], &["--eager-phi-folding"]];
/// llc shows the rewrite's own effect, and clang what is left of it after LLVM's optimiser.
const COMPILERS: [(&str, &[&str]); 2] =
    [("llc", &["-filetype=obj", "-relocation-model=pic"]), ("clang", &["-c", "-w"])];

/// Bytes for each compiler.
type Sizes = [u64; COMPILERS.len()];

/// The command line of `code-size`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: Corpus,
    /// Programs to compile at once
    #[arg(long, default_value_t = parallel::default_jobs())]
    jobs: NonZeroUsize,
    /// Programs, such as `lua`; each is measured as a whole program [default: all]
    names: Vec<String>,
    #[command(flatten)]
    ascribe: ascribe::Options,
}

/// Prints a table for each compiler.
pub fn run(options: &Options) -> Result<()> {
    let (ascribe, modules) = (options.ascribe.locate()?, options.corpus.whole_programs(&options.names)?);
    let rows = parallel::map(options.jobs, modules.iter(), |module| measure(&ascribe, module));
    let rows = rows.into_iter().collect::<Result<Vec<_>>>()?;
    for (compiler, (name, _)) in COMPILERS.iter().enumerate() {
        println!("{:20} {:>9} {:>9} {:>18}", format!(".text, {name} -O2"), "skipped", "default", "eager");
        for (module, row) in modules.iter().zip(&rows) {
            print_row(&module.name, [0, 1, 2].map(|mode| row[mode][compiler]));
        }
        print_row("total", [0, 1, 2].map(|mode| rows.iter().map(|row| row[mode][compiler]).sum()));
    }
    Ok(())
}

fn print_row(name: &str, [skipped, default, eager]: [u64; MODES.len()]) {
    let change = |bytes| format!("{bytes:9} {:+7.2}%", (bytes as f64 / skipped as f64 - 1.0) * 100.0);
    println!("  {name:18} {skipped:9} {} {}", change(default), change(eager));
}

/// The sizes under each mode.
fn measure(ascribe: &Ascribe, module: &Module) -> Result<Vec<Sizes>> {
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("output.bc");
    let mut measured: Vec<(Vec<u8>, Sizes)> = Vec::new();
    for flags in MODES {
        ascribe.with(flags).command("opt", &module.path, &output).succeed()?;
        let bitcode = fs::read(&output)?;
        let sizes = match measured.iter().find(|(earlier, _)| *earlier == bitcode) {
            Some(&(_, sizes)) => sizes,
            None => compile(&output)?,
        };
        measured.push((bitcode, sizes));
    }
    Ok(measured.into_iter().map(|(_, sizes)| sizes).collect())
}

fn compile(module: &Path) -> Result<Sizes> {
    let (object, mut sizes) = (module.with_extension("o"), Sizes::default());
    for ((compiler, flags), size) in COMPILERS.into_iter().zip(&mut sizes) {
        tool::llvm(compiler)?.arg("-O2").args(flags).arg(module).arg("-o").arg(&object).succeed()?;
        *size = text_bytes(&tool::llvm("llvm-size")?.arg("-A").arg(&object).stdout_text()?);
    }
    Ok(sizes)
}

/// Sums the code sections in the output of `llvm-size -A`. Inline and cold functions have their own.
pub fn text_bytes(sections: &str) -> u64 {
    let code = sections.lines().filter(|line| line.starts_with(".text"));
    code.filter_map(|line| line.split_whitespace().nth(1)?.parse::<u64>().ok()).sum()
}
