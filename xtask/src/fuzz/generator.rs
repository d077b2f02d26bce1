//! The sources of random modules.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::csmith;
use crate::tool::{self, Run};

/// What writes the modules.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
pub enum Generator {
    /// Our own IR: recursion, function pointers, invokes, odd widths, phis of constants, the heap
    Own,
    /// C from Csmith
    Csmith,
    /// Odd types and shapes from llvm-stress, which cannot be run
    Stress,
}

impl Generator {
    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Generator::Own => "own",
            Generator::Csmith => "csmith",
            Generator::Stress => "stress",
        }
    }

    /// The programs in one module. Starting an LLVM tool costs more than it then spends on a program.
    pub fn batch_size(self) -> u64 {
        if self == Generator::Csmith { 25 } else { 100 }
    }

    /// Writes the programs of these seeds as one module. Its `main(index)`, if any, runs one of them.
    pub fn generate(self, seeds: &[u64], folder: &Path) -> Result<PathBuf> {
        let module = folder.join("input.ll");
        match (self, seeds) {
            (Generator::Own, &[seed]) => fs::write(&module, ascribe_testkit::random_program(seed))?,
            (Generator::Own, _) => fs::write(&module, ascribe_testkit::random_batch(seeds))?,
            (Generator::Csmith, _) => csmith::generate(seeds, &module)?,
            (Generator::Stress, _) => {
                fs::write(&module, seeds.iter().map(stress_function).collect::<Result<String>>()?)?
            }
        }
        Ok(module)
    }
}

/// llvm-stress writes one function, named after the seed, so its modules can be concatenated.
fn stress_function(seed: &u64) -> Result<String> {
    let size = [30, 100, 100, 300][(seed % 4) as usize];
    let text = tool::llvm("llvm-stress")?.args([format!("--seed={seed}"), format!("--size={size}")]).stdout_text()?;
    Ok(text.find("define ").map_or("", |start| &text[start..]).to_owned())
}
