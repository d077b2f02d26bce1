//! What makes a block of rules an attribute.

use ascribe_framework::{CellName, Handle, Key, Lattice, LatticeRelation, Name, RuleSet, Rules};
use ascribe_ir::{Block, Call, Func, Ir, Kind, Point, Position, Site, Val};

use crate::{Checks, Edits, Facts, Findings};

/// Why a fact holds, in words, and the cells that it rests on.
pub(crate) type Grounds = (&'static str, Vec<CellName>);

/// A block of rules with a name, a lattice that people look at, and edits that follow from it.
pub trait AbstractAttribute: Rules {
    /// The name in `--only`, `--skip`, `list` and `explain`.
    const NAME: &'static str;
    /// One line for `list`.
    const SUMMARY: &'static str = "";
    /// Other names that select it.
    const ALIASES: &'static [&'static str] = &[];
    /// Whether `list` files it under rewrites.
    const IS_REWRITE: bool = false;
    /// Whether it runs only under `--deep`, or when `--only` names it.
    const IS_DEEP: bool = false;
    /// Whether `--deep` solves it for each calling context too. That is needless if neither it nor a lattice that reads
    /// it includes `Propagate` or `InEveryContext`.
    const IS_SPLIT: bool = true;

    /// The lattice that `show` prints and `explain` starts from.
    type Shown: LatticeRelation<Key: Located>;

    /// Turns the solved facts into edits.
    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let _ = (facts, edits);
    }

    /// Says how `instrument` checks the facts in a running program.
    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let _ = (facts, checks);
    }

    /// Says what `check` reports.
    fn findings(facts: &Facts, findings: &mut Findings) {
        let _ = (facts, findings);
    }

    /// What `show` prints at a position. By default, the cell unless it is top.
    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let value = facts.at::<Self::Shown>(position).filter(|value| !value.is_top())?;
        Some(format!("{value:?}"))
    }

    /// The cell that `explain` starts from at a position.
    fn cell(ir: &Ir, position: Position) -> Option<CellName> {
        let key = <Self::Shown as LatticeRelation>::Key::at(ir, position)?;
        Some(CellName::of::<Self::Shown>(key))
    }

    /// Where [`describe`](Self::describe) says more than that cell does: why, as a clause that follows "because", and
    /// the cells that this rests on. `explain` then starts from these.
    fn grounds(facts: &Facts, position: Position) -> Option<Grounds> {
        let _ = (facts, position);
        None
    }
}

/// An [`AbstractAttribute`] as a value. The fields are its constants and methods.
#[derive(Clone, Copy)]
#[non_exhaustive]
#[allow(missing_docs, reason = "documented on the trait")]
#[doc(hidden)]
pub struct AttributeInfo {
    pub name: &'static str,
    pub summary: &'static str,
    pub aliases: &'static [&'static str],
    pub is_rewrite: bool,
    pub is_deep: bool,
    pub is_split: bool,
    pub rules: RuleSet,
    pub manifest: fn(&Facts, &mut Edits<'_>),
    pub checks: fn(&Facts, &mut Checks<'_>),
    pub findings: fn(&Facts, &mut Findings),
    pub describe: fn(&Facts, Position) -> Option<String>,
    pub cell: fn(&Ir, Position) -> Option<CellName>,
    pub grounds: fn(&Facts, Position) -> Option<Grounds>,
}

impl AttributeInfo {
    /// The attribute `A`.
    pub fn of<A: AbstractAttribute>() -> Self {
        Self {
            name: A::NAME,
            summary: A::SUMMARY,
            aliases: A::ALIASES,
            is_rewrite: A::IS_REWRITE,
            is_deep: A::IS_DEEP,
            is_split: A::IS_SPLIT && !A::IS_REWRITE,
            rules: RuleSet::of::<A>(),
            manifest: A::manifest,
            checks: A::checks,
            findings: A::findings,
            describe: A::describe,
            cell: A::cell,
            grounds: A::grounds,
        }
    }
}

/// A key that positions in the IR have.
pub trait Located: Key {
    /// The key for a position, if there is one.
    fn at(ir: &Ir, position: Position) -> Option<Self>;
}

impl Located for Val {
    fn at(ir: &Ir, position: Position) -> Option<Self> {
        ir.value_at(position)
    }
}

impl Located for Func {
    fn at(_: &Ir, position: Position) -> Option<Self> {
        if let Position::Function(function) = position { Some(function) } else { None }
    }
}

impl Located for Call {
    fn at(_: &Ir, position: Position) -> Option<Self> {
        if let Position::CallSite(call) = position { Some(call) } else { None }
    }
}

impl Located for Block {
    fn at(_: &Ir, position: Position) -> Option<Self> {
        if let Position::Block(block) = position { Some(block) } else { None }
    }
}

impl Located for Site {
    fn at(ir: &Ir, position: Position) -> Option<Self> {
        Func::at(ir, position).map(Self::from).or_else(|| Call::at(ir, position).map(Self::from))
    }
}

/// A tuple or another hashed key belongs to no one position. `export` lists such cells, and
/// [`describe`](AbstractAttribute::describe) can choose some to show.
impl<T: Name> Located for Handle<T> {
    fn at(_: &Ir, _: Position) -> Option<Self> {
        None
    }
}

impl Located for Point {
    fn at(ir: &Ir, position: Position) -> Option<Self> {
        match position {
            Position::Function(function) => Some(ir[function].entry),
            Position::Block(block) => ir[block].reachable.then_some(ir[block].entry),
            Position::CallSite(call) => Some(ir[ir[call].value].at),
            Position::Floating(value) if ir[value].kind != Kind::Unreached => Some(ir[value].at),
            _ => None,
        }
    }
}
