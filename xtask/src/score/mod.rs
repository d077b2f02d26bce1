//! Comparing two optimisers on the same modules.

mod facts;
mod tally;
mod template;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::ascribe;
use crate::corpus::Corpus;
use crate::cost::Cost;
use crate::tool::{self, Run};
use facts::{Facts, Key, Position, Signature};
use tally::Tally;
use template::Template;

const SIDES: [&str; 2] = ["ours", "peer"];

const DEFINITIONS: &str = "\
A fact is an attribute of a function definition, its parameters or its return value that the output has, the
input lacks, and no other attribute of the output implies. Recall is the share of the peer's facts that ours
has or implies, equal or stronger. Lost counts facts of the input that ours no longer has. Functions that
either side deletes or gives another signature are not scored, only counted: so measure recall with such
rewrites skipped. Instructions are counted after the same clean-up (dce, simplifycfg, globaldce) on both
sides. Times are wall-clock, best of --runs, interleaved. A module on which the peer fails is listed and left
out. Nothing here checks that a fact is true: `corpus check` and `fuzz` do.";

/// The command line of `score`.
#[derive(clap::Args)]
#[command(after_help = DEFINITIONS)]
pub struct Options {
    /// A command with {in} and {out} [default: ascribe opt {in} -o {out}]
    #[arg(long, value_name = "COMMAND", conflicts_with = "optimiser")]
    ours: Option<String>,
    /// attributor, classic, ipsccp, ipsccp-cvp, or a command with {in} and {out}. The Attributor is that of
    /// --llvm, which for it defaults to 19, as LLVM 22's crashes on half of the corpus
    #[arg(long, default_value = "classic")]
    peer: String,
    /// Take the best of this many runs
    #[arg(long, default_value = "1")]
    runs: NonZeroU32,
    /// List each of the peer's facts that ours lacks
    #[arg(long)]
    missed: bool,
    /// Print only the totals, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    corpus: Corpus,
    /// Files of IR [default: the corpus]
    modules: Vec<PathBuf>,
    #[command(flatten)]
    ascribe: ascribe::Options,
}

/// Prints the comparison, and fails if ours does on any module.
pub fn run(options: &Options) -> Result<()> {
    Cost::require_tools()?;
    let mut corpus = options.corpus.clone();
    if options.peer == "attributor" {
        corpus.llvm.get_or_insert(19);
    }
    let peer = Template::peer(&options.peer, corpus.version())?;
    let ours = match &options.ours {
        Some(command) => Template::parse(command)?,
        None => Template::of(&options.ascribe.locate()?.command("opt", "{in}".as_ref(), "{out}".as_ref())),
    };
    let modules = match options.modules.as_slice() {
        [] => corpus.modules(&[])?.into_iter().map(|module| module.path).collect(),
        named => named.to_vec(),
    };
    let say = |line: &str| {
        if !options.json {
            println!("{line}");
        }
    };
    say("each figure is ours/peer");
    let mut total = Tally::default();
    for module in &modules {
        match measure(options, [&ours, &peer], module)? {
            Ok(row) => {
                say(&row.line(&module.file_name().unwrap_or_default().to_string_lossy()));
                total.add(row);
            }
            Err(failure) => {
                let failure = format!("{}: {failure}", module.display());
                say(&failure);
                total.failures.push(failure);
            }
        }
    }
    total.kind_lines().for_each(|line| say(&line));
    println!("{}", if options.json { serde_json::to_string(&total)? } else { total.line("total") });
    ensure!(!total.failures.iter().any(|failure| failure.contains(": ours failed")), "ours failed on some modules");
    Ok(())
}

/// One module's figures, or a sentence that says which side failed.
fn measure(options: &Options, commands: [&Template; 2], module: &Path) -> Result<Result<Tally, String>> {
    let (before, scratch) = (facts_of(module)?, tempfile::tempdir()?);
    let outputs = SIDES.map(|side| scratch.path().join(side).with_extension("bc"));
    let mut costs = [Cost::INFINITE; 2];
    for side in (0..options.runs.get()).flat_map(|_| [0, 1]) {
        match Cost::of(&commands[side].fill(module, &outputs[side])) {
            Ok(cost) => costs[side] = costs[side].best(cost),
            Err(error) => {
                if side == 0 {
                    eprintln!("{error:#}");
                }
                return Ok(Err(format!("{} failed", SIDES[side])));
            }
        }
    }
    let read = |output: &Path| anyhow::Ok((facts_of(output)?, instructions_left(output)?));
    let ((ours, ours_left), (peer, peer_left)) = match (read(&outputs[0]), read(&outputs[1])) {
        (Ok(ours), Ok(peer)) => (ours, peer),
        (ours, _) => {
            return Ok(Err(format!("{} failed: its output is not valid IR", SIDES[usize::from(ours.is_ok())])));
        }
    };
    let ([ours_s, peer_s], [ours_mib, peer_mib]) = (costs.map(|cost| cost.seconds), costs.map(|cost| cost.mebibytes));
    let mut row = Tally { ours_left, peer_left, ours_s, peer_s, ours_mib, peer_mib, ..Tally::default() };
    for (signature, before) in &before {
        let (Some(ours), Some(peer)) = (ours.get(signature), peer.get(signature)) else {
            row.unscored += 1;
            continue;
        };
        let missed = count_facts(&mut row, before, ours, peer);
        for (position, name) in missed.into_iter().filter(|_| options.missed) {
            eprintln!("missed {} @{} {position} {name}", module.display(), signature[0]);
        }
    }
    Ok(Ok(row))
}

/// Adds one function's facts to `row`. Returns those of the peer that ours lacks.
fn count_facts(row: &mut Tally, before: &Facts, ours: &Facts, peer: &Facts) -> Vec<Key> {
    let kind = |(position, name): &Key| match position {
        Position::Parameter(_) => format!("arg {name}"),
        _ => format!("{position} {name}"),
    };
    row.lost += before.counted.iter().filter(|(key, strength)| !ours.holds(key, strength)).count();
    for (key, _) in ours.counted.iter().filter(|(key, strength)| !before.holds(key, strength)) {
        row.ours_facts += 1;
        row.kinds.entry(kind(key)).or_default().ours += 1;
    }
    let mut missed = Vec::new();
    for (key, strength) in peer.counted.iter().filter(|(key, strength)| !before.holds(key, strength)) {
        let kind = row.kinds.entry(kind(key)).or_default();
        row.peer_facts += 1;
        kind.peer += 1;
        if ours.holds(key, strength) {
            row.shared += 1;
            kind.shared += 1;
        } else {
            missed.push(*key);
        }
    }
    missed
}

fn facts_of(module: &Path) -> Result<BTreeMap<Signature, Facts>> {
    Ok(facts::of_module(&tool::llvm("opt")?.arg("-S").arg(module).stdout_text()?))
}

fn instructions_left(module: &Path) -> Result<usize> {
    let text =
        tool::llvm("opt")?.args(["-S", "-passes=function(dce,simplifycfg),globaldce"]).arg(module).stdout_text()?;
    let is_instruction = |line: &&str| line.starts_with(|first: char| first == '%' || first.is_ascii_lowercase());
    Ok(text.lines().filter_map(|line| line.strip_prefix("  ")).filter(is_instruction).count())
}
