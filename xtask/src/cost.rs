//! The time and memory that a whole process takes.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::tool::{self, Run};

/// Runs that take longer count as failed.
const MOST_SECONDS: u32 = 120;

/// The cost of one run. The faster of two compares as less.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Cost {
    /// Wall-clock time.
    pub seconds: f64,
    /// Peak resident memory.
    pub mebibytes: f64,
}

impl Cost {
    /// More than any run costs.
    pub const INFINITE: Cost = Cost { seconds: f64::INFINITY, mebibytes: f64::INFINITY };

    /// Fails unless what [`Cost::of`] needs is installed.
    pub fn require_tools() -> Result<()> {
        tool::find("time", "time").map(drop)
    }

    /// Runs the command, which must succeed.
    pub fn of(command: &Command) -> Result<Cost> {
        let report = tempfile::NamedTempFile::new()?;
        let mut timed = tool::find("time", "time")?;
        timed.args(["-f", "%M", "-o"]).arg(report.path()).args(command.within(MOST_SECONDS)?.words());
        let start = Instant::now();
        timed.succeed()?;
        let seconds = start.elapsed().as_secs_f64();
        let kibibytes: f64 = fs::read_to_string(&report)?.trim().parse().context("`time` reported no peak memory")?;
        Ok(Cost { seconds, mebibytes: kibibytes / 1024.0 })
    }

    /// The faster of two runs.
    pub fn best(self, other: Cost) -> Cost {
        if other < self { other } else { self }
    }
}

/// The processor time of this process and its finished children, where the system tells it.
pub fn processor_seconds() -> Option<f64> {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    // utime, stime, cutime and cstime, counted from the end of the command's name.
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(4).map(|field| field.parse::<f64>().ok());
    Some(ticks.sum::<Option<f64>>()? / TICKS_PER_SECOND)
}
