//! `claims`: the verdict on each call that `ascribe check` is asked to judge.
//!
//! A cell holds what may happen at one call, judged with the arguments of that very call. Cells of several contexts
//! join, so a claim is proved if it is proved in each, even by different values.

mod assertions;
mod distinct;
mod short_loops;

use std::fmt::{self, Debug};

use ascribe_framework::{flags_lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Call, Func, Ir, Point, Position, Val};

pub use self::short_loops::short_loops;
use crate::flow::{resolved, target};
use crate::liveness::live;
use crate::split::InEveryContext;
use crate::{AbstractAttribute, Facts, Verdict};

/// What each call of a function claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// Its first argument is not zero.
    Assert,
    /// Its first two arguments never address the same byte.
    Distinct,
}

impl Claim {
    /// The name of the check, which is also the role of its stand-ins.
    pub fn name(self) -> &'static str {
        match self {
            Self::Assert => "assert",
            Self::Distinct => "distinct",
        }
    }

    /// What the calls of a function claim.
    pub fn of(ir: &Ir, function: Func) -> Option<Self> {
        let role = ir.stand_in(function)?.role;
        [Self::Assert, Self::Distinct].into_iter().find(|claim| claim.name() == role)
    }

    /// A call that is reached, but where nothing happens, has only poison to go by. That is no proof of an assertion,
    /// but such a pointer addresses nothing.
    pub fn verdict(self, may: Outcomes) -> Verdict {
        match (may.contains(Outcomes::HOLDS), may.contains(Outcomes::FAILS)) {
            _ if may.is_empty() => Verdict::Unreachable,
            (true, false) => Verdict::Proved,
            (false, false) if self == Self::Distinct => Verdict::Proved,
            (false, true) => Verdict::Fails,
            _ => Verdict::Unknown,
        }
    }
}

bitflags::bitflags! {
    /// What may happen at a call that makes a claim.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Outcomes: u8 {
        /// It may be reached.
        const REACHED = 1;
        /// The claim may hold.
        const HOLDS = 2;
        /// The claim may fail.
        const FAILS = 4;
    }
}
flags_lattice!(Outcomes);

impl Outcomes {
    fn new(may_hold: bool, may_fail: bool) -> Self {
        let mut outcomes = Self::REACHED;
        outcomes.set(Self::HOLDS, may_hold);
        outcomes.set(Self::FAILS, may_fail);
        outcomes
    }
}

impl Debug for Outcomes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.contains(Self::HOLDS), self.contains(Self::FAILS)) {
            _ if self.is_empty() => "is not reached",
            (false, false) => "gets only poison",
            (true, false) => "holds",
            (false, true) => "fails",
            (true, true) => "may fail",
        })
    }
}

rules! {
    struct Claiming;
    given ir: Ir;

    /// `(call, callee, at)`: when `at` is reached, the call may go to a function whose calls make a claim.
    pub relation claiming_call(Call, Func, Point);
    /// `(v, x, at)`: the call claims that `x` is not zero.
    relation asserts(Val, Val, Point);
    /// `(v, p, q, at)`: the call claims that two pointers are distinct.
    relation separates(Val, Val, Val, Point);
    /// `(v, at)`: the call lacks the arguments for its claim.
    relation malformed(Val, Point);
    relation called_through_pointers(Func);

    called_through_pointers(f) <-- function(f), if ir.stand_in(f).is_some_and(|stand_in| stand_in.is_address_taken);
    claiming_call(c, f, at) <-- target(c, f, at), if Claim::of(ir, f).is_some();
    claiming_call(c, f, at) <-- called_through_pointers(f), indirect_call(c, _, at), !resolved(c),
        if ir[c].signature == ir[f].signature;

    asserts(ir[c].value, x, at) <-- claiming_call(c, f, at), if let Some(x) = asserted(ir, c, f);
    separates(ir[c].value, p, q, at) <-- claiming_call(c, f, at), if let Some([p, q]) = separated(ir, c, f);
    malformed(ir[c].value, at) <-- claiming_call(c, f, at),
        if asserted(ir, c, f).is_none() && separated(ir, c, f).is_none();
}

fn asserted(ir: &Ir, call: Call, callee: Func) -> Option<Val> {
    let first = ir.arguments(call).first().copied();
    first.filter(|&first| Claim::of(ir, callee) == Some(Claim::Assert) && ir[first].ty.is_scalar())
}

fn separated(ir: &Ir, call: Call, callee: Func) -> Option<[Val; 2]> {
    let both = ir.arguments(call).first_chunk().copied();
    both.filter(|both| Claim::of(ir, callee) == Some(Claim::Distinct) && both.iter().all(|&p| ir[p].ty.is_pointer()))
}

rules! {
    /// Judges the calls of the stand-ins that [`Claim::of`] knows.
    pub struct Verdicts;
    given ir: Ir;
    include assertions::Assertions;
    include distinct::Distinct;
    include InEveryContext<outcomes>;

    /// What may happen at a call, by its value.
    pub lattice outcomes(Val): Outcomes;

    cover outcomes[ir[c].value] <-- claiming_call(c, _, _);
    /// The call lacks the arguments for its claim.
    outcomes[v] = Outcomes::all() <-- malformed(v, at), live[at];
}

impl AbstractAttribute for Verdicts {
    const NAME: &'static str = "claims";
    const SUMMARY: &'static str = "the verdicts on the calls that `--assert` and `--distinct` name";
    type Shown = outcomes;

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let Position::CallSiteReturned(call) = position else { return None };
        let claim = Claim::of(facts.ir(), facts.ir()[call].callee?)?;
        Some(claim.verdict(facts.at::<outcomes>(position)?).to_string())
    }
}
