//! What Ascribe does to a finished program, against `-O2` alone.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::ascribe::{self, Ascribe};
use crate::code_size::text_bytes;
use crate::corpus::Corpus;
use crate::parallel;
use crate::suites;
use crate::tool::{self, Run};

/// The command line of `end-effect`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: Corpus,
    /// Load this plugin into -O2, instead of running `ascribe opt` first
    #[arg(long, value_name = "PATH", conflicts_with_all = ["ascribe", "flags"])]
    plugin: Option<PathBuf>,
    /// The plugin's options; repeat it for a table each
    #[arg(long, value_name = "OPTIONS", requires = "plugin", default_value = "", hide_default_value = true)]
    with: Vec<String>,
    /// Run the pipeline of full link-time optimisation after -O2, with the plugin only there
    #[arg(long)]
    lto: bool,
    /// Measure the test suites instead of the corpus
    #[arg(long)]
    suites: bool,
    /// Programs to compile at once
    #[arg(long, default_value_t = parallel::default_jobs())]
    jobs: NonZeroUsize,
    /// Programs, such as `lua` [default: all]
    names: Vec<String>,
    #[command(flatten)]
    ascribe: ascribe::Options,
}

/// A whole program that can tell whether it works.
pub struct Program {
    /// For the table.
    pub name: String,
    /// The bitcode.
    pub module: PathBuf,
    /// What the linker needs besides.
    pub libraries: Vec<std::ffi::OsString>,
    /// A folder that it needs a copy of, and the copy's name.
    pub resources: Option<(PathBuf, &'static str)>,
    /// What its output must contain.
    pub prints: String,
}

/// A way to take Ascribe into `-O2`.
enum Route {
    Before(Ascribe),
    Plugin { path: PathBuf, options: String },
}

struct Figures {
    bytes: u64,
    executed: u64,
    /// Processor time of Ascribe, `opt` and `llc`.
    seconds: f64,
}

/// Prints a table of ratios for each route.
pub fn run(options: &Options) -> Result<()> {
    let routes = match &options.plugin {
        Some(path) => {
            let path = path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?;
            options.with.iter().map(|with| Route::Plugin { path: path.clone(), options: with.clone() }).collect()
        }
        None => vec![Route::Before(options.ascribe.locate()?)],
    };
    let programs = if options.suites {
        suites::programs(options.corpus.dir.clone(), &options.names)?
    } else {
        corpus_programs(options)?
    };
    let measure_all = |route| -> Result<Vec<Figures>> {
        let one = |program: &Program| measure(program, route, options.lto).with_context(|| program.name.clone());
        parallel::map(options.jobs, programs.iter(), one).into_iter().collect()
    };
    let baseline = measure_all(None)?;
    for route in &routes {
        let ratios: Vec<_> =
            measure_all(Some(route))?.iter().zip(&baseline).map(|(ours, plain)| ours.over(plain)).collect();
        println!("{}\n  {:16} {:>8} {:>8} {:>12}", route.title(), "", "size", "executed", "compile time");
        programs.iter().zip(&ratios).for_each(|(program, ratios)| print_row(&program.name, *ratios));
        let columns = [0, 1, 2].map(|column| ratios.iter().map(|row| row[column]).collect::<Vec<_>>());
        print_row("geometric mean", columns.each_ref().map(|column| geometric_mean(column)));
        print_row("worst", columns.map(|column| column.into_iter().fold(0.0, f64::max)));
    }
    Ok(())
}

fn corpus_programs(options: &Options) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for module in options.corpus.whole_programs(&options.names)? {
        let (name, prints) = (module.name.replace(".whole", ""), fs::read_to_string(&module.expected)?);
        programs.push(Program { name, module: module.path, libraries: Vec::new(), resources: None, prints });
    }
    Ok(programs)
}

impl Route {
    fn title(&self) -> String {
        match self {
            Route::Before(ascribe) => format!("ascribe opt {}", ascribe.flags.join(" ")),
            Route::Plugin { options, .. } => format!("plugin {options}"),
        }
    }
}

