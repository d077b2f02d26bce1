//! The cost of `--deep` and the size of its call graph, beside another pointer analysis.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::ascribe::{self, Ascribe};
use crate::corpus::Corpus;
use crate::cost::Cost;
use crate::tool::Run;

const PROGRAMS: [&str; 4] = ["zlib.whole", "zstd.whole", "lua.whole", "sqlite.whole"];

/// The command line of `pointers`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: Corpus,
    /// A command that takes a module and prints JSON with `user_seconds`, `peak_mib` and `targets`
    #[arg(long, value_name = "COMMAND")]
    peer: Option<String>,
    #[command(flatten)]
    ascribe: ascribe::Options,
}

/// Seconds of processor time, mebibytes and callees.
type Figures = [f64; 3];

/// Prints a row for each program and their sums: with `--typed-calls`, without, and for the peer.
pub fn run(options: &Options) -> Result<()> {
    Cost::require_tools()?;
    let (deep, mut totals) = (options.ascribe.locate()?.with(&["--deep"]), [[0.0; 3]; 3]);
    println!("{:14} {:>28} {:>28} {:>28}", "", "--deep --typed-calls", "--deep", "peer");
    for module in options.corpus.modules(&PROGRAMS.map(String::from))? {
        let peer = options.peer.as_ref().map(|command| of_peer(command, &module.path)).transpose()?;
        let row = [
            measure(&deep.with(&["--typed-calls"]), &module.path)?,
            measure(&deep, &module.path)?,
            peer.unwrap_or([f64::NAN; 3]),
        ];
        totals.as_flattened_mut().iter_mut().zip(row.as_flattened()).for_each(|(total, figure)| *total += figure);
        print_row(&module.name, row);
    }
    print_row("total", totals);
    let ratios = |ours: Figures| {
        format!("{:.3} of its time, {:.2} of its memory", ours[0] / totals[2][0], ours[1] / totals[2][1])
    };
    if options.peer.is_some() {
        println!("against the peer: {} with --typed-calls; {} without", ratios(totals[0]), ratios(totals[1]));
    }
    Ok(())
}

fn print_row(name: &str, row: [Figures; 3]) {
    let cells = row.map(|[seconds, mebibytes, callees]| format!("{seconds:6.1} s {mebibytes:5.0} MiB {callees:9.0}"));
    println!("{name:14} {}", cells.join(" "));
}

fn measure(ascribe: &Ascribe, module: &Path) -> Result<Figures> {
    let (output, before) = (tempfile::NamedTempFile::new()?, crate::cost::processor_seconds());
    let cost = Cost::of(&ascribe.command("opt", module, output.path()))?;
    let seconds = crate::cost::processor_seconds().zip(before).map_or(cost.seconds, |(after, before)| after - before);
    ascribe.with(&["--format=json"]).command("show", module, output.path()).succeed()?;
    let shown: Value = serde_json::from_reader(std::io::BufReader::new(std::fs::File::open(output.path())?))?;
    let items = |value: &Value, key: &str| value[key].as_array().cloned().unwrap_or_default();
    let positions = items(&shown, "functions").into_iter().flat_map(|function| items(&function, "positions"));
    Ok([seconds, cost.mebibytes, positions.map(|position| items(&position, "callees").len()).sum::<usize>() as f64])
}

fn of_peer(command: &str, module: &Path) -> Result<Figures> {
    let printed = Command::new("sh").arg("-c").arg(format!("{command} \"$0\"")).arg(module).stdout_text()?;
    let report: Value = serde_json::from_str(&printed)?;
    let figure = |key: &str| report[key].as_f64().with_context(|| format!("the peer printed no `{key}`"));
    Ok([figure("user_seconds")?, figure("peak_mib")?, figure("targets")?])
}
