//! Collects what an attribute has to report.

use std::fmt;

use ascribe_ir::Val;

/// What is known of a claim about an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// It holds whenever the instruction is reached.
    Proved,
    /// The instruction is never reached.
    Unreachable,
    /// It fails whenever the instruction is reached.
    Fails,
    /// It may fail.
    Unknown,
}

impl Verdict {
    /// Whether the claim may fail.
    pub fn needs_attention(self) -> bool {
        matches!(self, Self::Fails | Self::Unknown)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Proved => "proved",
            Self::Unreachable => "unreachable",
            Self::Fails => "fails",
            Self::Unknown => "unknown",
        })
    }
}

/// Where an attribute puts what `ascribe check` prints.
#[derive(Debug, Default)]
pub struct Findings(Vec<Reported>);

/// One of the [`Findings`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Reported {
    /// The instruction that it is about.
    pub at: Val,
    /// How certain it is.
    pub verdict: Verdict,
    /// One line for people.
    pub message: String,
    /// The instructions that lead to it, in the order of execution, each with what happens there.
    pub trace: Vec<(Val, String)>,
}

impl Findings {
    /// Reports that something may go wrong at an instruction. Its verdict is [`Verdict::Unknown`].
    pub fn warn(&mut self, at: Val, message: impl Into<String>) -> &mut Reported {
        self.add(Verdict::Unknown, at, message)
    }

    /// Reports any verdict about an instruction.
    pub fn add(&mut self, verdict: Verdict, at: Val, message: impl Into<String>) -> &mut Reported {
        self.0.push_mut(Reported { at, verdict, message: message.into(), trace: Vec::new() })
    }

    /// The findings so far.
    #[doc(hidden)]
    pub fn finish(self) -> Vec<Reported> {
        self.0
    }
}

impl Reported {
    /// Adds an instruction to the end of the trace.
    pub fn step(&mut self, at: Val, message: impl Into<String>) -> &mut Self {
        self.trace.push((at, message.into()));
        self
    }
}