impl Figures {
    fn over(&self, plain: &Figures) -> [f64; 3] {
        [
            self.bytes as f64 / plain.bytes as f64,
            self.executed as f64 / plain.executed as f64,
            self.seconds / plain.seconds,
        ]
    }
}

fn print_row(name: &str, [size, executed, time]: [f64; 3]) {
    println!("  {name:16} {size:8.4} {executed:8.4} {time:12.2}");
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

fn measure(program: &Program, route: Option<&Route>, lto: bool) -> Result<Figures> {
    let scratch = tempfile::tempdir()?;
    let object = scratch.path().join("program.o");
    let seconds = compile(&program.module, route, lto, &object)?;
    let bytes = text_bytes(&tool::llvm("llvm-size")?.arg("-A").arg(&object).stdout_text()?);
    Ok(Figures { bytes, executed: execute(program, &object, scratch.path())?, seconds })
}

/// Returns the processor time, which depends less on the machine's load than the clock's does.
fn compile(module: &Path, route: Option<&Route>, lto: bool, object: &Path) -> Result<f64> {
    let (bitcode, times) = (object.with_extension("bc"), object.with_extension("times"));
    let timed = |command: &Command| {
        let mut time = tool::find("time", "time")?;
        time.args(["--append", "--format=%U %S", "--output"]).arg(&times).args(command.words());
        anyhow::Ok(time)
    };
    let opt = |pipeline: &str| {
        timed(tool::llvm("opt")?.arg(format!("-passes={pipeline}<O2>")).arg(&bitcode).arg("-o").arg(&bitcode))
    };
    match route {
        Some(Route::Before(ascribe)) => _ = timed(&ascribe.command("opt", module, &bitcode))?.succeed()?,
        _ => fs::write(&bitcode, fs::read(module)?)?,
    }
    if lto {
        opt("lto-pre-link")?.succeed()?;
    }
    let mut last = opt(if lto { "lto" } else { "default" })?;
    if let Some(Route::Plugin { path, options }) = route {
        last.arg("-load-pass-plugin").arg(path).env("ASCRIBE_OPTIONS", options);
    }
    // A plugin that gives up only warns, and would pass for one without effect.
    let said = String::from_utf8_lossy(&last.succeed()?.stderr).into_owned();
    ensure!(!said.contains("ascribe: "), "{said}");
    let mut llc = timed(&tool::llvm("llc")?)?;
    llc.args(["-O2", "-relocation-model=pic", "-filetype=obj"]).arg(&bitcode).arg("-o").arg(object).succeed()?;
    Ok(fs::read_to_string(&times)?.split_whitespace().map(str::parse::<f64>).sum::<Result<_, _>>()?)
}

/// Links and runs a program in `folder`, and counts the instructions that it executes.
fn execute(program: &Program, object: &Path, folder: &Path) -> Result<u64> {
    tool::llvm("clang++")?.arg(object).args(&program.libraries).arg("-o").arg(folder.join("program")).succeed()?;
    if let Some((saved, name)) = &program.resources {
        Command::new("cp").arg("-r").arg(saved).arg(folder.join(name)).succeed()?;
    }
    let mut valgrind = tool::find("valgrind", "valgrind")?;
    valgrind.args(["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts", "./program"]);
    let printed = valgrind.within(1200)?.current_dir(folder).env("RUST_TEST_THREADS", "1").stdout_text()?;
    ensure!(printed.contains(&program.prints), "it printed\n{printed}instead of\n{}", program.prints);
    let counts = fs::read_to_string(folder.join("counts"))?;
    let total = counts.lines().find_map(|line| line.strip_prefix("summary:")?.trim().parse().ok());
    total.context("cachegrind wrote no summary")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_halving_cancels_a_doubling() {
        assert!((geometric_mean(&[0.5, 2.0, 1.0]) - 1.0).abs() < 1e-12);
    }
}
